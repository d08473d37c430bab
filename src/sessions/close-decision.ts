import type { Code } from "../contract/codes.ts";
import { excerpt } from "../contract/limits.ts";
import { type NextAction, REPAIR, Refusal, RUN_DOCTOR } from "../contract/refusal.ts";
import { shortSha, some } from "../contract/wording.ts";
import { HEAD_CODES, headRefusal, operationRefusal } from "../ownership/guard.ts";
import { PRESENCE_CODES, PRESENCE_STATES, presenceRefusal } from "../ownership/presence.ts";
import { inspectAction, previewAction } from "../ownership/select.ts";
import { type Session, sessionDetails } from "../ownership/session.ts";
import type { Lifecycle } from "./lifecycle.ts";
import type { Observation } from "./observe.ts";

const WORK_AT_STAKE = ["NESTED_REPOSITORY", "DIRTY_WORKTREE", "RECOVERABLE_COMMITS", "RECOVERABLE_STASHES"] as const;
export const BLOCKER_CODES = [
  ...PRESENCE_CODES,
  ...HEAD_CODES,
  ...WORK_AT_STAKE,
  "WORKTREE_IN_USE",
  "WORKTREE_LOCKED",
] as const;

export const PHYSICAL_STATES = [
  ...PRESENCE_STATES,
  "unreadable",
  "operation-in-progress",
  "branch-missing",
  "detached-head",
  "branch-mismatch",
  "in-transition",
  "retired",
] as const;
export const READINESS = ["ready", "blocked", "external_evidence_required", "ambiguous"] as const;

export interface CloseDecision {
  physical_state: (typeof PHYSICAL_STATES)[number];
  lifecycle: Lifecycle;
  close_readiness: (typeof READINESS)[number];
  blockers: Refusal[];
  next: NextAction[];
}

/** The one decision behind inspect, close and gc. */
export function decideClose(seen: Observation): CloseDecision {
  const [physical_state, fault] = physicalStateOf(seen);
  const blockers = [fault, ...workBlockers(seen), ...useBlockers(seen)].filter((blocker) => blocker !== undefined);
  const codes = blockers.map(({ code }) => code);
  const actions = [...new Map(blockers.flatMap(({ next }) => next).map((action) => [action.id, action])).values()];

  if (fault && physical_state !== "operation-in-progress") {
    return {
      physical_state,
      lifecycle: "stale-inconsistent",
      close_readiness: "ambiguous",
      blockers,
      next: [...fault.next, previewAction(seen.session)],
    };
  }
  if (blockers.length === 0) {
    const close = { id: "close-session", why: "Close it", argv: ["session", "close", seen.session.session_id] };
    return { physical_state, lifecycle: "close-ready", close_readiness: "ready", blockers, next: [close] };
  }
  const atStake = codes.some((code) => (WORK_AT_STAKE as readonly Code[]).includes(code));
  return {
    physical_state,
    lifecycle: atStake ? "blocked-recoverable" : "active",
    close_readiness: codes.join() === "RECOVERABLE_COMMITS" ? "external_evidence_required" : "blocked",
    blockers,
    next: atStake ? [...actions, discardAction(seen.session)] : actions,
  };
}

function discardAction({ session_id }: Session): NextAction {
  return {
    id: "discard-session",
    why: "Abandon the work; it can be restored from the trash",
    argv: ["session", "discard", session_id],
    destructive: true,
  };
}

