import { expect } from "vitest";
import { heldBy } from "../support/claim-sets.ts";
import { AT_WRITE, atEveryStep } from "../support/deaths.ts";
import { test } from "../support/world.ts";

test("64 rival claims have one winner, and 64 disjoint commits all succeed", async ({ repo }) => {
  const sessions = await repo.sessions(...Array.from({ length: 64 }, (_, index) => `agent-${index}`));
  const rivals = ["src/a.ts", "src", "src/*.ts", "**/a.*"];
  const claims = await Promise.all(
    sessions.map((session, index) => session.cli("session", "claim", rivals[index % 4])),
  );
  const winners = claims.filter(({ status }) => status === 0).map(({ json }) => json.session_id);
  expect(winners).toHaveLength(1);
  expect(claims.flatMap(({ json }) => json.details?.owner_session_id ?? [])).toEqual(Array(63).fill(winners[0]));

  for (const session of sessions) session.write({ [`${session.branch}.txt`]: "mine" });
  const commits = await Promise.all(sessions.map((session) => session.cli("commit", "--all", "-m", "mine")));
  expect(commits.map(({ json }) => json.resources ?? json)).toEqual(sessions.map(({ branch }) => [`${branch}.txt`]));
  const tips = repo.git("rev-parse", ...sessions.map(({ branch }) => branch));
  expect(tips.split("\n")).toEqual(commits.map(({ json }) => json.commit_sha));
});

test("of several changes to one generation, one goes through", async ({ repo }) => {
  const ann = await repo.session("ann");
  const update = (name) => ann.cli("session", "update", "--resource", name, "--mode", "read", "--if-generation", "0");
  const codes = (await Promise.all([..."abcd"].map(update))).map(({ json }) => json.code ?? "ok");
  expect(codes.sort()).toEqual([...Array(3).fill("STALE_CLAIM_SET"), "ok"]);
});

// A claim makes no git call, so its steps are its statements.
test("a claim that is killed at any step is taken whole or not at all", async ({ repo }) => {
  const ann = await repo.session("ann");
  const counts = new Set();
  await atEveryStep(repo, AT_WRITE, async ({ kill }) => {
    const claim = ["session", "claim", "a.ts", "b.ts"];
    const before = (await ann.run("session", "release", "--all", "--force")).claim_set_generation;
    await kill(ann, claim, { DIE_AT_EVERY_STATEMENT: "yes" });
    counts.add((await heldBy(ann)).length);
    expect(await ann.run(...claim)).toMatchObject({ total: 2, claim_set_generation: before + 1 });
  });
  expect([...counts]).toEqual([0, 2]);
  await repo.run("doctor");
});
