import * as v from "valibot";
import { Strings, warnings } from "../contract/fields.ts";
import { withSessionLock } from "../ownership/locks.ts";
import type { Repo } from "../ownership/repo.ts";
import { requireActive } from "../ownership/select.ts";
import { type Session, SessionRecord, toRecord } from "../ownership/session.ts";
import { closeRefusal, decideClose } from "./close-decision.ts";
import { observeForClose, type ProofInput } from "./inspect.ts";
import { Integration } from "./proof.ts";
import { retire } from "./retire.ts";
import { keptFromSandbox } from "./sandbox-refs.ts";
import { slimSoon } from "./slim-soon.ts";

export const Closed = v.object({
  session: SessionRecord,
  worktree_removed: v.boolean(),
  branch_removed: v.boolean(),
  integration_proof: v.nullable(Integration),
  kept: Strings,
  kept_refs: Strings,
  idempotent: v.boolean(),
  warnings,
});
export type Closed = v.InferOutput<typeof Closed>;

function alreadyEnded(session: Session): Closed {
  return {
    session: toRecord(session),
    worktree_removed: false,
    branch_removed: false,
    integration_proof: null,
    kept: [],
    kept_refs: [],
    idempotent: true,
    warnings: [],
  };
}

/** Retires a session that holds no work of its own. Only `gc` may retire one whose worktree is gone. */
export async function closeSession(
  caller: Repo,
  selected: Session,
  input: ProofInput = {},
  operation: "close" | "gc" = "close",
): Promise<Closed> {
  if (selected.state === "closed") return alreadyEnded(selected);
  return withSessionLock(caller, selected, async (repo, session) => {
    if (session.state === "closed") return alreadyEnded(session);
    const seen = await observeForClose(repo, requireActive(session), input);
    const decision = decideClose(seen);
    const blocker = decision.blockers.find(({ code }) => !(operation === "gc" && code === "MISSING_WORKTREE"));
    if (blocker) throw closeRefusal(session, blocker, decision);

    const kept_refs = await keptFromSandbox(repo, session);
    const { released_claims, ...retired } = await retire(repo, seen, operation);
    await slimSoon(repo, retired.session);
    return {
      ...retired,
      kept_refs,
      session: toRecord(retired.session),
      integration_proof: seen.integration ?? null,
      idempotent: false,
    };
  });
}
