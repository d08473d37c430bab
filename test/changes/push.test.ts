import { once } from "node:events";
import http from "node:http";
import { expect } from "vitest";
import { heldBy } from "../support/claim-sets.ts";
import { follow } from "../support/next-actions.ts";
import { test as base } from "../support/world.ts";

const test = base.extend({
  origin: ({ repo }, use) => use(repo.addOrigin()),
  /** A session with one commit, made with plain Git. */
  ann: async ({ repo, origin: _origin }, use) => {
    const ann = await repo.session("ann");
    ann.gitCommit({ "src/b.ts": "ann\n" });
    await use(ann);
  },
});

const tip = (folder, branch = "ann") => folder.git("for-each-ref", "--format=%(objectname)", `refs/heads/${branch}`);

/** Adds a commit to the remote's branch that this repository has never seen. */
function strangerPushes(origin) {
  const sha = origin.git("commit-tree", "-m", "stranger", "-p", "ann", "ann^{tree}");
  origin.git("update-ref", "refs/heads/ann", sha);
  return sha;
}

test("the first push makes the upstream, and later ones follow it", async ({ ann, origin }) => {
  const first = await follow(ann, await ann.refused("PUSH_NO_UPSTREAM", "push"), "create-upstream");
  expect(first).toMatchObject({
    source_sha: tip(origin),
    remote: "origin",
    branch: "ann",
    target_ref: "refs/heads/ann",
    observed_remote_sha: null,
    relation: "no-upstream",
    claims_taken: [{ resource: "src/b.ts", mode: "exclusive-write" }],
  });
  expect(ann.git("rev-parse", "@{upstream}")).toBe(tip(ann));
  expect((await ann.run("push", "-u")).relation).toBe("up-to-date");
  ann.gitCommit({ "next.ts": "x" });
  expect(await ann.run("push")).toMatchObject({
    relation: "ahead",
    observed_remote_sha: first.source_sha,
    resources: ["next.ts"],
  });
  expect(tip(origin)).toBe(tip(ann));
});

test("the remote is the upstream's, else the only one, else origin", async ({ repo, ann, origin }) => {
  repo.git("remote", "rename", "origin", "fork");
  expect((await ann.refused("PUSH_NO_UPSTREAM", "push")).details.remote).toBe("fork");
  repo.git("remote", "add", "other", origin.dir);
  expect((await ann.refused("INVALID_REMOTE", "push", "-u")).details.remotes).toEqual(["fork", "other"]);
  repo.git("remote", "add", "origin", origin.dir);
  expect((await ann.refused("PUSH_NO_UPSTREAM", "push")).details.remote).toBe("origin");
  await ann.run("push", "-u", "--remote", "fork", "--branch", "x/refs/heads/y");
  expect(await ann.run("push")).toMatchObject({ remote: "fork", branch: "x/refs/heads/y" });
  for (const branch of ["a:main", "+a b", "refs/tags/v1", "-f"])
    await ann.refused("INVALID_BRANCH", "push", `--branch=${branch}`);
});

test("it never pushes to the target, under any name, or to a sibling's branch", async ({ repo, ann, origin }) => {
  await repo.session("bob");
  repo.git("config", "branch.main.remote", "origin");
  repo.git("config", "branch.main.merge", "refs/heads/trunk");
  for (const branch of ["main", "refs/heads/main", "MAIN", "trunk", "bob"])
    await ann.refused("PROTECTED_BRANCH", "push", "-u", "--force", "--branch", branch);
  ann.git("branch", "-q", "--set-upstream-to", "origin/main");
  await follow(ann, await ann.refused("PROTECTED_BRANCH", "push"), "push-own-branch");
  expect([tip(origin, "main"), tip(origin)]).toEqual([tip(repo, "main"), tip(ann)]);
});

test("every path in the commits is checked, even one that is changed back", async ({ repo, ann, origin }) => {
  await (await repo.session("bob")).claim("README.md");
  ann.gitCommit({ "README.md": "secret\n" });
  ann.gitCommit({ "README.md": "hi\n" });
  for (const selector of [[], ["--all-claimed"], ["--resource", "src/b.ts"]])
    await ann.refused("RESOURCE_CLAIM_CONFLICT", "push", "-u", ...selector);
  expect([tip(origin), await heldBy(ann)]).toEqual(["", []]);
});

test("what the target has needs no claim, and with a selector none is taken", async ({ repo, ann }) => {
  await (await repo.session("bob")).claim("README.md");
  repo.gitCommit({ "README.md": "landed\n" });
  ann.git("merge", "-q", "--no-edit", "main");
  const push = ["push", "-u", "--all-claimed"];
  await follow(ann, await ann.refused("MISSING_RESOURCE_CLAIM", ...push), "claim-resource");
  expect(await ann.run(...push)).toMatchObject({ resources: ["src/b.ts"], claims_taken: [] });
});

test("behind and diverged need --force, and looking leaves no ref behind", async ({ repo, ann, origin }) => {
  await ann.run("push", "-u");
  const observed_remote_sha = strangerPushes(origin);
  const refs = repo.git("for-each-ref");
  expect((await ann.refused("PUSH_BEHIND", "push")).details).toMatchObject({ relation: "behind", observed_remote_sha });
  expect(repo.git("for-each-ref")).toBe(refs);

  ann.gitCommit({ "next.ts": "x" });
  const refusal = await ann.refused("PUSH_DIVERGED", "push");
  expect([refusal.details.next_actions[0].destructive, tip(origin)]).toEqual([true, observed_remote_sha]);
  repo.hook("pre-push", 'rm "$0"; exit 1');
  const failed = await follow(ann, refusal, "force-push").catch((error) => error);
  expect(await follow(ann, failed, "force-push")).toMatchObject({ relation: "diverged", source_sha: tip(ann) });
  expect(tip(origin)).toBe(tip(ann));
});

