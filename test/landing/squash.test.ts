import { expect } from "vitest";
import { gatedVerify, killBefore, sessionWith } from "../support/landing.ts";
import { test } from "../support/world.ts";

/** Rewrites one file of the squash and takes back another. */
function goOn(ann) {
  ann.git("rm", "-q", "mistake");
  ann.gitCommit({ "src/b.ts": "two\n" }, "second");
}

const FIRST = { "src/b.ts": "one\n", mistake: "x\n" };

test("commits made while a squash is checked neither conflict with it nor are undone by it", async ({ repo }) => {
  const verify = gatedVerify(repo);
  const ann = await sessionWith(repo, "ann", FIRST);
  const landing = ann.run("land", "--squash", "--keep");
  await verify.started();
  goOn(ann);
  verify.open();
  expect((await landing).warnings).toEqual([]);
  await ann.run("land", "--squash");
  expect([repo.read("src/b.ts"), repo.exists("mistake")]).toEqual(["two\n", false]);
});

for (const step of [["land", "--squash"], ["land"], ["session", "sync"], ["session", "sync", "--rebase"]]) {
  test(`${step.join(" ")} builds on a squash that a killed land never reported`, async ({ repo }) => {
    const ann = await sessionWith(repo, "ann", FIRST);
    expect(await killBefore(repo, "*update-ref*", ["land", "ann", "--squash"])).toBe(true);
    goOn(ann);
    await ann.run(...step);
    await repo.run("land", "ann");
    expect([repo.read("src/b.ts"), repo.exists("mistake")]).toEqual(["two\n", false]);
    if (step.length !== 1 && step.at(-1) !== "sync")
      expect(repo.git("log", "--format=%B|")).toBe("second\n|\nwork of ann\n|\nstart\n|");
  });
}
