import fs from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { generatedFiles } from "../../scripts/reference.ts";
import { CODES } from "../../src/contract/codes.ts";
import { PROJECT, putOnPath, shell } from "../support/project.ts";
import { test } from "../support/world.ts";

const read = (file) => fs.readFileSync(path.join(PROJECT, file), "utf8");
const PAGES = [".", "docs"].flatMap((folder) =>
  fs.readdirSync(path.join(PROJECT, folder)).flatMap((name) => (name.endsWith(".md") ? path.join(folder, name) : [])),
);

test("the generated files are current (`npm run docs` rewrites them)", async () => {
  for (const [file, content] of Object.entries(await generatedFiles())) expect(read(file), file).toBe(content);
});

test("the README's tour runs, and prints what it shows", ({ repo }) => {
  const tour = [...read("README.md").matchAll(/^```console\n(.*?)^```/gms)].flatMap(([, block]) =>
    block.split(/^\$ /m).slice(1),
  );
  const steps = tour.map((step) => step.trimEnd().split("\n"));
  expect(steps.length).toBeGreaterThan(5);
  putOnPath(repo);
  fs.renameSync(repo.dir, repo.top.path("shop"));

  const script = steps.map(([command]) => `{ ${command}\n} 2>&1; printf '\\0%s\\0' $?`).join("\n");
  const results = shell(repo.top.at("shop"), script).split("\0");
  for (const [index, [command, ...shown]] of steps.entries()) {
    const [output, status] = results.slice(index * 2);
    expect(status !== "0", `${command}\n${output}`).toBe(shown.some((text) => text.startsWith("error:")));
    for (const text of shown) expect(output, command).toContain(text);
  }
});

test("the demo tells its story on a repository that it is given, and leaves that alone", ({ makeWorld }) => {
  const repo = makeWorld(undefined, ["--initial-branch", "trunk"]);
  repo.env.TMPDIR = repo.top.path("tmp");
  fs.mkdirSync(repo.env.TMPDIR);
  const output = shell(repo, `'${PROJECT}/node_modules/.bin/jiti' '${PROJECT}/scripts/demo.ts' . 2>&1`);
  expect(output).toMatch(
    /attempt 1 failed.*4 tasks accepted.*Hello, Ada, Bob and Cy.*RESOURCE_CLAIM_CONFLICT.*(Committed.*){2}Closed ann.*Restored bob.*Done/s,
  );
  expect([repo.git("branch"), repo.exists(".git/hedgerow")]).toEqual(["* trunk", false]);
  expect(fs.readdirSync(repo.env.TMPDIR).filter((name) => name.startsWith("hedgerow"))).toEqual([]);
});

test.for(PAGES)("%s links to files that exist, and names codes that exist", (page) => {
  const links = [...read(page).matchAll(/\]\(([^):#]+)[)#]/g)].map(([, file]) => file);
  expect(links.filter((file) => !fs.existsSync(path.join(PROJECT, path.dirname(page), file)))).toEqual([]);
  const codes =
    read(page).match(/(?<=`)(INVALID|MISSING|UNKNOWN|REGISTRY|CLAIM|COMMIT|PUSH|LOCK|NOT)_[A-Z_]+(?=`)/g) ?? [];
  expect(codes.filter((code) => !(code in CODES))).toEqual([]);
});