test.for([false, true])(
  "the lease stops even a forced push from overwriting what it never saw (pushed before: %s)",
  async (pushedBefore, { repo, ann, origin }) => {
    if (pushedBefore) await ann.run("push", "-u");
    ann.gitCommit({ "next.ts": "x" });
    repo.wrapGit(`case "$*" in *" push "*) "$GIT" -C '${origin.dir}' branch -f ann main;; esac`);
    const { details } = await ann.refused("PUSH_FAILED", "push", "-u", "--force");
    expect([details.reconciliation, tip(origin)]).toEqual([
      { outcome: "unresolved", retry_safe: false },
      tip(origin, "main"),
    ]);
  },
);

test("a refused push is safe to retry, and the retry leaves the upstream alone", async ({ repo, ann, origin }) => {
  await ann.run("push", "-u");
  ann.gitCommit({ "next.ts": "x" });
  repo.hook("pre-push", "echo tests failed; exit 1");
  const refusal = await ann.refused("PUSH_FAILED", "push", "--branch", "review");
  expect(refusal.details).toMatchObject({
    output: expect.stringContaining("tests failed"),
    reconciliation: { outcome: "proven-absent", retry_safe: true },
    claims_taken: [{ resource: "next.ts" }],
  });
  repo.hook("pre-push", "true");
  await follow(ann, refusal, "retry-push");
  expect([tip(origin, "review"), ann.git("config", "branch.ann.merge")]).toEqual([tip(ann), "refs/heads/ann"]);
});

test("a connection that drops after the commit arrived is a success", async ({ ann, origin }) => {
  origin.write({ "hooks/reference-transaction": '#!/bin/sh\n[ "$1" != committed ] || kill -9 $PPID\n' }, 0o755);
  expect((await ann.run("push", "-u")).reconciliation.outcome).toBe("proven-pushed");
  expect([tip(origin), ann.git("rev-parse", "@{upstream}")]).toEqual([tip(ann), tip(ann)]);
});

test("a remote that vanishes midway is unresolved, and one that was never reached is not", async ({
  repo,
  ann,
  origin,
}) => {
  repo.hook("pre-push", `mv '${origin.dir}' '${origin.dir}.gone'; exit 1`);
  const midway = await ann.refused("PUSH_FAILED", "push", "-u");
  expect(midway.details).toMatchObject({
    reconciliation: { outcome: "unresolved", retry_safe: false },
    safe_actions: ["read-log"],
  });
  await follow(ann, midway, "read-log");
  const unreached = await ann.refused("PUSH_FAILED", "push", "-u");
  expect(unreached.details).toMatchObject({
    reconciliation: { outcome: "proven-absent" },
    safe_actions: ["retry-push"],
  });
});

test("the push URL is the one that is observed, and each of several must have the commit", async ({
  repo,
  ann,
  origin,
}) => {
  repo.top.git("clone", "-q", "--bare", origin.dir, "fork.git");
  const fork = repo.top.at("fork.git");
  repo.git("remote", "set-url", "--push", "origin", fork.dir);
  await ann.run("push", "-u");
  ann.gitCommit({ "next.ts": "x" });
  expect([(await ann.run("push")).relation, tip(origin)]).toEqual(["ahead", ""]);

  repo.git("remote", "set-url", "--push", "--add", "origin", origin.dir);
  ann.gitCommit({ "last.ts": "x" });
  expect((await ann.refused("PUSH_FAILED", "push")).details.reconciliation.outcome).toBe("unresolved");
});

test("the user's push settings send nothing more", async ({ repo, ann, origin }) => {
  repo.git("config", "push.followTags", "true");
  repo.git("config", "remote.origin.push", "refs/heads/*:refs/heads/*");
  repo.git("branch", "private");
  ann.git("tag", "-am", "tag", "v1");
  await ann.run("push", "-u");
  expect(origin.git("for-each-ref", "--format=%(refname)")).toBe("refs/heads/ann\nrefs/heads/main");
});

test("a push that arrived is a success even when its upstream cannot be written", async ({ repo, ann, origin }) => {
  repo.write({ ".git/config.lock": "" });
  expect((await ann.run("push", "-u")).warnings).toEqual([expect.stringContaining("Push again")]);
  expect(tip(origin)).toBe(tip(ann));
});

test("credentials in the remote's URL reach neither the output nor the log", async ({
  repo,
  ann,
  origin,
  onTestFinished,
}) => {
  const server = http.createServer((_request, response) => response.writeHead(403).end()).listen(0, "127.0.0.1");
  onTestFinished(() => server.close());
  await once(server, "listening");
  const host = `127.0.0.1:${server.address().port}`;
  const said = [];
  for (const url of [
    `http://ann:hunter2@${host}/r.git`,
    `http://hunter2@${host}/r.git`,
    `http://${host}/r.git?token=hunter2`,
  ]) {
    repo.git("remote", "set-url", "origin", url);
    said.push(
      await ann.refused("PUSH_FAILED", "push", "-u"),
      await ann.refused("INVALID_REMOTE", "push", "--remote", url),
    );
    repo.git("remote", "set-url", "origin", origin.dir);
    repo.git("config", "remote.origin.pushurl", url);
    said.push(await ann.refused("PUSH_FAILED", "push", "-u"));
    repo.git("config", "--unset", "remote.origin.pushurl");
  }
  expect(JSON.stringify([said, await repo.run("log")])).not.toContain("hunter2");
  expect(said[0].message).toContain(host);
});
