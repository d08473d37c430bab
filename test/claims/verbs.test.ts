import fs from "node:fs";
import { expect } from "vitest";
import { brief, heldBy } from "../support/claim-sets.ts";
import { follow } from "../support/next-actions.ts";
import { test } from "../support/world.ts";

test("the matrix holds between sessions, and not within one", async ({ repo }) => {
  const [ann, bob] = await repo.sessions("ann", "bob");
  const modes = ["read", "write", "exclusive-write"];
  const allowed = [];
  for (const held of modes) {
    for (const asked of modes) {
      await ann.claim(`${held}/${asked}/`, held);
      await ann.claim(`${held}/${asked}/own.ts`);
      await bob.claim(`${held}/${asked}/a.ts`, asked).then(
        () => allowed.push(`${held} ${asked}`),
        ({ code }) => expect(code).toBe("RESOURCE_CLAIM_CONFLICT"),
      );
    }
  }
  expect(allowed).toEqual(["read read", "read write", "write read"]);
});

test("the second claimant learns who holds the file, and gets none of what it asked for", async ({ repo }) => {
  const [ann, bob] = [await repo.session("ann", "--label", "login"), await repo.session("bob")];
  const { added } = await ann.claim("src", "write");
  const refusal = await bob.refused("RESOURCE_CLAIM_CONFLICT", "session", "claim", "README.md", "src/a.ts");
  expect(refusal.details).toMatchObject({
    owner_claim_id: added[0].claim_id,
    owner_resource: "src",
    owner_mode: "write",
    owner_session_id: ann.id,
    owner_branch: "ann",
    owner_worktree: ann.dir,
    owner_label: "login",
  });
  expect(await heldBy(bob)).toEqual([]);
  expect(brief((await follow(bob, refusal, "list-owner-claims")).claims)).toEqual(["src tree write"]);
});

test("a claim repeats harmlessly, and another mode comes with a ready transition", async ({ repo }) => {
  const ann = await repo.session("ann");
  const first = await ann.run("session", "claim", "src/a.ts", "README.md", "--mode", "read");
  expect(first).toMatchObject({ idempotent: false, previous_claim_set_generation: 0, claim_set_generation: 1 });
  expect(await ann.claim("./src/a.ts", "read")).toMatchObject({ idempotent: true, added: [], claims: first.claims });

  const refusal = await ann.refused("CONTRADICTORY_CLAIM", "session", "claim", "src/a.ts");
  repo.clockSkewMs = 1000;
  const [changed] = (await follow(ann, refusal, "transition-exact-resource")).changed;
  const { claim_id, created_at } = first.added[0];
  expect(changed).toMatchObject({ claim_id, created_at, mode: "exclusive-write" });
  expect(changed.updated_at > created_at).toBe(true);
});

test("every verb answers to its alias", async ({ repo }) => {
  const ann = await repo.session("ann");
  await ann.run("resource", "claim", "--resource", "src", "--mode", "read", "--resource", "a.md", "--mode", "write");
  await ann.run("resource", "transition", "--resource", "src", "--mode", "write", "--if-generation", "1");
  const mutation = ["--upsert-resource", "b.md", "--mode", "read", "--release-resource", "a.md", "--force"];
  const mutated = await ann.run("resource", "mutate", ...mutation);
  expect([brief(mutated.added), brief(mutated.released)]).toEqual([["b.md file read"], ["a.md file write"]]);
  const updated = await ann.run("resource", "update", "--resource", "src", "--mode", "read", "--if-generation", "3");
  expect([brief(updated.changed), brief(updated.released)]).toEqual([["src tree read"], ["b.md file read"]]);
  expect(brief((await ann.run("resource", "list")).claims)).toEqual(["src tree read"]);
  expect(await ann.run("resource", "release", "--all", "--force")).toMatchObject({
    claims: [],
    claim_set_generation: 5,
  });
});

test("all but claim need exactly one of --if-generation and --force", async ({ repo }) => {
  const ann = await repo.session("ann");
  await ann.claim("src");
  for (const argv of [
    ["transition", "--resource", "src", "--mode", "read"],
    ["mutate", "--release-resource", "src"],
    ["update", "--resource", "docs", "--mode", "read"],
    ["release", "--all"],
  ]) {
    await ann.refused("MISSING_ARGUMENT", "session", ...argv);
    await ann.refused("INVALID_ARGUMENT", "session", ...argv, "--force", "--if-generation", "1");
    const stale = await ann.refused("STALE_CLAIM_SET", "session", ...argv, "--if-generation", "0");
    expect(await follow(ann, stale, "list-claims")).toMatchObject({ claim_set_generation: 1, total: 1 });
  }
});

