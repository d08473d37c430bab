import { expect } from "vitest";
import { heldBy } from "../support/claim-sets.ts";
import { follow } from "../support/next-actions.ts";
import { test } from "../support/world.ts";

const ask = (operation, ...paths) => [
  "authorize",
  "--operation",
  operation,
  ...paths.map((path) => `--resource=${path}`),
];

test("each operation needs its mode, and the answer names the claims that grant it", async ({ repo }) => {
  const ann = await repo.session("ann");
  const { added } = await ann.run("session", "claim", "src", "**/*.ts", "--mode", "write");
  for (const operation of ["source-write", "stage"]) {
    const answer = await ann.at("src").run(...ask(operation, "a.ts"));
    expect(answer).toMatchObject({ allowed: true, code: "ALLOWED", operation, required_access: "write" });
    expect(answer.resources.map(({ resource, claim_ids }) => [resource, claim_ids.sort()])).toEqual([
      ["src/a.ts", added.map(({ claim_id }) => claim_id).sort()],
    ]);
  }
  for (const operation of ["commit", "branch-mutation", "push", "cleanup"]) {
    const { details } = await ann.refused("INSUFFICIENT_CLAIM_MODE", ...ask(operation, "src/a.ts"));
    expect(details).toMatchObject({ allowed: false, required_access: "exclusive-write", held_modes: ["write"] });
  }
  expect((await ann.run("guard", "--operation", "stage", "--resource", "src/a.ts")).required_access).toBe("write");
  expect((await ann.refused("INVALID_OPERATION", ...ask("comit", "a"))).message).toContain("Did you mean commit?");
  await ann.refused("MISSING_ARGUMENT", ...ask("commit"));
});

test("a conflict comes before a weak mode, and that before a missing claim", async ({ repo }) => {
  const [ann, bob] = await repo.sessions("ann", "bob");
  await ann.claim("weak.ts", "read");
  await bob.claim("taken.ts", "write");
  await ann.refused("RESOURCE_CLAIM_CONFLICT", ...ask("stage", "missing.ts", "weak.ts", "taken.ts"));
  const request = ask("stage", "missing.ts", "weak.ts");
  await follow(ann, await ann.refused("INSUFFICIENT_CLAIM_MODE", ...request), "transition-exact-resource");
  await follow(ann, await ann.refused("MISSING_RESOURCE_CLAIM", ...request), "claim-resource");
  await ann.run(...request);
});

test("the way past a wide, weak claim is a claim on the one path", async ({ repo }) => {
  const [ann, bob] = await repo.sessions("ann", "bob");
  await ann.claim("src", "read");
  await bob.claim("src/b.ts", "write");
  await follow(ann, await ann.refused("INSUFFICIENT_CLAIM_MODE", ...ask("commit", "src/a.ts")), "claim-resource");
  await ann.run(...ask("commit", "src/a.ts"));
});

test("the suggested claim works from a subfolder, and for names like flags", async ({ repo }) => {
  const src = (await repo.session("ann")).at("src");
  const request = ask("stage", "--json", "-h", "../README.md", "a b.ts");
  await follow(src, await src.refused("MISSING_RESOURCE_CLAIM", ...request), "claim-resource");
  await src.run(...request);
});

test("a path is literal, and asking changes nothing", async ({ repo }) => {
  const [ann, bob] = await repo.sessions("ann", "bob");
  await ann.claim("src/a.ts");
  await bob.claim("src/b.ts");
  const log = await repo.run("log");
  await ann.refused("MISSING_RESOURCE_CLAIM", ...ask("stage", "src/*.ts"));
  await ann.refused("CLAIM_PATH_TRAVERSAL", ...ask("stage", bob.path("src/a.ts")));
  await ann.run(...ask("stage", ann.path("src/a.ts")));
  expect([await repo.run("log"), await heldBy(ann)]).toEqual([log, ["src/a.ts file exclusive-write"]]);
});

test("claiming and authorizing cost one git call at most", async ({ repo }) => {
  const ann = await repo.session("ann");
  repo.wrapGit(`echo "$*" >> '${repo.top.path("calls")}'`);
  for (const argv of [["session", "claim", "src"], ask("commit", "src/a.ts"), ["guard"]]) {
    repo.top.write({ calls: "" });
    await ann.run(...argv);
    expect(repo.top.read("calls").split("\n").filter(Boolean).length).toBeLessThanOrEqual(1);
  }
});
