import { execFileSync } from "node:child_process";
import { expect } from "vitest";
import { putOnPath, shell } from "../support/project.ts";
import { isRunning } from "../support/running.ts";
import { standIn, withoutClients } from "../support/stand-ins.ts";
import { test as base, hasProgram, until } from "../support/world.ts";

const test = base.extend({
  repo: ({ makeWorld }, use) => {
    const repo = withoutClients(makeWorld());
    putOnPath(repo);
    repo.configure({ agents: { script: { command: ["sh", "-c"] } } });
    return use(repo);
  },
  /** A real terminal, on a tmux server of the test's own. */
  terminal: async ({ repo }, use) => {
    const tmux = (...args) =>
      execFileSync("tmux", ["-S", repo.top.path("tmux"), "-f", "/dev/null", ...args], {
        cwd: repo.dir,
        // Bash would write its history after the test has cleaned up.
        env: { ...repo.env, HISTFILE: "/dev/null" },
        encoding: "utf8",
      });
    tmux("new-session", "-d", "-x", "250", "-y", "50", "bash", "--norc");
    const screen = () => tmux("capture-pane", "-p");
    await use({
      screen,
      type: (...keys) => tmux("send-keys", ...keys),
      shows: (text) => until(() => screen().includes(text)),
    });
    tmux("kill-server");
  },
});

const start = (folder, script, ...flags) => folder.start(["start", ...flags, "--agent", "script", "--", script]);

test("start creates a session, then resumes it, and exits as the agent did", async ({ repo }) => {
  expect((await start(repo, "echo 1 > notes; exit 7", "ann")).status).toBe(7);
  const again = await start(repo, "cat notes; git branch --show-current; kill -KILL $$", "ann");
  expect([again.status, again.stdout]).toEqual([137, expect.stringMatching(/^1\nann\n/)]);
  expect((await repo.run("status")).sessions).toMatchObject([{ branch: "ann", condition: "orphaned" }]);
});

test("an agent that lands its work is not told to land it", async ({ repo }) => {
  const { stderr } = await start(repo, "echo 1 > a; hedgerow commit --all -m a && hedgerow land", "ann");
  expect(stderr).toContain("ann is closed");
});

test("a client gets the user's arguments and no others", async ({ repo }) => {
  standIn(repo, "claude", 'printf "[%s]" "$@"');
  await repo.run("init");
  const { stdout, stderr } = await repo.start(["start", "ann", "--agent", "claude", "--", "-C", "--help", "a b"]);
  expect(stdout).toBe("[-C][--help][a b]");
  expect(stderr).not.toContain("warning");
});

test("an agent that cannot be run is refused, and an unknown one makes no session", async ({ repo }) => {
  await repo.refused("AGENT_NOT_FOUND", "start", "ann", "--agent", "codex");
  expect((await repo.refused("INVALID_ARGUMENT", "start", "--agent", "cluade")).message).toContain("claude");
  expect((await repo.run("status")).sessions).toEqual([]);
  repo.top.write({ "programs/claude": "#!/no/such/interpreter\n" }, 0o755);
  await repo.run("init");
  await repo.refused("AGENT_NOT_FOUND", "start", "ann", "--agent", "claude");
});

test("ending Hedgerow ends the agent", async ({ repo }) => {
  const running = start(repo, "echo $$; exec sleep 600", "ann");
  const agent = await until(() => Number(running.output.stdout));
  process.kill(running.pid, "SIGTERM");
  expect([(await running).status, await isRunning(agent)]).toEqual([143, false]);
});

const inTerminal = test.skipIf(!hasProgram("tmux"));

inTerminal("Ctrl-C is the agent's, however often it is pressed", async ({ repo, terminal }) => {
  standIn(repo, "claude", `trap 'n=$((n+1)); echo caught $n' INT; echo ready; until read -r s; do :; done; exit $s`);
  await repo.run("init");
  terminal.type("hedgerow start ann --agent claude; echo status $?", "Enter");
  await terminal.shows("ready");
  for (const times of [1, 2, 3]) {
    terminal.type("C-c");
    await terminal.shows(`caught ${times}`);
  }
  terminal.type("5", "Enter");
  await terminal.shows("status 5");
  expect(terminal.screen()).not.toContain("caught 4");
});

inTerminal("a client that is not connected is warned of in time to stop it", async ({ repo, terminal }) => {
  standIn(repo, "claude");
  terminal.type("hedgerow start ann --agent claude", "Enter");
  await terminal.shows("warning: Claude Code is not connected");
  terminal.type("C-c");
  await terminal.shows("CANCELLED");
  expect((await repo.run("status")).sessions).toEqual([]);
});

test("hooks that would not fire are warned of before the agent starts", async ({ repo }) => {
  standIn(repo, "claude", "echo started >&2");
  await repo.run("init");
  repo.write({ ".claude/settings.json": '{"disableAllHooks":true}' });
  expect((await repo.start(["start", "ann", "--agent", "claude"])).stderr).toMatch(
    /disableAllHooks\n(Checking.*\n)?started/,
  );
});

for (const [name, load] of Object.entries({
  bash: 'eval "$(hedgerow shell-init bash)"',
  zsh: 'eval "$(hedgerow shell-init zsh)"',
  fish: "hedgerow shell-init fish | source",
})) {
  test.skipIf(!hasProgram(name))(`hedgerow cd moves ${name}, and only to a session that exists`, async ({ repo }) => {
    repo.configure({ worktree_root: repo.top.path(`it's "my" $trees`) });
    const ann = await repo.session("ann");
    const script = `${load}
      hedgerow cd ann; pwd
      hedgerow cd nobody || pwd
      hedgerow cd --help >/dev/null; hedgerow session id
      hedgerow cd; pwd`;
    expect(shell(repo, script, name).trim().split("\n")).toEqual([ann.dir, ann.dir, ann.id, repo.dir]);
  });
}