function physicalStateOf({
  session,
  presence,
  worktree,
  operation,
  tip,
}: Observation): [CloseDecision["physical_state"], Refusal?] {
  if (worktree === undefined) return [presence.state, presenceRefusal(session, presence)];
  if (worktree instanceof Refusal) {
    return [
      "unreadable",
      new Refusal("GIT_STATE_AMBIGUOUS", `Git cannot read the worktree of ${session.branch}: ${worktree.message}`, {
        details: worktree.details,
        next: [RUN_DOCTOR],
      }),
    ];
  }
  if (operation) return ["operation-in-progress", operationRefusal(session, operation)];
  if (!tip)
    return [
      "branch-missing",
      new Refusal("BRANCH_MISMATCH", `The branch ${session.branch} was deleted or renamed`, {
        details: sessionDetails(session),
        next: [REPAIR],
      }),
    ];
  if (worktree.branch !== session.branch)
    return [worktree.branch ? "branch-mismatch" : "detached-head", headRefusal(session, worktree)];
  if (worktree.head === tip) return ["healthy"];
  return [
    "unreadable",
    new Refusal("GIT_STATE_AMBIGUOUS", `The branch ${session.branch} moved while it was being read`, {
      next: [inspectAction(session)],
    }),
  ];
}

function* workBlockers({ session, worktree, tip, integration, remote, stashes }: Observation): Generator<Refusal> {
  const { session_id, branch, target } = session;
  const { nested = [], changed = [] } = worktree instanceof Refusal ? {} : (worktree ?? {});
  const checkpoint = { id: "checkpoint", why: "See what has changed", argv: ["checkpoint", "--session", session_id] };
  const keep = { id: "keep-session", why: "Keep the session and go on working", argv: ["session", "show", session_id] };
  if (nested.length > 0) {
    yield new Refusal("NESTED_REPOSITORY", some(nested.map(({ path, holds }) => `${path} holds ${holds}`)), {
      details: excerpt(
        "paths",
        nested.map(({ path }) => path),
      ),
      next: [keep],
    });
  }
  if (changed.length > 0)
    yield new Refusal("DIRTY_WORKTREE", `${branch} has uncommitted changes: ${some(changed)}`, {
      details: excerpt("paths", changed),
      next: [checkpoint],
    });
  if (tip && integration?.by === "unproven") {
    const close = ["session", "close", session_id];
    const fetch = (remote === undefined ? [] : [remote]).map((name) => ({
      id: "fetch-target",
      why: "If it was merged on the remote, fetch first",
      argv: [...close, "--fetch-remote", name, "--fetch-branch", target],
    }));
    yield new Refusal(
      "RECOVERABLE_COMMITS",
      `${branch} (${shortSha(tip)}) has commits that are not proven to be in ${target}`,
      {
        details: { head: tip, target, compared_commits: integration.compared, integration_proof: integration },
        next: [
          { id: "land", why: `Merge it into ${target} through the queue`, argv: ["land", session_id] },
          keep,
          {
            id: "name-integrated-revision",
            why: `If it was merged, name that commit in place of ${target}`,
            argv: [...close, "--integrated-revision", target],
          },
          ...fetch,
        ],
      },
    );
  }
  if (stashes.length > 0)
    yield new Refusal("RECOVERABLE_STASHES", `${some(stashes)} was made on ${branch}. Apply or drop it`, {
      details: { stashes },
      next: [keep],
    });
}

function* useBlockers({ session, processes, locked }: Observation): Generator<Refusal> {
  const next = [{ ...inspectAction(session), why: "Look again afterwards" }];
  if (processes.length > 0) {
    const users = processes.map(({ pid, command }) => ({ pid, command: command.slice(0, 120) }));
    yield new Refusal(
      "WORKTREE_IN_USE",
      `Still working in ${session.worktree}: ${some(users.map(({ pid, command }) => `process ${pid} (${command})`))}`,
      { details: { processes: users }, next },
    );
  }
  if (locked)
    yield new Refusal("WORKTREE_LOCKED", `${session.worktree} is locked. Unlock it with \`git worktree unlock\``, {
      next,
    });
}

export function describeBlockers(
  blockers: readonly Refusal[],
): { code: Code; message: string; details: Record<string, unknown> }[] {
  return blockers.map(({ code, message, details }) => ({ code, message, details }));
}

/** The first blocker, carrying the rest of the decision. */
export function closeRefusal(session: Session, first: Refusal, { blockers, next, ...state }: CloseDecision): Refusal {
  return new Refusal(first.code, first.message, {
    details: { ...sessionDetails(session), ...first.details, ...state, blockers: describeBlockers(blockers) },
    next,
  });
}
