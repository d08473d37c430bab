import fs from "node:fs";
import { describe, expect } from "vitest";
import { listProcesses, processesIn } from "../../src/host/processes.ts";
import { shell } from "../support/project.ts";
import {
  hasBubblewrap,
  pause,
  paused,
  resume,
  script,
  startScript,
  test,
  untilNoProcessIn,
} from "../support/sandboxed.ts";
import { realGit, until } from "../support/world.ts";

const namesIn = (repo, folder) =>
  repo.exists(`.git/hedgerow/${folder}`) ? fs.readdirSync(repo.path(".git/hedgerow", folder)) : [];
const commit = (text) => `echo ${text} > src/b.ts; git commit -qam ${text}`;

describe.skipIf(!hasBubblewrap).each([
  ["alone", 1],
  ["with its group", -1],
])("killing the launcher %s (needs bubblewrap)", (_, sign) => {
  async function killAndRecover(repo, ann, running) {
    process.kill(sign * running.pid, "SIGKILL");
    await running;
    await until(async () => !(await listProcesses()).some(({ command }) => command.includes(`marker-${ann.id}`)));
    await repo.run("status");
    await untilNoProcessIn(ann);
    expect(namesIn(repo, `sandbox/${ann.id}`).filter((name) => name !== "home")).toEqual([]);
    expect(namesIn(repo, "locks").filter((name) => name.startsWith("sandbox-"))).toEqual([]);
    expect(ann.git("status", "--porcelain")).toBe("");
    return ann.git("log", "--format=%s", "main..");
  }
  const daemon = (ann) => `setsid sh -c 'sleep 600; : marker-${ann.id}' &`;

  test("as it starts", async ({ repo, ann }) => {
    const running = startScript(ann, `${daemon(ann)} sleep 600`);
    await until(() =>
      namesIn(repo, `sandbox/${ann.id}`).some((name) =>
        repo.exists(`.git/hedgerow/sandbox/${ann.id}/${name}/run.json`),
      ),
    );
    expect(await killAndRecover(repo, ann, running)).toBe("");
  });

  test("just after a commit", async ({ repo, ann }) => {
    const running = startScript(ann, `${daemon(ann)} ${commit("one")}; ${pause()}`);
    await paused(ann);
    expect(await killAndRecover(repo, ann, running)).toBe("one");
  });

  test.for([
    ["locked", ": > refs/heads/ann.lock"],
    ["moved", '"$GIT" "$@"'],
  ])("when the branch has just been %s, with a later commit inside", async ([, step], { repo, ann }) => {
    const [stop, stopped] = [repo.top.path("stop"), repo.top.path("stopped")];
    repo.top.write({ stop: "" });
    repo.wrapGit(`case "$*" in *update-ref*) if [ -e ${stop} ]; then
      cd ${repo.path(".git")}; ${step}; mv ${stop} ${stopped}; sleep 600; fi; esac`);
    const running = startScript(
      ann,
      `${daemon(ann)} ${commit("one")}; ${pause()}; ${commit("two")}; ${pause("again")}`,
      "--tool",
      realGit(),
    );
    await until(() => repo.top.exists("stopped"));
    resume(ann);
    await paused(ann, "again");
    expect(await killAndRecover(repo, ann, running)).toBe("two\none");
  });
});

test.skipIf(!hasBubblewrap)("killed one-off sandboxes do not pile up (needs bubblewrap)", async ({ repo, ann }) => {
  await script(ann, ":");
  repo.configure({ setup: pause() });
  const running = ann.start(["session", "setup"]);
  await paused(ann);
  process.kill(running.pid, "SIGKILL");
  await untilNoProcessIn(ann);
  expect(namesIn(repo, "sandbox/passing")).toHaveLength(1);
  resume(ann);
  await ann.run("session", "setup");
  expect([
    namesIn(repo, "sandbox/passing"),
    namesIn(repo, "locks").filter((name) => name.startsWith("passing-")),
  ]).toEqual([[], []]);
});

test.skipIf(!hasBubblewrap)(
  "after a kill, the log says how to recover a refused commit (needs bubblewrap)",
  async ({ repo, ann, bob }) => {
    await bob.claim("src/b.ts");
    const running = startScript(ann, `${commit("one")}; ${pause()}`);
    await paused(ann);
    process.kill(running.pid, "SIGKILL");
    await running;
    await repo.run("status");
    const log = JSON.stringify(await repo.run("log"));
    ann.git(...log.match(/`git (reset \S+)`/)[1].split(" "));
    expect(ann.git("log", "--format=%s", "main..")).toBe("one");
  },
);

test.skipIf(!hasBubblewrap)(
  "a command waits for its launcher, and never starts if that has died (needs bubblewrap)",
  async ({ repo, ann }) => {
    await script(ann, ":");
    // This bubblewrap stops the launcher once that has sent everything, as if it were half-way through dying.
    const real = shell(repo, "command -v bwrap").trim();
    repo.top.write(
      { "bin/bwrap": `#!/bin/sh\ncase "$*" in *ran*) sleep 0.3; kill -STOP $PPID; esac\nexec ${real} "$@"\n` },
      0o755,
    );
    repo.env.PATH = `${repo.top.path("bin")}:${repo.env.PATH}`;
    const running = startScript(ann, ": > ran");
    await until(
      async () =>
        ann.exists("ran") ||
        (await processesIn([ann.dir])).some(({ command }) => command.startsWith("/run/hedgerow/entry")),
    );
    process.kill(running.pid, "SIGKILL");
    await untilNoProcessIn(ann);
    expect(ann.exists("ran")).toBe(false);
  },
);
