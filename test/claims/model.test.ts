import fc from "fast-check";
import { expect } from "vitest";
import { insertClaim, nearbyClaims } from "../../src/claims/claim-table.ts";
import { overlaps } from "../../src/claims/pattern.ts";

import { brief, resources } from "../support/claim-sets.ts";
import { test } from "../support/world.ts";

test("the index finds every overlap under every folding, and passes over unrelated claims", async ({ repo }) => {
  const { id } = await repo.session("ann");
  // "-", "." and "0" sort next to "/".
  const any = resources(["a", "A", "-", "0", "é", "e\u0301", "J\u030c", "j\u030c", "🌿"]);
  const distinct = new Map(fc.sample(any, 400).map((resource) => [JSON.stringify(resource), resource]));
  const held = [...distinct.values(), { resource: ".", kind: "tree" }, { resource: "far/away", kind: "file" }].map(
    (resource, index) => ({
      ...resource,
      claim_id: `${index}`,
      session_id: id,
      mode: "read",
      created_at: "",
      updated_at: "",
    }),
  );
  await repo.openStore().then(async (store) => {
    await store.write(async (tx) => {
      for (const claim of held) await insertClaim(tx, claim);
    });
    const nearby = nearbyClaims(store);
    await fc.assert(
      fc.asyncProperty(any, fc.constantFrom("none", "case", "unicode", "case+unicode"), async (asked, folding) => {
        const found = new Set((await nearby(asked)).map(({ claim_id }) => claim_id));
        expect(held.filter((claim) => overlaps(claim, asked, folding) && !found.has(claim.claim_id))).toEqual([]);
      }),
      { numRuns: 200 },
    );
    for (const resource of ["a/**", "**/*.md"])
      expect(brief(await nearby({ resource, kind: "pattern" }))).not.toContain("far/away file read");
  });
});

/** Each resource with its kind, and the files of a small repository that it stands for. */
const RESOURCES = {
  src: ["tree", ["a.ts", "b.ts", "c.md"]],
  "src/a.ts": ["file", ["a.ts"]],
  "src/b.ts": ["file", ["b.ts"]],
  "src/*.ts": ["pattern", ["a.ts", "b.ts"]],
  "**/*.md": ["pattern", ["c.md", "README.md"]],
  "README.md": ["file", ["README.md"]],
};

const clash = ([a, aMode], [b, bMode]) =>
  RESOURCES[a][1].some((name) => RESOURCES[b][1].includes(name)) &&
  ([aMode, bMode].includes("exclusive-write") || (aMode === "write" && bMode === "write"));

/** The session's next set of claims, or the code that refuses the step. */
function predict(own, others, { verb, pairs, dropped }) {
  const [[name, mode]] = pairs;
  const asked = new Map(pairs);
  const takesPairs = ["claim", "mutate", "update"].includes(verb);
  if (takesPairs && pairs.some(([key, value]) => asked.get(key) !== value)) return "CONTRADICTORY_CLAIM";
  if (verb === "claim" && pairs.some(([key, value]) => own.has(key) && own.get(key) !== value))
    return "CONTRADICTORY_CLAIM";
  if (verb === "mutate" && asked.has(dropped)) return "CONTRADICTORY_CLAIM";
  if (verb === "transition" && !own.has(name)) return "CLAIM_NOT_FOUND";
  const next = new Map({ update: pairs, release: own, transition: [...own, [name, mode]] }[verb] ?? [...own, ...pairs]);
  if (verb === "mutate" || verb === "release") next.delete(dropped);
  return [...next].some((mine) => others.some((theirs) => clash(mine, theirs))) ? "RESOURCE_CLAIM_CONFLICT" : next;
}

function flagsOf({ verb, pairs, dropped }) {
  const paired = (flag, list) => list.flatMap(([name, mode]) => [flag, name, "--mode", mode]);
  if (verb === "release") return ["--resource", dropped];
  if (verb === "mutate") return [...paired("--upsert-resource", pairs), "--release-resource", dropped];
  return paired("--resource", verb === "transition" ? pairs.slice(0, 1) : pairs);
}

test("random claim operations agree with a simple model", async ({ repo }) => {
  const sessions = await repo.sessions("ann", "bob", "cy");
  const name = fc.constantFrom(...Object.keys(RESOURCES));
  const step = fc.record({
    who: fc.nat(2),
    verb: fc.constantFrom("claim", "transition", "mutate", "update", "release"),
    pairs: fc.array(fc.tuple(name, fc.constantFrom("read", "write", "exclusive-write")), {
      minLength: 1,
      maxLength: 2,
    }),
    dropped: name,
    stale: fc.constantFrom(false, false, false, false, false, true),
  });
  const model = sessions.map(() => ({ claims: new Map(), generation: 0 }));
  const listed = (claims) => [...claims].map(([key, mode]) => `${key} ${RESOURCES[key][0]} ${mode}`).sort();
  const outcomes = new Set();

  for (const next of fc.sample(step, 200)) {
    const [session, own] = [sessions[next.who], model[next.who]];
    const others = model.filter((other) => other !== own).flatMap(({ claims }) => [...claims]);
    const condition = next.verb === "claim" ? [] : ["--if-generation", String(own.generation + Number(next.stale))];
    const argv = ["session", next.verb, ...flagsOf(next), ...condition];
    const expected = next.stale && next.verb !== "claim" ? "STALE_CLAIM_SET" : predict(own.claims, others, next);
    if (typeof expected === "string") {
      outcomes.add((await session.refused(expected, ...argv)).code);
    } else {
      const idempotent = String(listed(expected)) === String(listed(own.claims));
      expect(await session.run(...argv)).toMatchObject({ idempotent, previous_claim_set_generation: own.generation });
      Object.assign(own, { claims: expected, generation: own.generation + Number(!idempotent) });
      outcomes.add(idempotent);
    }
    const stored = await session.run("session", "claims", session.id);
    expect([brief(stored.claims).sort(), stored.claim_set_generation], argv.join(" ")).toEqual([
      listed(own.claims),
      own.generation,
    ]);
  }
  expect(outcomes.size).toBe(6);
});
