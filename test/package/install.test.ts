import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { expect } from "vitest";
import { copyProject, PROJECT, shell } from "../support/project.ts";
import { test } from "../support/world.ts";

const LIFECYCLE = `set -e
hedgerow session create ann --claim src/b.ts
cd ../repo.worktrees/ann
echo new > src/b.ts
git hedgerow commit --all -m change
cd ../../repo
git merge --squash ann && git commit -m squash
git hedgerow session close ann
test ! -e ../repo.worktrees/ann
hedgerow session restore ann`;

/** npm alone keeps the settings that name the registry and its cache, but not those of the `npm test` around it. */
async function npm(folder, ...args) {
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_config_(.*prefix|ignore_scripts)$/.test(name)),
  );
  const flags = ["--prefer-offline", "--no-audit", "--no-fund", "--loglevel=error"];
  await promisify(execFile)("npm", [...args, ...flags], { cwd: folder.dir, env });
}

/** Packing builds, so it happens in a copy: other tests are running this checkout's build. */
function sourceIn(world) {
  const source = world.top.at("source");
  copyProject(source);
  return source;
}

function expectLifecycle(repo, bin) {
  repo.env.PATH = `${bin}${path.delimiter}${repo.env.PATH}`;
  shell(repo, LIFECYCLE);
  expect(repo.top.read("repo.worktrees/ann/src/b.ts")).toBe("new\n");
}

test("the packed package installs with no script, and runs the lifecycle", async ({ repo }) => {
  const source = sourceIn(repo);
  fs.symlinkSync(path.join(PROJECT, "node_modules"), source.path("node_modules"));
  await npm(source, "pack", "--pack-destination", repo.top.dir);
  fs.rmSync(source.dir, { recursive: true });
  const tarball = repo.top.path(fs.readdirSync(repo.top.dir).find((name) => name.endsWith(".tgz")));
  await npm(repo.top, "install", "--global", "--prefix", repo.top.path("prefix"), "--ignore-scripts", tarball);

  expectLifecycle(repo, repo.top.path("prefix/bin"));
  const installed = repo.top.at("prefix/lib/node_modules/hedgerow");
  expect(["LICENSE", "hedgerow.schema.json", "src"].map((file) => installed.exists(file))).toEqual([true, true, false]);
  expect(installed.read("dist/THIRD-PARTY-NOTICES.txt")).toMatch(/^valibot \S+ \(MIT\)\n\nMIT License\s+Copyright/m);
});

test("a git URL installs, and runs the lifecycle", async ({ repo }) => {
  const source = sourceIn(repo);
  source.git("init", "-q");
  source.gitCommit();
  repo.top.write({ "user/package.json": "{}" });
  await npm(repo.top.at("user"), "install", `git+${pathToFileURL(source.dir)}`);
  fs.rmSync(source.dir, { recursive: true });

  expectLifecycle(repo, repo.top.path("user/node_modules/.bin"));
});

test("the lockfile names no registry", () => {
  const { packages } = JSON.parse(fs.readFileSync(path.join(PROJECT, "package-lock.json"), "utf8"));
  expect(Object.keys(packages).filter((name) => packages[name].resolved)).toEqual([]);
});
