import fs from "node:fs";
import { parse } from "smol-toml";
import { expect } from "vitest";
import { shell } from "../support/project.ts";
import {
  BOTH,
  CLAUDE_HOOKS,
  CLAUDE_SERVERS,
  CODEX_HOOKS,
  CODEX_SERVERS,
  hookFindings,
  launchBy,
  standIn,
  withoutClients,
} from "../support/stand-ins.ts";
import { test as base, CLI } from "../support/world.ts";

const test = base.extend({ repo: ({ makeWorld }, use) => use(withoutClients(makeWorld())) });

const FILES = [CLAUDE_HOOKS, CODEX_HOOKS, CLAUDE_SERVERS, CODEX_SERVERS, "repo/.git/info/exclude"];
const contents = ({ top }) => FILES.map((file) => top.exists(file) && top.read(file));
const json = ({ top }, file) => JSON.parse(top.read(file).trim());

const THEIRS = { hooks: { Stop: [{ hooks: [{ type: "command", command: "say done" }] }] }, list: [1, 2] };
const TOML = '# Mine\nmodel = "x" # why\n\n[mcp_servers.other]\ncommand = "y"\n';
const pretty = (indent) => `${JSON.stringify(THEIRS, null, indent)}\n`;

test("init connects the clients on PATH, repeats harmlessly, and is undone whole", async ({ repo }) => {
  await repo.refused("MISSING_ARGUMENT", "init");
  const untouched = contents(repo);
  const ann = await repo.session("ann");
  for (const name of ["claude", "codex"]) standIn(repo, name);

  const preview = await repo.run("init", "--dry-run");
  expect(contents(repo)).toEqual(untouched);
  expect(await repo.run("init")).toEqual({ ...preview, dry_run: false });
  expect(preview.changes.map(({ file }) => file).sort()).toEqual(FILES.map((file) => repo.top.path(file)).sort());
  expect(json(repo, CLAUDE_HOOKS).hooks.PreToolUse[0].hooks[0].onFailure).toBe("block");
  expect([repo.git("status", "--porcelain"), ann.exists(".codex")]).toEqual(["", true]);
  expect((await ann.run("init")).idempotent).toBe(true);

  await repo.run("init", "--remove");
  expect(contents(repo)).toEqual(untouched);
  expect([repo.exists(".claude"), repo.exists(".codex"), ann.exists(".codex")]).toEqual([false, false, false]);
});

test("init approves nothing for the user", async ({ repo }) => {
  expect((await repo.run("init", ...BOTH)).approvals).toHaveLength(2);
  const server = { command: process.execPath, args: [CLI, "mcp"] };
  expect(Object.keys(json(repo, CLAUDE_HOOKS))).toEqual(["hooks"]);
  expect(json(repo, CLAUDE_SERVERS)).toEqual({
    projects: { [repo.dir]: { mcpServers: { hedgerow: { type: "stdio", ...server } } } },
  });
  expect(parse(repo.top.read(CODEX_SERVERS))).toEqual({
    mcp_servers: { hedgerow: { ...server, env_vars: ["HEDGEROW_DATABASE_URL", "HEDGEROW_DATABASE_RELAY"] } },
  });
});

test.for([
  ["with a BOM", `\uFEFF${pretty(2)}`, `\uFEFF${TOML}`],
  ["with CRLF", pretty(4).replaceAll("\n", "\r\n"), TOML.replaceAll("\n", "\r\n")],
  ["with tabs", pretty("\t"), TOML.replace("[mcp", "\t[mcp")],
  ["with no last newline", JSON.stringify(THEIRS), TOML.trim()],
  ["empty", "", ""],
  ["blank", "\uFEFF\n", "\n\n"],
  ["with nothing in them", "{}", "# Nothing yet"],
  ["with empty sections", '{\n  "hooks": { "Stop": [] },\n  "projects": {}\n}\n', "[mcp_servers]\n"],
])("settings saved %s get back every byte", async ([, settings, toml], { repo }) => {
  repo.top.write(Object.fromEntries(FILES.map((file) => [file, file.endsWith(".json") ? settings : toml])));
  const saved = contents(repo);
  await repo.run("init", ...BOTH);
  expect(json(repo, CLAUDE_HOOKS).hooks.Stop.at(-1).hooks[0].command).toMatch(/hook claude$/);
  expect(repo.top.read(CODEX_SERVERS).startsWith(toml)).toBe(true);
  if (settings.includes("\r")) expect(contents(repo).join("")).not.toMatch(/[^\r]\n/);
  expect((await repo.run("init", ...BOTH)).idempotent).toBe(true);

  for (const agent of ["claude", "codex"]) await repo.run("init", "--remove", "--agent", agent);
  expect([...contents(repo), repo.exists(".git/hedgerow/init-quirks")]).toEqual([...saved, false]);
});

test("a linked file stays a link, and keeps its mode", async ({ repo }) => {
  repo.top.write({ "dotfiles/config.toml": TOML }, 0o640);
  fs.mkdirSync(repo.env.CODEX_HOME);
  fs.symlinkSync(repo.top.path("dotfiles/config.toml"), repo.top.path(CODEX_SERVERS));
  await repo.run("init", "--agent", "codex");
  expect(repo.top.read("dotfiles/config.toml")).toContain("[mcp_servers.hedgerow]");
  await repo.run("init", "--remove");
  expect([repo.top.read("dotfiles/config.toml"), repo.top.read(CODEX_SERVERS)]).toEqual([TOML, TOML]);
  expect(fs.statSync(repo.top.path(CODEX_SERVERS)).mode & 0o777).toBe(0o640);
});

