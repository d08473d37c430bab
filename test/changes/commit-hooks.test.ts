import { execFileSync } from "node:child_process";
import { expect } from "vitest";
import { follow } from "../support/next-actions.ts";
import { CLI, hasProgram, test, until } from "../support/world.ts";

const COMMIT = ["commit", "--all", "-m", "change"];
const HEDGEROW = `'${process.execPath}' '${CLI}'`;

async function annWithAnEdit(repo) {
  const ann = await repo.session("ann");
  ann.write({ "src/b.ts": "edit\n" });
  return ann;
}

const state = (ann) => [ann.git("rev-list", "--count", "main..ann"), ann.git("status", "--porcelain")];

test("a hook's refusal comes back with its output, and the index is as it was", async ({ repo }) => {
  const ann = await annWithAnEdit(repo);
  repo.hook("pre-commit", "echo out; echo lint failed >&2; exit 1");
  const refusal = await ann.refused("COMMIT_FAILED", ...COMMIT);
  expect(refusal.details).toMatchObject({
    output: "out\nlint failed",
    reconciliation: { outcome: "proven-absent", retry_safe: true },
    claims_taken: [{ resource: "src/b.ts" }],
  });
  expect(state(ann)).toEqual(["0", " M src/b.ts"]);
  expect((await follow(ann, refusal, "checkpoint")).in_claim).toEqual(["src/b.ts"]);
});

test("hooks may format the files and rewrite the message", async ({ repo }) => {
  const ann = await annWithAnEdit(repo);
  repo.hook("pre-commit", "echo formatted > src/b.ts; git add src/b.ts");
  repo.hook("commit-msg", 'echo rewritten > "$1"');
  await ann.run(...COMMIT);
  expect([...state(ann), ann.git("show", "HEAD:src/b.ts"), ann.git("log", "-1", "--format=%s")]).toEqual([
    "1",
    "",
    "formatted",
    "rewritten",
  ]);
});

test("under --partial, a hook's edits reach the real index, and so does staging done meanwhile", async ({ repo }) => {
  const ann = await annWithAnEdit(repo);
  await ann.claim("src");
  ann.write({ "README.md": "staged", ".gitignore": "meanwhile" });
  ann.git("add", "README.md");
  ann.write({ "src/a.ts": "doomed" });
  repo.hook(
    "pre-commit",
    "echo formatted > src/b.ts; git add src/b.ts; git rm -qf src/a.ts; unset GIT_INDEX_FILE; git add .gitignore",
  );
  await ann.run("commit", "-m", "change", "--all-claimed", "--partial");
  expect(state(ann)).toEqual(["1", "M  .gitignore\nM  README.md"]);
});

test.for([
  ["pre-commit", "echo x >> README.md; git add README.md"],
  ["post-commit", '[ -n "$DONE" ] || { echo x >> README.md; DONE=1 git commit -qa --amend --no-edit; }'],
  ["post-commit", '[ -n "$DONE" ] || { echo x >> README.md; DONE=1 git commit -qam more; }'],
])("a path that %s slips in takes the commit back: %s", async ([hook, script], { repo }) => {
  const ann = await annWithAnEdit(repo);
  repo.hook(hook, script);
  const { details } = await ann.refused("COMMIT_RESULT_DIVERGED", ...COMMIT);
  expect(details).toMatchObject({
    authorized_paths: ["src/b.ts"],
    actual_paths: ["README.md", "src/b.ts"],
    divergent_paths: ["README.md"],
    taken_back: true,
  });
  expect([...state(ann), ann.git("show", `${details.commit_sha}:src/b.ts`)]).toEqual([
    "0",
    " M README.md\n M src/b.ts",
    "edit",
  ]);
  expect((await ann.run(...COMMIT)).resources).toEqual(["README.md", "src/b.ts"]);
});

test("a hook that amends within the claims gives the final commit", async ({ repo }) => {
  const ann = await annWithAnEdit(repo);
  repo.hook("post-commit", '[ -n "$DONE" ] || DONE=1 git commit -q --amend -m amended');
  const { commit_sha } = await ann.run(...COMMIT);
  expect(ann.git("log", "--format=%H %s", "main..ann")).toBe(`${commit_sha} amended`);
});

