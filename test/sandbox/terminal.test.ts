import { execFileSync } from "node:child_process";
import { describe, expect, onTestFinished } from "vitest";
import { processesIn } from "../../src/host/processes.ts";
import { putOnPath } from "../support/project.ts";
import { hasBubblewrap, test } from "../support/sandboxed.ts";
import { hasProgram, until } from "../support/world.ts";

/** A real terminal in the session's worktree, with a tmux server of its own. */
function openTerminal(session, ...command) {
  const { world } = session;
  putOnPath(world);
  const tmux = (...args) =>
    execFileSync("tmux", ["-S", world.top.path("tmux"), "-f", "/dev/null", ...args], {
      cwd: session.dir,
      env: world.env,
      encoding: "utf8",
    });
  const server = Number(tmux("new-session", "-d", "-P", "-F", "#{pid}", "-x", "100", "-y", "40", ...command));
  onTestFinished(() => process.kill(server));
  return {
    tmux,
    type: (line) => tmux("send-keys", line, "Enter"),
    shows: (pattern) =>
      until(() => pattern.test(tmux("capture-pane", "-p"))).catch(() =>
        expect(tmux("capture-pane", "-p")).toMatch(pattern),
      ),
  };
}

const runs = (session, command) =>
  until(async () => (await processesIn([session.dir])).some((found) => found.command === command));

describe.skipIf(!hasBubblewrap || !hasProgram("tmux"))("on a terminal (needs bubblewrap and tmux)", () => {
  test.for(["bash", "dash"])(
    "%s has job control, is resized, and hands the terminal back to a script",
    async (shell, { ann }) => {
      const outer = `SHELL=${shell} hedgerow session shell --tool sleep --tool stty; echo "left $?"; read line; echo "read $line"; sleep 600`;
      const { tmux, type, shows } = openTerminal(ann, "sh", "-c", outer);
      type("sleep 500");
      await runs(ann, "sleep 500");
      tmux("send-keys", "C-c");
      await shows(/\^C\n.*[$#]/);
      type('echo "status $? in $HOME"');
      await shows(/status 130 in \/home\/hedgerow/);
      tmux("resize-window", "-x", "90", "-y", "30");
      type('until [ "$(stty size)" = "30 90" ]; do sleep 0.05; done; stty size; exit 3');
      await shows(/^30 90\n[\s\S]*left 3/m);
      type("again");
      await shows(/read again/);
    },
  );

  test("a command gets each Ctrl-C once and each resize, and the outer shell gets its status", async ({ ann }) => {
    ann.write({
      "wait.cjs": `let count = 0;
        process.on("SIGINT", () => console.log("interrupt", ++count));
        process.stdout.on("resize", () => process.exit(count));
        setInterval(() => {}, 1000); console.log("waiting", process.stdin.isTTY)`,
    });
    const { tmux, type, shows } = openTerminal(ann, "bash", "--norc");
    type('hedgerow session run -- node wait.cjs; echo "ended $?"');
    await shows(/waiting true/);
    for (const count of [1, 2]) {
      tmux("send-keys", "C-c");
      await shows(new RegExp(`interrupt ${count}`));
    }
    tmux("resize-window", "-x", "90", "-y", "30");
    await shows(/ended 2/);
  });
});
