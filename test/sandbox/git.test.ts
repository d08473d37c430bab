import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { describe, expect } from "vitest";
import { putOnPath, shell } from "../support/project.ts";
import {
  hasBubblewrap,
  inside,
  pause,
  paused,
  resume,
  script,
  startScript,
  succeeded,
  test,
} from "../support/sandboxed.ts";
import { until } from "../support/world.ts";

const hasReftable = /reftable|ref-format/.test(spawnSync("git", ["init", "-h"], { encoding: "utf8" }).stdout ?? "");
const COMMIT = "echo new > src/b.ts; git commit -qam inside";
const subjects = (folder, range = "main..") => folder.git("log", "--first-parent", "--format=%s", range).split("\n");
const printed = ({ warnings }, start) => warnings.join("\n").match(new RegExp(`\`(${start}[^\`]*)\``))[1];

async function expectCommitArrives(session, before = "") {
  const { commits, warnings } = await succeeded(inside(session, ["sh", "-ec", `${before}${COMMIT}`]));
  expect({ commits, warnings }).toEqual({
    commits: { head: session.git("rev-parse", "HEAD"), refused: null, kept_refs: [] },
    warnings: [],
  });
  expect([session.git("log", "-1", "--format=%s"), session.git("status", "--porcelain")]).toEqual(["inside", ""]);
}

