import { expect } from "vitest";
import { atEveryStep, DEATHS, expectNothingToRepair } from "../support/deaths.ts";
import { test } from "../support/world.ts";

test.for(DEATHS)("a commit that dies %s is made exactly once", async (death, { repo }) => {
  const ann = await repo.session("ann");
  await ann.claim("src");
  ann.write({ "README.md": "staged for later" });
  ann.git("add", "README.md");
  const commit = ["commit", "-m", "change", "--all-claimed", "--partial"];
  const kills = await atEveryStep(repo, death, async ({ step, kill, wake }) => {
    ann.write({ "src/a.ts": `${step}`, [`src/${step}.ts`]: "new" });
    await kill(ann, commit);
    const { head } = await ann.run("checkpoint");
    await wake();
    expect(ann.git("rev-parse", "HEAD"), "the branch moved after it was observed").toBe(head);
    await ann.run(...commit).catch(({ code }) => expect(code).toBe("COMMIT_EMPTY_DIFF"));
    expect([ann.git("rev-list", "--count", "main..ann"), ann.git("show", "HEAD:src/a.ts")]).toEqual([
      `${step}`,
      `${step}`,
    ]);
    expect(ann.git("status", "--porcelain")).toBe("M  README.md");
  });
  expect(kills).toBeGreaterThan(4);
  await expectNothingToRepair(repo);
});

test.for([
  ["pre-commit", ""],
  ["reference-transaction", "prepared"],
  ["reference-transaction", "committed"],
  ["post-commit", ""],
])("a commit that dies in the hook %s %s keeps no unauthorized path", async ([hook, phase], { repo }) => {
  const [ann, bob] = await repo.sessions("ann", "bob");
  await bob.claim("README.md");
  const slip = hook === "pre-commit" ? "echo x > README.md; git add README.md" : "";
  repo.hook("pre-commit", '[ -z "$DOOMED" ] || { echo x > README.md; git add README.md; }');
  repo.hook(hook, `if [ -n "$DOOMED" ] && [ "$1" = '${phase}' ]; then\n${slip}\nkill -9 0; fi`);
  ann.write({ "src/b.ts": "mine" });
  expect((await ann.start(["commit", "--all", "-m", "x"], { env: { DOOMED: "yes" } })).signal).toBe("SIGKILL");

  await bob.run("checkpoint");
  expect([ann.git("rev-list", "main..ann"), ann.read("README.md")]).toEqual(["", "x\n"]);
  await expectNothingToRepair(repo);
  expect((await ann.run("commit", "--all-claimed", "--partial", "-m", "x")).resources).toEqual(["src/b.ts"]);
});