test.for([
  ["a comment in JSON", CLAUDE_HOOKS, "// mine\n{}"],
  ["a list", CODEX_HOOKS, "[]"],
  ["a mistyped event", CODEX_HOOKS, '{"hooks":{"Stop":{}}}'],
  ["mistyped projects", CLAUDE_SERVERS, '{"projects":[]}'],
  ["broken TOML", CODEX_SERVERS, "model = "],
  ["an inline table", CODEX_SERVERS, "mcp_servers = {}\n"],
  ["Latin-1", CODEX_SERVERS, Buffer.from("# caf\xe9\n", "latin1")],
])("%s is named, and nothing changes", async ([, file, content], { repo }) => {
  repo.top.write({ [file]: content });
  const saved = contents(repo);
  expect((await repo.refused("INVALID_CONFIG", "init", ...BOTH)).message).toContain(repo.top.path(file));
  expect((await repo.run("init", "--remove")).changes).toEqual([]);
  expect([...contents(repo), repo.exists(".git/hedgerow")]).toEqual([...saved, false]);
});

test("a file where a settings folder belongs stops init before it writes", async ({ repo }) => {
  repo.write({ ".codex": "" });
  expect((await repo.refused("INVALID_CONFIG", "init", ...BOTH)).message).toContain("is not a folder");
  expect(repo.exists(".claude")).toBe(false);
});

test("repositories share Codex's server, and what the user has added since stays", async ({ repo, makeWorld }) => {
  const other = makeWorld();
  other.env = repo.env;
  repo.top.write({ [CODEX_SERVERS]: TOML });
  for (const world of [repo, other]) await world.run("init", "--agent", "codex");
  const later = "\n# About the next table\n  [tui]\n  theme = 1\n";
  fs.appendFileSync(repo.top.path(CODEX_SERVERS), `enabled = true\n\n[mcp_servers.hedgerow.env]\nA = "b"\n${later}`);

  await repo.run("init", "--remove");
  expect(parse(repo.top.read(CODEX_SERVERS)).mcp_servers.hedgerow).toMatchObject({ enabled: true, env: { A: "b" } });
  await other.run("init", "--remove");
  expect(repo.top.read(CODEX_SERVERS)).toBe(TOML + later);
});

test("a server that the user registered is neither replaced nor removed", async ({ repo }) => {
  const own = { projects: { [repo.dir]: { mcpServers: { hedgerow: { command: "npx", args: ["hedgerow", "mcp"] } } } } };
  const files = { [CLAUDE_SERVERS]: JSON.stringify(own), [CODEX_SERVERS]: '[mcp_servers.hedgerow]\ncommand = "npx"\n' };
  repo.top.write(files);
  for (const flags of [BOTH, ["--remove"]]) {
    await repo.run("init", ...flags);
    for (const [file, text] of Object.entries(files)) expect(repo.top.read(file)).toBe(text);
  }
});

test("a tracked hooks file is warned of", async ({ repo }) => {
  repo.gitCommit({ ".codex/hooks.json": pretty(2) });
  expect((await repo.run("init", ...BOTH)).warnings).toEqual([expect.stringMatching(/^.codex.hooks.json is tracked/)]);
});

test("after Node has moved, doctor says so and init mends each entry in its place", async ({ repo }) => {
  const node = repo.top.path(`it's "my" $node`);
  fs.symlinkSync(process.execPath, node);
  launchBy(repo, [node, CLI]);
  await repo.run("init", "--agent", "claude", "--git-hooks");
  const { command } = json(repo, CLAUDE_HOOKS).hooks.Stop[0].hooks[0];
  expect(() => shell(repo, `${command} </dev/null`, "sh")).toThrow("INVALID_HOOK_EVENT");
  expect(await hookFindings(repo)).toEqual([]);

  fs.rmSync(node);
  expect(await hookFindings(repo)).toEqual(Array(3).fill(expect.stringContaining(`${node}, which no longer exists`)));
  await repo.run("init", "--agent", "codex");
  repo.top.replace(CODEX_SERVERS, '"mcp" ]', '\n  "mcp", "--tools", "all",\n]');
  const { hooks } = json(repo, CODEX_HOOKS);
  repo.top.write({
    [CODEX_HOOKS]: JSON.stringify({ hooks: { ...hooks, Stop: [...hooks.Stop, ...THEIRS.hooks.Stop] } }),
  });

  launchBy(repo, [process.execPath, CLI]);
  await repo.run("init", ...BOTH);
  expect(await hookFindings(repo)).toEqual([expect.stringContaining("codex is not on PATH")]);
  expect(json(repo, CODEX_HOOKS).hooks.Stop.slice(1)).toEqual(THEIRS.hooks.Stop);
  expect(parse(repo.top.read(CODEX_SERVERS)).mcp_servers.hedgerow.args).toEqual([CLI, "mcp", "--tools", "all"]);
});

test.for([
  [CLAUDE_HOOKS, '"hooks"', '"disableAllHooks": true, "hooks"', "sets disableAllHooks"],
  [CLAUDE_HOOKS, '"hooks"', '"permissions": { "allow": "Bash" }, "hooks"', "has the wrong type"],
  [CLAUDE_HOOKS, '"block"', '"continue"', "hook for PreToolUse"],
  [CLAUDE_HOOKS, "Edit|Write|", "", "hook for PreToolUse"],
  [CLAUDE_HOOKS, "{", "{,", "is not valid JSON"],
  [CLAUDE_SERVERS, '"hedgerow"', '"renamed"', "lacks Hedgerow's MCP server"],
])("doctor notices when %s has %s changed to %s", async ([file, from, to, finding], { repo }) => {
  await repo.run("init", "--agent", "claude");
  repo.top.replace(file, from, to);
  expect(await hookFindings(repo)).toEqual([expect.stringContaining(finding)]);
});