test("a muddled command line is a usage error", async ({ repo }) => {
  const ann = await repo.session("ann");
  for (const [code, line] of [
    ["MISSING_ARGUMENT", "claim"],
    ["MISSING_ARGUMENT", "claim --resource a --resource b --mode read"],
    ["INVALID_ARGUMENT", "claim --resource a --mode read --mode write"],
    ["INVALID_ARGUMENT", "claim a --mode writ"],
    ["MISSING_ARGUMENT", "mutate --force"],
    ["MISSING_ARGUMENT", "update --force"],
    ["MISSING_ARGUMENT", "release --force"],
    ["INVALID_ARGUMENT", "release --all --resource a --force"],
    ["INVALID_ARGUMENT", "release --all --if-generation one"],
  ])
    await ann.refused(code, "session", ...line.split(" "));
});

test("a release by id repeats harmlessly, and cannot touch another session's claim", async ({ repo }) => {
  const [ann, bob] = await repo.sessions("ann", "bob");
  const [{ claim_id }] = (await ann.claim("src")).added;
  const release = ["session", "release", "--claim-id", claim_id, "--force"];
  await bob.refused("CLAIM_NOT_FOUND", ...release);
  await bob.refused("CLAIM_NOT_FOUND", "session", "transition", "--claim-id", claim_id, "--mode", "read", "--force");
  expect((await ann.run(...release)).released).toHaveLength(1);
  expect((await ann.run(...release)).idempotent).toBe(true);
});

test("a release takes only the pattern that it names", async ({ repo }) => {
  const ann = await repo.session("ann");
  await ann.run("session", "claim", "src/*", "src/*/");
  await ann.run("session", "release", "src/*/", "--force");
  const part = await ann.run("session", "release", "src/a.ts", "--force");
  expect(part.warnings).toEqual([expect.stringContaining("No claim has that name")]);
  expect(await heldBy(ann)).toEqual(["src/* pattern exclusive-write"]);
});

test("a release reports the unlanded paths that it leaves unprotected", async ({ repo }) => {
  const ann = await repo.session("ann");
  await ann.run("session", "claim", "src", "src/kept.ts");
  ann.gitCommit({ "src/landed.ts": "x" });
  repo.git("merge", "-q", "ann");
  ann.gitCommit({ "src/b.ts": "committed" });
  ann.write({ "src/new.ts": "x", "src/kept.ts": "x", "never-claimed.ts": "x" });
  const released = await ann.run("session", "release", "src", "--force");
  expect(released.unlanded_paths).toEqual(["src/b.ts", "src/new.ts"]);
  expect(released.warnings).toEqual([expect.stringContaining("src/b.ts")]);
});

test("a release still succeeds when Git cannot say what it exposes", async ({ repo }) => {
  const ann = await repo.session("ann");
  await ann.claim("src");
  fs.writeFileSync(ann.git("rev-parse", "--git-path", "index"), "torn");
  expect(await ann.run("session", "release", "--all", "--force")).toMatchObject({
    claims: [],
    warnings: [expect.stringContaining("Could not tell")],
  });
});

test("claims are listed by session, by page and by holder", async ({ repo }) => {
  const [ann, bob] = await repo.sessions("ann", "bob");
  await ann.run("session", "claim", "src", "README.md", "--mode", "read");
  await repo.run("session", "claim", "**/*.ts", "--mode", "write", "--session", "bob");
  expect((await bob.run("session", "claims")).total).toBe(3);
  expect(await repo.run("session", "claims", "ann", "--limit", "1")).toMatchObject({ total: 2, truncated: true });
  const holders = await repo.at("src").run("session", "claims", "--resource", "a.ts");
  expect(holders.claims.map(({ branch, resource }) => `${branch} ${resource}`).sort()).toEqual([
    "ann src",
    "bob **/*.ts",
  ]);
});

test("claims end with their session", async ({ repo }) => {
  const [ann, bob] = await repo.sessions("ann", "bob");
  await ann.claim("src");
  await ann.verb("close");
  await bob.claim("src");
  await repo.refused("SESSION_NOT_ACTIVE", "session", "claim", "docs", "--session", ann.id);
});
