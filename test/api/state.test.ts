import { createHash } from "node:crypto";
import fs from "node:fs";
import { expect } from "vitest";
import { generateStateManifest, serializeStateManifest } from "../../src/api/manifest.ts";
import { availableCommands, classifyState, getSessionStateSnapshot, transitionDecision } from "../../src/api/state.ts";
import { diverge, occupy, stopAt } from "../support/session-states.ts";
import { test } from "../support/world.ts";

const snapshotOf = (repo, session) => getSessionStateSnapshot({ session }, { cwd: repo.dir, env: repo.env });

test.for([
  ["fresh", "close-ready", () => {}],
  ["dirty", "blocked-recoverable", (ann) => ann.write({ "new.ts": "" })],
  ["unmerged", "blocked-recoverable", (ann) => ann.gitCommit({ "new.ts": "" })],
  ["merging", "blocked-recoverable", (ann) => diverge(ann.world, ann) && stopAt(ann, "merge", "main")],
  ["in use", "active", (ann) => occupy(ann)],
  ["detached", "stale-inconsistent", (ann) => ann.git("switch", "-q", "--detach")],
  ["missing", "stale-inconsistent", (ann) => fs.rmSync(ann.dir, { recursive: true })],
  ["unreadable", "stale-inconsistent", (ann) => ann.world.wrapGit('case " $* " in *" status "*) exit 128;; esac')],
  ["closed", "closed", (ann) => ann.verb("close")],
  ["discarded", "discarded", (ann) => ann.verb("discard")],
])("a session that is %s is classified as inspect and close decide", async ([, lifecycle, arrange], { repo }) => {
  const ann = await repo.session("ann");
  await arrange(ann);
  const { observation, available_commands, session, ...state } = await snapshotOf(repo, ann.id);
  expect(state.lifecycle).toBe(lifecycle);
  expect(classifyState(JSON.parse(JSON.stringify(observation)))).toEqual(state);
  expect(await ann.verb("inspect")).toMatchObject({ session, ...state });

  const closed = await ann.verb("close").catch((refusal) => refusal);
  expect(closed.details?.blockers ?? []).toEqual(state.blockers);
  expect(transitionDecision(lifecycle, "session close")).toMatchObject({
    allowed: closed.ok,
    idempotent: closed.idempotent ?? false,
  });
  if (closed.ok && !closed.idempotent) return;
  const restored = await ann.verb("restore");
  expect(available_commands.includes("session restore")).toBe(!restored.idempotent);
});

test("an incomplete observation is refused, and never read as healthy", async ({ repo }) => {
  const { observation } = await snapshotOf(repo, (await repo.session("ann")).id);
  const withFacts = (facts) => () =>
    classifyState({ ...observation, facts: facts && { ...observation.facts, ...facts } });
  expect(withFacts({ stashes: undefined })).toThrow("observation.facts.stashes is missing");
  expect(withFacts({ worktree: null })).toThrow("needs a worktree");
  expect(withFacts({ integration: null })).toThrow("needs an integration");
  expect(withFacts(null)).toThrow("needs facts");
  expect(() => availableCommands("constructor")).toThrow("The lifecycle must be");
  expect(() => transitionDecision("active", "close")).toThrow('"session close"');
});

test("the manifest's bytes depend only on the lifecycle tables", () => {
  const { contract_id, ...rest } = generateStateManifest();
  const text = serializeStateManifest();
  expect(serializeStateManifest({ ...rest, contract_id })).toBe(text);
  expect(JSON.parse(text)).toEqual(generateStateManifest());
  // Callers compare these bytes across releases, so a change here has to be meant.
  expect(createHash("sha256").update(text).digest("hex").slice(0, 16)).toMatchInlineSnapshot(`"b4b1033b9d1553ff"`);
});
