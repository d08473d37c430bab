import { expect, onTestFinished, vi } from "vitest";
import { redact, withoutGitState } from "../../src/git/environment.ts";
import { git, gitText } from "../../src/git/run.ts";
import { requireGitVersion } from "../../src/git/version.ts";
import { hangingPid, hangingScript, isRunning } from "../support/running.ts";
import { test } from "../support/world.ts";

const scopeOf = (repo) => repo.context(repo.dir);

test("every variable that ties Git to a repository is dropped", async ({ repo }) => {
  const local = repo.git("rev-parse", "--local-env-vars").split("\n");
  const inherited = Object.fromEntries(local.map((name) => [name, "elsewhere"]));
  expect(withoutGitState({ ...inherited, GIT_AUTHOR_NAME: "Ann" })).toEqual({ GIT_AUTHOR_NAME: "Ann" });

  Object.assign(repo.env, inherited);
  expect((await repo.session("ann")).record.repository).toBe(repo.dir);
});

test("an unexpected status is a refusal with Git's own words", async ({ repo }) => {
  const args = ["-c", "core.abbrev=8", "cat-file", "-t", "nothing"];
  expect((await git(scopeOf(repo), args, { expect: [128] })).status).toBe(128);
  await expect(git(scopeOf(repo), args)).rejects.toMatchObject({
    code: "GIT_COMMAND_FAILED",
    message: expect.stringMatching(/^git cat-file failed with status 128: fatal: Not a valid object/),
  });
});

test("a call past its deadline is ended with its children, and a hook has no deadline", async ({ repo }) => {
  repo.env.HEDGEROW_GIT_TIMEOUT = "1";
  repo.wrapGit(`case $1 in hang) ${hangingScript(repo)};; slow) sleep 1.2; exit;; esac`);
  const hook = git(scopeOf(repo), ["slow"], { userCode: true });
  await expect(git(scopeOf(repo), ["hang"])).rejects.toMatchObject({ code: "GIT_TIMEOUT" });
  expect(await isRunning(await hangingPid(repo))).toBe(false);
  expect((await hook).status).toBe(0);
});

test("cancelling ends grandchildren, even those that ignore SIGTERM", async ({ repo }) => {
  repo.hook("pre-commit", `trap '' TERM; ${hangingScript(repo)}`);
  const commit = git(scopeOf(repo), ["commit", "--allow-empty", "-m", "x"], { userCode: true });
  const sleeper = await hangingPid(repo);
  repo.interrupt.abort();
  await expect(commit).rejects.toMatchObject({ name: "AbortError" });
  expect(await isRunning(sleeper)).toBe(false);
});

test.for([true, false])(
  "a daemon that holds stderr open is not waited for (user code: %s)",
  async (userCode, { repo }) => {
    repo.wrapGit(`sleep 600 >/dev/null & echo $! > '${repo.top.path("pid")}'`);
    const { stdout, tail } = await git(scopeOf(repo), ["--version"], { userCode });
    process.kill(await hangingPid(repo));
    expect(`${stdout}${tail}`).toContain("git version");
  },
);

test("endless output is refused, or stopped by a reader that has enough", async ({ repo }) => {
  repo.wrapGit("exec cat /dev/zero");
  await expect(git(scopeOf(repo), ["log"])).rejects.toMatchObject({ code: "GIT_OUTPUT_LIMIT" });
  expect((await git(scopeOf(repo), ["log"], { onOutput: () => false })).stopped).toBe("enough");
});

test("each reason why Git cannot start has its own code", async ({ repo }) => {
  const codeOf = (scope, args = ["status"]) => git(scope, args).catch(({ code }) => code);
  expect(await codeOf({ ...scopeOf(repo), env: { PATH: repo.top.dir } })).toBe("GIT_SPAWN_FAILED");
  expect(await codeOf(repo.context(repo.path("gone")))).toBe("GIT_STATE_AMBIGUOUS");
  expect(await codeOf(scopeOf(repo), ["x".repeat(4_000_000)])).toBe("LIMIT_EXCEEDED");
});

test("many calls at once print no warning", async ({ repo }) => {
  const warn = vi.spyOn(process, "emitWarning");
  onTestFinished(() => warn.mockRestore());
  await Promise.all(Array.from({ length: 16 }, () => gitText(scopeOf(repo), ["--version"])));
  expect(warn).not.toHaveBeenCalled();
});

test("an old Git is refused on first use, and blamed when a later call fails", async ({ repo }) => {
  const old = '[ "$1" = --version ] && echo "git version 2.37.9" && exit';
  repo.wrapGit(old);
  expect((await repo.refused("GIT_TOO_OLD", "session", "create", "ann")).details.version).toBe("2.37.9");
  repo.wrapGit(`${old}; exit 129`);
  await repo.refused("GIT_TOO_OLD", "status");
});

test.for(["2.38.0", "2.39.5 (Apple Git-154)", "2.100.1.windows.1", "3.0.0"])(
  "Git %s is new enough",
  async (version, { repo }) => {
    repo.wrapGit(`echo "git version ${version}"; exit`);
    expect(await requireGitVersion(scopeOf(repo))).toBe(version.split(" ")[0]);
  },
);

test("credentials in a URL are hidden", () => {
  expect(redact("fatal: 'https://ann:p@ss@example.com/r.git?token=t' and ssh://git@example.com/r")).toBe(
    "fatal: 'https://***@example.com/r.git?***' and ssh://***@example.com/r",
  );
});