describe.skipIf(!hasBubblewrap)("Git inside (needs bubblewrap)", () => {
  test("the everyday verbs work, as the user, and the paths are claimed", async ({ ann }) => {
    const { stdout } = await succeeded(
      inside(ann, [
        "sh",
        "-ec",
        `echo new > src/b.ts; git status --short; git diff --name-only; git log --format=%s
        git stash -q; git stash pop -q; git add src; git commit -qm first; git commit -q --amend -m second
        echo staged > README.md; git add README.md
        cd /tmp; git init -q other; cd other; git commit -q --allow-empty -m other; git log --format=%s`,
      ]),
    );
    expect(stdout).toBe(" M src/b.ts\nsrc/b.ts\nstart\nother\n");
    expect(ann.git("log", "--format=%s by %an <%ce>", "main..")).toBe("second by Test <test@example.com>");
    expect(ann.git("status", "--porcelain")).toBe("M  README.md");
    expect((await ann.run("session", "claims")).claims).toMatchObject([{ resource: "src/b.ts" }]);
  });

  test("shared refs, hooks and configuration never change", async ({ repo, ann, bob }) => {
    const shared = () => [
      repo.git("for-each-ref", "refs/heads/main", `refs/heads/${bob.branch}`, "refs/tags", "refs/stash"),
      repo.read(".git/config"),
      fs.readdirSync(repo.path(".git/hooks")),
      ann.read(".git"),
    ];
    const before = shared();
    await script(
      ann,
      `${COMMIT}; git tag v1; git branch bob; git config core.pager cat; set +e
      git update-ref refs/heads/main HEAD; git update-ref --no-deref refs/heads/main HEAD
      echo > "$(git rev-parse --git-path hooks)/pre-commit"; rm .git; true`,
    );
    expect([subjects(ann), shared()]).toEqual([["inside"], before]);
  });

  test("commits come out while it runs, and a target that moves meanwhile can be merged", async ({
    repo,
    ann,
    bob,
  }) => {
    const waitForTarget = `until [ "$(git log -1 --format=%s main)" = moved ]; do sleep 0.05; done`;
    const running = startScript(
      ann,
      `${COMMIT}; ${waitForTarget}; git commit -q --amend -m amended; git merge -q main -m merged`,
    );
    await until(() => subjects(ann)[0] === "inside");
    await bob.claim("README.md");
    repo.gitCommit({ "README.md": "moved\n" }, "moved");
    expect((await succeeded(running)).warnings).toEqual([]);
    expect([subjects(ann), ann.read("README.md"), ann.git("status", "--porcelain")]).toEqual([
      ["merged", "amended"],
      "moved\n",
      "",
    ]);
  });

  test("bringing commits out never takes the command's index lock", async ({ ann }) => {
    await script(
      ann,
      `${COMMIT}; echo staged > README.md; git add README.md; : > "$(git rev-parse --git-path index.lock)"`,
    );
    expect(ann.git("status", "--porcelain")).toBe("M  README.md");
  });

  test("a commit of a sibling's file is refused, and the printed command recovers it", async ({ ann, bob }) => {
    await bob.claim("src/b.ts");
    const result = await script(ann, COMMIT);
    expect([result.commits.refused.code, ann.git("status", "--porcelain")]).toEqual([
      "RESOURCE_CLAIM_CONFLICT",
      " M src/b.ts",
    ]);
    await bob.run("session", "release", "--resource", "src/b.ts", "--force");
    shell(ann, printed(result, "git reset"));
    expect([subjects(ann), ann.git("status", "--porcelain")]).toEqual([["inside"], ""]);
  });

  test("history from before the run is not rewritten", async ({ ann }) => {
    const head = ann.gitCommit({ "src/b.ts": "outside\n" });
    const { commits } = await script(ann, "git commit -q --amend -m rewritten");
    expect([ann.git("rev-parse", "HEAD"), subjects(ann, `main..${commits.kept_refs[0]}`)]).toEqual([
      head,
      ["rewritten"],
    ]);
  });

  test("of two runs at once, the second to commit is kept, and the printed command recovers it", async ({
    repo,
    ann,
  }) => {
    const second = startScript(ann, `${pause()}; echo second > README.md; git commit -qm second README.md`);
    await paused(ann);
    await script(ann, COMMIT);
    resume(ann);
    const result = await succeeded(second);
    expect(subjects(ann, `main..${result.commits.kept_refs[0]}`)).toEqual(["second"]);
    putOnPath(repo);
    shell(ann, printed(result, "hedgerow commit").replace("<message>", "again"));
    expect([subjects(ann), ann.git("show", "HEAD:README.md")]).toEqual([["again", "inside"], "second"]);
  });

  test("work that reached no branch is listed when the session ends, and outlasts a purge", async ({ repo, ann }) => {
    const { commits } = await script(
      ann,
      `${COMMIT}; git commit -q --amend -m amended; git switch -qc side; git commit -q --allow-empty -m side
      git switch -q ann; echo stashed > README.md; git stash -q`,
    );
    const titled = (start) => commits.kept_refs.find((ref) => subjects(ann, `ann..${ref}`)[0].startsWith(start));
    const [side, stash] = [titled("side"), titled("WIP")];
    const all = () => repo.git("for-each-ref", "--format=%(refname)", "refs/hedgerow/sandbox").split("\n");
    expect([(await ann.verb("inspect")).kept_refs, all().length]).toEqual([[side, stash].sort(), 3]);

    ann.git("merge", "-q", side);
    repo.git("merge", "-q", "ann");
    expect((await ann.verb("discard", "--preview")).kept_refs).toEqual([stash]);
    expect((await repo.start(["session", "close", "ann"])).stdout).toContain(stash);
    expect((await repo.run("trash", "purge", "ann")).purged).toMatchObject([{ kept_refs: [stash] }]);
    expect([all(), repo.git("show", `${stash}:README.md`)]).toEqual([[stash], "stashed"]);
  });

  test("every stash is kept, also the one of a merge that was left open", async ({ repo, ann }) => {
    ann.gitCommit({ "src/b.ts": "ours\n" });
    repo.gitCommit({ "src/b.ts": "theirs\n" });
    const result = await script(
      ann,
      "for n in 1 2; do echo $n > README.md; git stash -q; done; echo 3 > README.md; git merge --autostash main || true",
    );
    expect(result.commits.kept_refs.map((ref) => ann.git("show", `${ref}:README.md`)).sort()).toEqual(["1", "2", "3"]);
    shell(ann, printed(result, "git stash apply"));
    expect(ann.read("README.md")).toMatch(/^\d\n$/);
  });

  test.for([
    ["git commit -qam merged", 3],
    ["git merge --abort", 2],
  ])("a merge that was opened outside is ended by `%s`", async ([command, words], { repo, ann }) => {
    ann.gitCommit({ "src/b.ts": "ours\n" });
    repo.gitCommit({ "src/b.ts": "theirs\n" });
    expect(() => ann.git("merge", "main")).toThrow();
    await script(ann, `echo both > src/b.ts; git add src; ${command}`);
    expect(ann.git("rev-list", "--parents", "-1", "HEAD").split(" ")).toHaveLength(words);
    expect(ann.git("status", "--porcelain")).toBe("");
    expect(() => ann.git("rev-parse", "--verify", "MERGE_HEAD")).toThrow();
  });

  test("SHA-256", async ({ makeWorld }) =>
    expectCommitArrives(await makeWorld(undefined, ["--object-format=sha256"]).session("ann")));

  test.skipIf(!hasReftable)("reftable (needs Git 2.45)", async ({ makeWorld }) =>
    expectCommitArrives(await makeWorld(undefined, ["--ref-format=reftable"]).session("ann")),
  );

  test("a shallow clone", async ({ repo }) => {
    repo.gitCommit({ "README.md": "second\n" });
    repo.top.git("clone", "-q", "--depth=1", `file://${repo.dir}`, "shallow");
    const { worktree } = await repo.top.at("shallow").run("session", "create", "ann");
    await expectCommitArrives(repo.at(worktree), "git log > /dev/null; ");
  });

  test("a sparse checkout, through a merge that adds files outside it", async ({ repo, ann }) => {
    ann.git("sparse-checkout", "set", "src");
    repo.gitCommit({ "far/away.ts": "x\n" });
    await expectCommitArrives(ann, "git merge -q main; ");
    expect([ann.exists("far"), ann.git("show", "HEAD:far/away.ts")]).toEqual([false, "x"]);
  });

  test("a submodule is read-only, and none can be added or removed", async ({ repo, makeWorld }) => {
    repo.git("submodule", "add", "-q", makeWorld().dir, "vendor/lib");
    repo.gitCommit();
    const ann = await repo.session("ann");
    ann.git("submodule", "update", "--init", "-q");
    await expectCommitArrives(ann, "if (: > vendor/lib/new); then exit 1; fi; git add -A; git status; ");
    for (const change of [
      "git rm -q --cached vendor/lib",
      "git init -q new; git -C new commit -q --allow-empty -m x; git add new",
    ])
      expect((await script(ann, change)).commits.refused.code).toBe("NESTED_REPOSITORY");
    expect(ann.git("diff", "--cached", "--name-only")).toBe("");
  });

  test("hooks under a relative core.hooksPath run, and are read-only", async ({ repo }) => {
    repo.write({ ".githooks/commit-msg": '#!/bin/sh\necho hooked > "$1"\n' }, 0o755);
    repo.gitCommit();
    repo.git("config", "core.hooksPath", ".githooks");
    const ann = await repo.session("ann");
    await script(ann, `if touch .githooks/pre-commit || mv .githooks other; then exit 1; fi; ${COMMIT}`);
    expect(subjects(ann)).toEqual(["hooked"]);
  });

  test("a hook that is a link into the main checkout runs", async ({ repo, ann }) => {
    repo.write({ "scripts/message": '#!/bin/sh\necho hooked > "$1"\n' }, 0o755);
    fs.symlinkSync("../../scripts/message", repo.path(".git/hooks/commit-msg"));
    await script(ann, COMMIT);
    expect(subjects(ann)).toEqual(["hooked"]);
  });

  test("with `init --git-hooks`, commits and pushes work inside and after", async ({ repo }) => {
    putOnPath(repo);
    repo.addOrigin();
    await repo.run("init", "--git-hooks");
    const ann = await repo.session("ann");
    await expectCommitArrives(ann);
    await ann.commit({ "README.md": "after\n" }, "after");
    await ann.run("push", "-u");
    expect(subjects(repo.top.at("origin.git"), "main..ann")).toEqual(["after", "inside"]);
  });
});
