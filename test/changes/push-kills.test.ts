import { expect } from "vitest";
import { atEveryStep, DEATHS, expectNothingToRepair } from "../support/deaths.ts";
import { test } from "../support/world.ts";

// Dying before one call leaves what dying after the last one does, which the commit's story shows more cheaply.
test.for(DEATHS.slice(1))("a push that dies %s is finished by the next", async (death, { repo }) => {
  const origin = repo.addOrigin();
  const ann = await repo.session("ann");
  const push = ["push", "-u", "--force"];
  const kills = await atEveryStep(repo, death, async ({ step, kill, wake }) => {
    // A new remote branch with unknown history, so that there is a fetch and an upstream to write.
    const branch = ["--branch", `review-${step}`];
    origin.git("branch", branch[1], origin.git("commit-tree", "-m", `${step}`, "-p", "main", "main^{tree}"));
    const source = ann.gitCommit({ "src/b.ts": `${step}` });
    await kill(ann, [...push, ...branch]);
    expect((await ann.run(...push, ...branch)).warnings).toEqual([]);
    await wake();
    expect([origin.git("rev-parse", branch[1]), ann.git("rev-parse", "HEAD", "@{upstream}")]).toEqual([
      source,
      `${source}\n${source}`,
    ]);
  });
  expect(kills).toBeGreaterThan(5);
  await expectNothingToRepair(repo);
});
