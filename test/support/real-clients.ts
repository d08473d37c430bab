import { execFile, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { shellLine } from "../../src/host/programs.ts";
import { PROJECT, putOnPath } from "./project.ts";

const run = promisify(execFile);

const PACKAGES = ["@anthropic-ai/claude-code@2.1.358", "@openai/codex@0.177.4"];
const CACHE = path.join(PROJECT, "node_modules/.cache/agent-clients", PACKAGES.join("+").replaceAll("/", "-"));

const isRoot = process.getuid() === 0;
/** Runs what follows with no network but a loopback of its own. A user is root only for as long as that takes to set up. */
const OFFLINE = [
  ...["unshare", "--net", ...(isRoot ? [] : ["--map-root-user"])],
  ...["sh", "-c", 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"', "sh"],
  ...(isRoot ? [] : ["unshare", `--map-user=${process.getuid()}`, `--map-group=${process.getgid()}`]),
];
export const canGoOffline = spawnSync(OFFLINE[0], [...OFFLINE.slice(1), "true"]).status === 0;

const MODEL_URL = "http://127.0.0.1:8080";
export const MOCK_VARIABLES = {
  ANTHROPIC_BASE_URL: MODEL_URL,
  ANTHROPIC_API_KEY: "dummy",
  MOCK_KEY: "dummy",
  DISABLE_TELEMETRY: "1",
  DISABLE_AUTOUPDATER: "1",
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
};
const CODEX_CONFIG = `model = "gpt-5.5"
model_provider = "mock"
check_for_update_on_startup = false
# On a busy machine the first request would not wait for the MCP server.
mcp_optional_startup_grace_ms = 60000

# Worlds lie in the temporary folder, which Codex would otherwise leave writable, unlike a real repository's .git.
[sandbox_workspace_write]
exclude_slash_tmp = true
exclude_tmpdir_env_var = true

[analytics]
enabled = false

[model_providers.mock]
name = "mock"
base_url = "${MODEL_URL}/v1"
wire_api = "responses"
env_key = "MOCK_KEY"
`;

export async function installClients() {
  if (fs.existsSync(CACHE)) return;
  const draft = `${CACHE}.draft`;
  fs.mkdirSync(draft, { recursive: true });
  // Claude Code's install script puts its native program in place.
  const flags = ["--no-audit", "--no-fund", "--include=optional", "--ignore-scripts=false"];
  await run("npm", ["install", "--prefix", draft, ...flags, ...PACKAGES]);
  fs.renameSync(draft, CACHE);
}

/** Puts `claude` and `codex` first on a world's PATH. Whoever starts them, they run offline beside the scripted model. */
export function addClients(world) {
  const model = [process.execPath, path.join(import.meta.dirname, "scripted-model.cjs"), world.top.path("model")];
  for (const name of ["claude", "codex"]) {
    const argv = [...OFFLINE, ...model, path.join(CACHE, "node_modules/.bin", name)];
    world.top.write({ [`installed/${name}`]: `#!/bin/sh\nexec ${shellLine(argv)} "$@"\n` }, 0o755);
  }
  // A sandbox cannot make a network of its own, so there it is Hedgerow that goes offline, and it starts the bare client.
  const launch = `PATH=${shellLine([path.join(CACHE, "node_modules/.bin")])}:$PATH exec ${shellLine([...OFFLINE, ...model, "hedgerow"])}`;
  world.top.write({ "installed/offline-hedgerow": `#!/bin/sh\n${launch} "$@"\n` }, 0o755);
  putOnPath(world);
  world.top.write({ "model/calls.json": "[]", "home/.codex/config.toml": CODEX_CONFIG });
  fs.mkdirSync(world.top.path("tmp"));
  Object.assign(world.env, MOCK_VARIABLES, {
    // Claude Code would otherwise share a folder in /tmp with every other run of it.
    CLAUDE_CODE_TMPDIR: world.top.path("tmp"),
    TMPDIR: world.top.path("tmp"),
  });
}

/** Runs a client to its end while the model makes `calls`. Returns what the model was sent before each call, and after the last. */
export async function converse(folder, [name, ...args], calls) {
  const { top, env } = folder.world;
  top.write({ "model/calls.json": JSON.stringify(calls), "model/requests.jsonl": "" });
  const running = run(top.path("installed", name), args, { cwd: folder.dir, env, timeout: 100_000 });
  running.child.stdin.end();
  await running;
  return top.read("model/requests.jsonl").trimEnd().split("\n");
}

export function trustCodexProject(world) {
  fs.appendFileSync(
    world.top.path("home/.codex/config.toml"),
    `\n[projects.${JSON.stringify(world.dir)}]\ntrust_level = "trusted"\n`,
  );
}

/** Does what Codex's review dialog does: it has the app server record the hash of each hook as trusted. */
export async function approveCodexHooks(world) {
  const server = spawn(world.top.path("installed/codex"), ["app-server"], { cwd: world.dir, env: world.env });
  const lines = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
  const ask = async (method, params) => {
    server.stdin.write(`${JSON.stringify({ id: method, method, params })}\n`);
    for (;;) {
      const { id, result, error } = JSON.parse((await lines.next()).value);
      if (error) throw new Error(error.message);
      if (id === method) return result;
    }
  };
  try {
    await ask("initialize", { clientInfo: { name: "test", version: "1" } });
    const { data } = await ask("hooks/list", { cwds: [world.dir] });
    const value = Object.fromEntries(data[0].hooks.map((hook) => [hook.key, { trusted_hash: hook.currentHash }]));
    await ask("config/batchWrite", { edits: [{ keyPath: "hooks.state", value, mergeStrategy: "upsert" }] });
  } finally {
    server.stdin.end();
    await once(server, "close");
  }
}
