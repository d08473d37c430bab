import * as v from "valibot";
import { allOrNone } from "../contract/input.ts";
import { NextAction } from "../contract/refusal.ts";
import { requireBranchName } from "../git/refs.ts";
import { chooseRemote, fetchBranch } from "../git/remote.ts";
import { findRepository, readConfigFor } from "../ownership/layout.ts";
import { inWorktree, type Repo } from "../ownership/repo.ts";
import { inspectAction, restoreAction } from "../ownership/select.ts";
import { type Session, SessionRecord, toRecord } from "../ownership/session.ts";
import { type CloseDecision, decideClose, describeBlockers, PHYSICAL_STATES, READINESS } from "./close-decision.ts";
import { LIFECYCLES } from "./lifecycle.ts";
import { type Observation, observeSession } from "./observe.ts";
import { Integration } from "./proof.ts";
import { trashEntryOf } from "./trash-table.ts";

export const Inspection = v.object({
  session: SessionRecord,
  physical_state: v.picklist(PHYSICAL_STATES),
  lifecycle: v.picklist(LIFECYCLES),
  close_readiness: v.picklist(READINESS),
  head: v.nullable(v.string()),
  integration_proof: v.nullable(Integration),
  blockers: v.array(v.object({ code: v.string(), message: v.string(), details: v.record(v.string(), v.unknown()) })),
  next_actions: v.array(NextAction),
});
export type Inspection = v.InferOutput<typeof Inspection>;

export interface ProofInput {
  integrated_revision?: string;
  fetch_remote?: string;
  fetch_branch?: string;
}

/** Only an active session has a worktree and a branch to look at. */
export interface ObservedState {
  session: Session;
  seen: Observation | undefined;
  inTrash: boolean;
}

export async function inspectSession(repo: Repo, session: Session, input: ProofInput = {}): Promise<Inspection> {
  return { session: toRecord(session), ...decideState(await observeState(repo, session, input)) };
}

export async function observeState(repo: Repo, session: Session, input: ProofInput): Promise<ObservedState> {
  return {
    session,
    seen: session.state === "active" && !session.elsewhere ? await observeForClose(repo, session, input) : undefined,
    inTrash:
      session.state === "closed" && !session.elsewhere && Boolean(await trashEntryOf(repo.store, session.session_id)),
  };
}

export function decideState({ session, seen, inTrash }: ObservedState): Omit<Inspection, "session"> {
  const { blockers, next, ...state } = seen ? decideClose(seen) : decideInactive(session, inTrash);
  return {
    ...state,
    head: seen?.tip ?? null,
    integration_proof: seen?.integration ?? null,
    blockers: describeBlockers(blockers),
    next_actions: next,
  };
}

export async function observeForClose(repo: Repo, session: Session, input: ProofInput): Promise<Observation> {
  const { fetch_remote, fetch_branch } = input;
  allOrNone({ "--fetch-remote": fetch_remote, "--fetch-branch": fetch_branch });
  const config = await readConfigFor(repo, session);
  if (fetch_branch !== undefined) {
    const { repository, settings } = await findRepository(repo);
    await fetchBranch(
      inWorktree(repo, repository),
      chooseRemote(settings, fetch_remote),
      requireBranchName(fetch_branch),
    );
  }
  return observeSession(repo, session, { config, integratedRevision: input.integrated_revision });
}

function decideInactive(session: Session, inTrash: boolean): CloseDecision {
  if (session.state !== "closed")
    return {
      physical_state: session.elsewhere ? "unknown" : "in-transition",
      lifecycle: "active",
      close_readiness: "ambiguous",
      blockers: [],
      next: session.elsewhere ? [] : [inspectAction(session)],
    };
  const next = inTrash ? [restoreAction(session)] : [];
  return {
    physical_state: "retired",
    lifecycle: session.terminal_operation === "discard" ? "discarded" : "closed",
    close_readiness: "ready",
    blockers: [],
    next,
  };
}
