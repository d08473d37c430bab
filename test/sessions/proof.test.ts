import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect } from "vitest";
import { proveIntegration } from "../../src/sessions/proof.ts";
import { test } from "../support/world.ts";

function edit(folder, from, to) {
  folder.replace("src/a.ts", `${from}\n`, `${to}\n`);
  return folder.gitCommit({}, `${from} to ${to}`);
}

function squash(repo, revision = "ann") {
  repo.git("merge", "-q", "--squash", revision);
  return repo.gitCommit({}, "squash");
}

const proofOf = async (session, ...flags) => (await session.verb("inspect", ...flags)).integration_proof;

test("a squash is found although the target edited the same file before and after", async ({ repo }) => {
  const ann = await repo.session("ann");
  edit(ann, "line 5", "draft");
  edit(ann, "draft", "final");
  edit(repo, "line 20", "before");
  const commit = squash(repo);
  edit(repo, "final", "rewritten");
  expect((await ann.verb("close")).integration_proof).toEqual({ by: "empty-merge", commit });
});

test("a rebase merge is found, but not a part of one", async ({ repo }) => {
  const ann = await repo.session("ann");
  const commits = [edit(ann, "line 5", "one"), edit(ann, "line 10", "two")];
  edit(repo, "line 20", "before");
  repo.git("cherry-pick", commits[0]);
  expect((await proofOf(ann)).by).toBe("unproven");
  repo.git("cherry-pick", commits[1]);
  edit(repo, "one", "rewritten");
  expect((await proofOf(ann)).by).toBe("empty-merge");
});

test("a commit that undoes part of a squashed one is not in the target", async ({ repo }) => {
  const ann = await repo.session("ann");
  ann.gitCommit({ "good.txt": "good", "leak.txt": "leak" });
  squash(repo);
  ann.git("rm", "-q", "leak.txt");
  ann.gitCommit();
  expect((await proofOf(ann)).by).toBe("unproven");
});

test("a merge driver cannot hide a change to a binary file", async ({ repo }) => {
  repo.write({ ".git/info/attributes": "*.bin merge=ours\n" });
  repo.git("config", "merge.ours.driver", "true");
  repo.gitCommit({ "a.bin": "\0base" });
  const ann = await repo.session("ann");
  ann.gitCommit({ "a.bin": "\0ann" });
  repo.gitCommit({ "a.bin": "\0main" });
  expect((await proofOf(ann)).by).toBe("unproven");
});

test("a change of mode or of white space alone is unmerged content", async ({ repo }) => {
  const [ann, bob] = await repo.sessions("ann", "bob");
  repo.gitCommit({ "run.sh": "run\n" });
  ann.write({ "run.sh": "run\n" }, 0o755);
  ann.gitCommit();
  bob.gitCommit({ "run.sh": "run\r\n" });
  expect([(await proofOf(ann)).by, (await proofOf(bob)).by]).toEqual(["unproven", "unproven"]);
});

test("a named revision must lie in the target and hold the branch", async ({ repo }) => {
  const ann = await repo.session("ann");
  edit(ann, "line 5", "one");
  const named = async (revision) => (await proofOf(ann, "--integrated-revision", revision)).by;
  expect([await named("ann"), await named("main")]).toEqual(["unproven", "unproven"]);
  expect(await named(squash(repo))).toBe("empty-merge");
  await repo.refused("INVALID_REVISION", "session", "close", "ann", "--integrated-revision", "nowhere");
});

test("only the recorded target counts", async ({ repo }) => {
  repo.git("branch", "release");
  const ann = await repo.session("ann", "--target", "release");
  ann.gitCommit({ "ann.txt": "a" });
  repo.git("merge", "-q", "ann");
  repo.git("tag", "release", "ann");
  repo.git("update-ref", "refs/remotes/origin/old/release", "ann");
  expect((await proofOf(ann)).by).toBe("unproven");
});

// The model: a tree is six slots, three in each of two files, far enough apart to merge on their own.
const START = [0, 0, 0, 0, 0, 0];
const Edit = fc.record({ slot: fc.nat(5), value: fc.nat(2) });
const apply = (state, edits) => edits.reduce((slots, { slot, value }) => slots.with(slot, value), state);

function importHistory(repo, ref, states, from) {
  const text = (slots) =>
    slots.map((value, slot) => `${slot}a\n${slot}b\nslot ${slot} is ${value}\n${slot}c\n`).join("");
  const file = (name, slots) => `M 100644 inline ${name}\ndata <<END\n${text(slots)}END\n`;
  const commits = states.map(
    (state, index) =>
      `commit ${ref}\ncommitter T <t@example.com> ${index} +0000\ndata <<END\n${ref}\nEND\n` +
      (index === 0 && from ? `from ${from}\n` : "") +
      file("one", state.slice(0, 3)) +
      file("two", state.slice(3)),
  );
  execFileSync("git", ["fast-import", "--quiet", "--force"], { cwd: repo.dir, env: repo.env, input: commits.join("") });
}

test("the proof never accepts a branch with unmerged content", async ({ repo }) => {
  repo.git("config", "merge.ours.driver", "true");
  importHistory(repo, "refs/heads/start", [START]);
  const verdicts = [];
  const history = fc.record({
    commits: fc.array(fc.array(Edit, { minLength: 1, maxLength: 2 }), { minLength: 1, maxLength: 4 }),
    landed: fc.nat(4),
    before: fc.array(Edit, { maxLength: 2 }),
    after: fc.array(Edit, { maxLength: 2 }),
    driver: fc.constantFrom("text", "ours", "union"),
  });
  await fc.assert(
    fc.asyncProperty(history, async ({ commits, landed, before, after, driver }) => {
      repo.write({ ".git/info/attributes": `* merge=${driver}\n` });
      const branch = commits.map((_, index) => apply(START, commits.slice(0, index + 1).flat()));
      const [final, taken] = [branch.at(-1), apply(START, commits.slice(0, landed).flat())];
      const earlier = apply(START, before);
      const squashed = earlier.map((value, slot) => (taken[slot] === 0 ? value : taken[slot]));
      const target = [earlier, squashed, apply(squashed, after)];
      importHistory(repo, "refs/heads/work", branch, "refs/heads/start");
      importHistory(repo, "refs/heads/trunk", target, "refs/heads/start");

      const proof = await proveIntegration(repo.context(repo.dir), "trunk", repo.git("rev-parse", "work"));
      verdicts.push(proof.by);
      const disturbed = [...before, ...after].some(({ slot }) => commits.flat().some((made) => made.slot === slot));
      if (landed >= commits.length && !disturbed) expect(proof.by).toBe("empty-merge");
      if (proof.by === "unproven") return;
      // The commit has the last value of every slot that the branch ever changed.
      const holder = target[Number(repo.git("rev-list", "--count", `start..${proof.commit}`)) - 1];
      for (const [slot, value] of holder.entries())
        if (branch.some((state) => state[slot] !== 0)) expect(value).toBe(final[slot]);
    }),
    { numRuns: 80 },
  );
  expect(new Set(verdicts)).toEqual(new Set(["empty-merge", "unproven"]));
});