test("a claim lost during the hook takes the commit back", async ({ repo }) => {
  const ann = await annWithAnEdit(repo);
  repo.hook("pre-commit", `${HEDGEROW} session release --all --force`);
  expect((await ann.refused("COMMIT_RESULT_DIVERGED", ...COMMIT)).details.divergent_paths).toEqual(["src/b.ts"]);
  expect(state(ann)).toEqual(["0", " M src/b.ts"]);
});

test("a branch that cannot be moved back is said to hold the commit, and the session stays usable", async ({
  repo,
}) => {
  const ann = await annWithAnEdit(repo);
  repo.hook("pre-commit", "echo x >> README.md; git add README.md");
  repo.hook("reference-transaction", `! grep -q ' ${ann.git("rev-parse", "HEAD")} refs/heads/ann'`);
  expect((await ann.refused("COMMIT_RESULT_DIVERGED", ...COMMIT)).details.taken_back).toBe(false);
  expect(state(ann)).toEqual(["1", ""]);
  await ann.commit({ "README.md": "next" });
});

test("a hook can claim and ask, and a nested commit is refused at once", async ({ repo }) => {
  const ann = await annWithAnEdit(repo);
  repo.hook(
    "pre-commit",
    `set -e; ${HEDGEROW} guard; ${HEDGEROW} session claim docs; ${HEDGEROW} checkpoint
    ${HEDGEROW} authorize --operation commit --resource src/b.ts
    ${HEDGEROW} commit -m nested --json | grep LOCK_CONTENTION`,
  );
  await ann.run(...COMMIT);
  expect(state(ann)).toEqual(["1", ""]);
});

test("a process that a hook leaves behind holds up neither this commit nor the next", async ({ repo }) => {
  const ann = await annWithAnEdit(repo);
  repo.hook("post-commit", "sleep 600 &");
  expect((await ann.cli(...COMMIT)).status).toBe(0);
  ann.write({ "src/b.ts": "again" });
  expect((await ann.cli(...COMMIT)).status).toBe(0);
});

test.for([
  [
    "pre-commit",
    { code: "COMMIT_FAILED", details: { reconciliation: { outcome: "proven-absent", retry_safe: true } } },
    "0",
  ],
  ["post-commit", { ok: true, resources: ["src/b.ts"], reconciliation: { outcome: "proven-committed" } }, "1"],
])("when Git dies in %s, the branch says what happened", async ([hook, expected, commits], { repo }) => {
  const ann = await annWithAnEdit(repo);
  repo.hook(hook, "kill -9 $PPID");
  expect((await ann.cli(...COMMIT)).json).toMatchObject(expected);
  expect(state(ann)[0]).toBe(commits);
});

test("someone else's commit is never taken for this one", async ({ repo }) => {
  const ann = await annWithAnEdit(repo);
  repo.hook("pre-commit", "unset GIT_REFLOG_ACTION; git commit -qnm stranger");
  const { details } = await ann.refused("COMMIT_FAILED", ...COMMIT);
  expect(details.reconciliation).toEqual({ outcome: "unresolved", retry_safe: false });
  expect(ann.git("log", "--format=%s", "main..ann")).toBe("stranger");
});

test("an interrupt ends the hook and commits nothing", async ({ repo }) => {
  const ann = await annWithAnEdit(repo);
  repo.hook("pre-commit", `touch '${repo.top.path("started")}'; sleep 600`);
  const refusal = ann.refused("CANCELLED", ...COMMIT);
  await until(() => repo.top.exists("started"));
  repo.interrupt.abort();
  expect((await refusal).details.reconciliation.retry_safe).toBe(true);
  expect(state(ann)).toEqual(["0", " M src/b.ts"]);
});

test.skipIf(!hasProgram("ssh-keygen"))("the user's signing applies (needs ssh-keygen)", async ({ repo }) => {
  const ann = await annWithAnEdit(repo);
  const key = repo.top.path("key");
  const settings = {
    "commit.gpgSign": "true",
    "gpg.format": "ssh",
    "user.signingKey": key,
    "log.showSignature": "true",
  };
  for (const setting of Object.entries(settings)) repo.git("config", ...setting);
  await ann.refused("COMMIT_FAILED", ...COMMIT);
  execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-C", "test", "-f", key], { env: repo.env });
  expect((await ann.run(...COMMIT)).resources).toEqual(["src/b.ts"]);
  expect(ann.git("cat-file", "commit", "HEAD")).toContain("BEGIN SSH SIGNATURE");
});
