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
  // Where Hedgerow starts the clients, as `run` and a sandbox do, it is Hedgerow that goes offline. They share one model.
  const launch = `PATH=${shellLine([path.join(CACHE, "node_modules/.bin")])}:$PATH exec ${shellLine([...OFFLINE, ...model, "hedgerow"])}`;
  world.top.write({ "installed/offline-hedgerow": `#!/bin/sh\n${launch} "$@"\n` }, 0o755);
  putOnPath(world);
  world.top.write({ "model/calls.json": "{}", "home/.codex/config.toml": CODEX_CONFIG });
  fs.mkdirSync(world.top.path("tmp"));
  Object.assign(world.env, MOCK_VARIABLES, {
    // Claude Code would otherwise share a folder in /tmp with every other run of it.
    CLAUDE_CODE_TMPDIR: world.top.path("tmp"),
    TMPDIR: world.top.path("tmp"),
  });
}

/**
 * Sets what the model does from now on: a list of calls, or a list for each cue, which is a text in the prompt.
 * `{ error }` in place of a call makes the request fail.
 */
export function scriptModel({ top }, calls) {
  const scripts = Array.isArray(calls) ? { "": calls } : calls;
  top.write({ "model/calls.json": JSON.stringify(scripts), "model/requests.jsonl": "" });
}

/** Runs a client, or `offline-hedgerow`, beside the scripted model, and gives its `status`, `stdout` and `stderr`. */
export function runOffline(folder, [name, ...args], input = "") {
  const { top, env } = folder.world;
  const options = { cwd: folder.dir, env, timeout: 100_000, maxBuffer: 1 << 26 };
  return new Promise((resolve) => {
    const child = execFile(top.path("installed", name), args, options, (_error, stdout, stderr) =>
      resolve({ status: child.exitCode, stdout, stderr }),
    );
    child.stdin.on("error", () => {}).end(input);
  });
}

/** Lets the clients in Hedgerow's sandboxes reach the model. Returns the flags that such a launch needs. */
export function shareModelWithSandbox(repo) {
  repo.write({ ".git/hedgerow/sandbox/shared-home/config.toml": repo.top.read("home/.codex/config.toml") });
  return Object.keys(MOCK_VARIABLES).flatMap((variable) => ["--env", variable]);
}

/** Each client's tools as its model calls them. A relative path starts in the client's folder. */
export const CALLS = {
  claude: {
    write: (file, line) => ({ name: "Write", input: { file_path: file, content: `${line}\n` } }),
    shell: (command) => ({ name: "Bash", input: { command } }),
    delegate: (prompt) => [{ name: "Agent", input: { description: "Help", prompt, run_in_background: false } }],
  },
  codex: {
    write: (file, line) => ({
      type: "custom_tool_call",
      name: "apply_patch",
      input: `*** Begin Patch\n*** Add File: ${file}\n+${line}\n*** End Patch\n`,
    }),
    shell: (cmd) => ({ type: "function_call", name: "exec_command", arguments: JSON.stringify({ cmd }) }),
    delegate: (message) => [
      { type: "tool_search_call", execution: "client", arguments: { query: "spawn agent" } },
      {
        type: "function_call",
        namespace: "multi_agent_v1",
        name: "spawn_agent",
        arguments: JSON.stringify({ message }),
      },
    ],
  },
};

/** Runs a client to its end while the model makes `calls`. Returns what the model was sent before each call, and after the last. */
export async function converse(folder, argv, calls) {
  scriptModel(folder.world, calls);
  const { status, stdout, stderr } = await runOffline(folder, argv);
  if (status !== 0) throw new Error(`${argv[0]} exited with ${status}: ${stderr}${stdout}`);
  return folder.world.top.read("model/requests.jsonl").trimEnd().split("\n");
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
