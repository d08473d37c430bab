import * as v from "valibot";
import { Strings } from "../contract/fields.ts";
import { Refusal } from "../contract/refusal.ts";
import { PRESENCE_STATES } from "../ownership/presence.ts";
import { type Session, SessionRecord } from "../ownership/session.ts";
import type { ObservedState } from "../sessions/inspect.ts";
import { Integration } from "../sessions/proof.ts";

// What the close decision rests on, as plain JSON that a caller can store, send or write by hand.

const Maybe = v.nullable(v.string());

const Facts = v.object({
  presence: v.picklist(PRESENCE_STATES),
  folder: v.pipe(Maybe, v.description("Where the session's files are now")),
  tip: v.pipe(Maybe, v.description("The branch's commit, unless the branch is gone")),
  integration: v.nullable(Integration),
  worktree: v.nullable(
    v.union([
      v.object({
        head: Maybe,
        branch: Maybe,
        changed: Strings,
        nested: v.array(v.object({ path: v.string(), holds: v.string() })),
      }),
      v.object({ unreadable: v.string(), details: v.record(v.string(), v.unknown()) }),
    ]),
  ),
  operation: v.nullable(v.picklist(["rebase", "am", "merge", "cherry-pick", "revert", "bisect"])),
  locked: v.boolean(),
  remote: v.pipe(Maybe, v.description("Where an unproven branch may have been merged")),
  stashes: Strings,
  processes: v.array(v.object({ pid: v.number(), parent: v.number(), group: v.number(), command: v.string() })),
});
type Facts = v.InferOutput<typeof Facts>;

export const SessionObservation = v.pipe(
  v.object({
    session: SessionRecord,
    in_trash: v.boolean(),
    facts: v.pipe(v.nullable(Facts), v.description("Null unless the session is active")),
  }),
  // A fact that is missing must not read as one that is fine.
  v.check(
    ({ session, facts }) => (session.state === "active") === (facts !== null),
    "needs facts when, and only when, the session is active",
  ),
  v.check(
    ({ facts }) => !facts || (facts.presence === "healthy") === (facts.worktree !== null),
    "needs a worktree when, and only when, its presence is healthy",
  ),
  v.check(({ facts }) => !facts?.tip || facts.integration !== null, "needs an integration for its tip"),
);
type SessionObservation = v.InferOutput<typeof SessionObservation>;

export function toObservation({ session, seen, inTrash }: ObservedState): SessionObservation {
  const facts: Facts | undefined = seen && {
    presence: seen.presence.state,
    folder: seen.presence.folder ?? null,
    tip: seen.tip ?? null,
    integration: seen.integration ?? null,
    worktree:
      seen.worktree instanceof Refusal
        ? { unreadable: seen.worktree.message, details: seen.worktree.details }
        : seen.worktree
          ? { ...seen.worktree, head: seen.worktree.head ?? null, branch: seen.worktree.branch ?? null }
          : null,
    operation: seen.operation ?? null,
    locked: seen.locked,
    remote: seen.remote ?? null,
    stashes: seen.stashes,
    processes: seen.processes,
  };
  return v.parse(SessionObservation, { session, in_trash: inTrash, facts: facts ?? null });
}

export function fromObservation({ session: record, in_trash, facts }: SessionObservation): ObservedState {
  // The decision reads only a session's public fields.
  const session = record as Session;
  if (!facts) return { session, seen: undefined, inTrash: in_trash };
  const { worktree } = facts;
  const seen: ObservedState["seen"] = {
    ...facts,
    session,
    presence: { state: facts.presence, folder: facts.folder ?? undefined, adminDir: undefined },
    tip: facts.tip ?? undefined,
    integration: facts.integration ?? undefined,
    worktree:
      worktree === null
        ? undefined
        : "unreadable" in worktree
          ? new Refusal("GIT_COMMAND_FAILED", worktree.unreadable, { details: worktree.details })
          : { ...worktree, head: worktree.head ?? undefined, branch: worktree.branch ?? undefined, ignored: [] },
    operation: facts.operation ?? undefined,
    remote: facts.remote ?? undefined,
    disposable: [],
  };
  return { session, seen, inTrash: in_trash };
}
