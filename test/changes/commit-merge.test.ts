import { expect } from "vitest";
import { heldBy } from "../support/claim-sets.ts";
import { test } from "../support/world.ts";

const COMMIT = ["commit", "-m", "merge"];

/** Ann is halfway through merging main, which changed a file that Bob holds. */
async function merging(repo, { conflict = false } = {}) {
  const [ann, bob] = await repo.sessions("ann", "bob");
  await bob.claim("README.md");
  ann.gitCommit({ "src/b.ts": "ann\n" });
  repo.gitCommit({ "README.md": "main\n", ...(conflict && { "src/b.ts": "main\n" }) });
  const merge = () => ann.git("merge", "--no-commit", "main");
  if (conflict) expect(merge).toThrow();
  else merge();
  return ann;
}

const parents = (ann) => ann.git("log", "-1", "--format=%P").split(" ").length;

test.for([[[]], [["--all"]], [["--all-claimed"]]])(
  "what a merge brings in needs no claim, with %j",
  async ([selector], { repo }) => {
    const ann = await merging(repo);
    expect((await ann.run(...COMMIT, ...selector)).resources).toEqual([]);
    expect([parents(ann), await heldBy(ann), ann.git("show", "HEAD:README.md")]).toEqual([2, [], "main"]);
    expect((await ann.run("checkpoint")).paths.committed).toEqual(["src/b.ts"]);
  },
);

test("a conflict has to be resolved, and the resolution needs its claim", async ({ repo }) => {
  const ann = await merging(repo, { conflict: true });
  for (const selector of [[], ["--all"]])
    expect((await ann.refused("COMMIT_FAILED", ...COMMIT, ...selector)).details.paths).toEqual(["src/b.ts"]);
  expect(await heldBy(ann)).toEqual([]);
  ann.write({ "src/b.ts": "both\n" });
  expect((await ann.run(...COMMIT, "--all")).resources).toEqual(["src/b.ts"]);
  expect(parents(ann)).toBe(2);
});

test.for(["edited\n", "hi\n"])("a merge is no cover for changing a sibling's file to %j", async (text, { repo }) => {
  const ann = await merging(repo);
  ann.write({ "README.md": text });
  ann.git("add", "README.md");
  await ann.refused("RESOURCE_CLAIM_CONFLICT", ...COMMIT);
  const { details } = await ann.refused("UNEXPECTED_CHANGED_PATHS", ...COMMIT, "--all-claimed", "--partial");
  expect(details.safe_actions).not.toContain("commit-partial");
});

test("a merge commit that is taken back leaves the merge open", async ({ repo }) => {
  const ann = await merging(repo);
  repo.hook("pre-commit", "echo x > extra; git add extra");
  await ann.refused("COMMIT_RESULT_DIVERGED", ...COMMIT);
  repo.hook("pre-commit", "true");
  expect((await ann.run(...COMMIT)).resources).toEqual([]);
  expect(parents(ann)).toBe(2);
});

test.for([
  ["Git", "$PPID"],
  ["everything", "0"],
])("killing %s just as the branch moves leaves no merge open", async ([, victim], { repo }) => {
  const ann = await merging(repo);
  repo.hook("reference-transaction", `[ "$1" != "$KILL_WHEN" ] || kill -9 ${victim}`);
  await ann.start(COMMIT, { env: { KILL_WHEN: "committed" } });
  await ann.run("checkpoint");
  expect(parents(ann)).toBe(2);
  expect(ann.git("status")).not.toContain("merg");
});

test("a kill just as a merge commit is taken back leaves the merge open", async ({ repo }) => {
  const ann = await merging(repo);
  repo.hook("pre-commit", "echo x > extra; git add extra");
  repo.wrapGit('case "$DOOMED $*" in yes*update-ref*) "$GIT" "$@"; kill -9 0;; esac');
  expect((await ann.start(COMMIT, { env: { DOOMED: "yes" } })).signal).toBe("SIGKILL");
  expect((await ann.run(...COMMIT)).resources).toEqual(["extra"]);
  expect(parents(ann)).toBe(2);
});
