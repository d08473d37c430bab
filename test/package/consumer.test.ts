import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { serializeStateManifest } from "../../src/api/manifest.ts";
import { PROJECT } from "../support/project.ts";
import { test, until } from "../support/world.ts";

const read = (file) => fs.readFileSync(path.join(PROJECT, file), "utf8");

const PROGRAM = `
import { HedgerowError, type SessionRecord, init, sessionClaim, sessionCreate } from "hedgerow";
import { machineContract } from "hedgerow/contract";
import { serializeStateManifest } from "hedgerow/manifest";
import { classifyState, getSessionStateSnapshot } from "hedgerow/state";
import { runJob } from "./guide.js";

export async function story(cwd: string, write: (dir: string) => Promise<void>) {
  const landed: string | undefined = await runJob(cwd, "job", ["src/b.ts"], write);
  const ann: SessionRecord = await sessionCreate({ branch: "ann" }, { cwd });
  const refused = await sessionClaim({ resources: ["../out"] }, { cwd: ann.worktree }).catch(
    (error: unknown) => error instanceof HedgerowError && error.command,
  );
  const { observation } = await getSessionStateSnapshot({ session: "ann" }, { cwd });
  await init({ agents: ["claude"] }, { cwd });
  const { lifecycle } = classifyState(observation);
  return { landed, refused, lifecycle, contract: machineContract(), manifest: serializeStateManifest() };
}
`;

const WRONG_CALLS = `import { commit, sessionClaim, sessionCreate } from "hedgerow";
void sessionCreate({ brnach: "ann" });
void commit({ all: true });
void sessionClaim({ mode: "loud" });
void sessionCreate().then(({ port }) => port.length);
void import("hedgerow/dist/loader.mjs");
`;

const RUN = `
import fs from "node:fs";
import { story } from "./program.js";
import { HedgerowError } from "hedgerow";
import required from "./required.cjs";
const result = await story(process.argv[2], async (dir) => fs.writeFileSync(dir + "/src/b.ts", "new\\n"));
const deep = await import("hedgerow/dist/loader.mjs").catch(({ code }) => code);
const handlers = process.eventNames().filter((name) => /^SIG(INT|TERM|HUP)/.test(String(name)));
console.log(JSON.stringify({ ...result, deep, handlers, oneCopy: required.HedgerowError === HedgerowError }));
`;

/** Packs a copy of this build, and unpacks it beside its declared dependencies and nothing else. */
function installInto(user) {
  const [source, manifest] = [user.at("../source"), JSON.parse(read("package.json"))];
  for (const file of manifest.files) fs.cpSync(path.join(PROJECT, file), source.path(file), { recursive: true });
  source.write({ "package.json": JSON.stringify({ ...manifest, scripts: {} }) });
  const tarball = execFileSync("npm", ["pack", "--silent"], { cwd: source.dir, env: user.world.env, encoding: "utf8" });
  fs.mkdirSync(user.path("node_modules/hedgerow"), { recursive: true });
  execFileSync("tar", ["-xzf", source.path(tarball.trim()), "--strip-components=1"], {
    cwd: user.path("node_modules/hedgerow"),
  });
  for (const name of Object.keys(manifest.dependencies)) {
    fs.mkdirSync(path.dirname(user.path("node_modules", name)), { recursive: true });
    fs.symlinkSync(path.join(PROJECT, "node_modules", name), user.path("node_modules", name));
  }
}

test("a consumer project type-checks and runs against the packed library", async ({ repo }) => {
  const user = repo.top.at("user");
  installInto(user);
  const compilerOptions = { strict: true, exactOptionalPropertyTypes: true, module: "nodenext", types: [] };
  user.write({
    "package.json": JSON.stringify({ type: "module" }),
    "tsconfig.json": JSON.stringify({ compilerOptions }),
    "guide.ts": read("docs/library.md").match(/^```ts\n(.*?)^```/ms)[1],
    "program.ts": PROGRAM,
    "required.cts": 'import hedgerow = require("hedgerow");\nexport = hedgerow;\n',
    "wrong.ts": WRONG_CALLS,
    "run.mjs": RUN,
  });
  const run = (...argv) => spawnSync(process.execPath, argv, { cwd: user.dir, env: repo.env, encoding: "utf8" });

  const faults = run(path.join(PROJECT, "node_modules/.bin/tsc")).stdout;
  expect(faults.match(/^\S+\(\d+/gm), faults).toEqual([2, 3, 4, 5, 6].map((line) => `wrong.ts(${line}`));

  repo.configure({ spares: 1, setup: "echo noise; echo noise >&2" });
  const { stdout, stderr } = run("run.mjs", repo.dir);
  expect(stderr).toBe("");
  expect(JSON.parse(stdout)).toEqual({
    landed: repo.git("rev-parse", "main"),
    refused: "session claim",
    lifecycle: "close-ready",
    contract: (await repo.cli("capabilities")).json,
    manifest: serializeStateManifest(),
    deep: "ERR_PACKAGE_PATH_NOT_EXPORTED",
    handlers: [],
    oneCopy: true,
  });
  expect(repo.read("src/b.ts")).toBe("new\n");
  expect(repo.top.read("home/.claude/.claude.json")).toContain(user.path("node_modules/hedgerow/dist/hedgerow.cjs"));
  // Only background work makes a spare.
  await until(() => repo.git("worktree", "list").includes("spare"));
});
