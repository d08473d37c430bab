import * as v from "valibot";
import { Strings } from "../contract/fields.ts";
import { LIMITS } from "../contract/limits.ts";
import { asRefusal, NextAction, type Refusal, RUN_DOCTOR } from "../contract/refusal.ts";
import { HEADS } from "../git/refs.ts";
import { gitLines } from "../git/run.ts";
import { isInterrupted, resumeIfInterrupted } from "../ownership/locks.ts";
import { observePresence } from "../ownership/presence.ts";
import { inRepository, type Repo } from "../ownership/repo.ts";
import { previewAction } from "../ownership/select.ts";
import type { Session } from "../ownership/session.ts";
import { openSessions, sessionById } from "../ownership/session-table.ts";
import { closeSession } from "./close.ts";
import { decideClose } from "./close-decision.ts";
import { observeForClose } from "./inspect.ts";

const Subject = { session_id: v.string(), branch: v.string(), worktree: v.string() };
const Candidate = v.object({
  ...Subject,
  reason: v.picklist(["interrupted-create", "interrupted-close", "worktree-gone", "merged"]),
});
type Candidate = v.InferOutput<typeof Candidate>;

export const Collection = v.object({
  apply: v.boolean(),
  candidates: v.array(Candidate),
  cleaned: v.array(Candidate),
  blocked: v.array(
    v.object({
      ...Candidate.entries,
      code: v.string(),
      codes: Strings,
      message: v.string(),
      recovery_hints: v.array(NextAction),
    }),
  ),
  suspected: v.array(v.object({ ...Subject, idle_hours: v.number() })),
});
export type Collection = v.InferOutput<typeof Collection>;

export async function collectGarbage(repo: Repo, { apply = false, merged = false }): Promise<Collection> {
  const result: Collection = { apply, candidates: [], cleaned: [], blocked: [], suspected: [] };
  for (const session of await openSessions(repo.store)) {
    const { session_id, branch, worktree } = session;
    const idle_hours = Math.floor((repo.now().getTime() - Date.parse(session.updated_at)) / 3_600_000);
    if (idle_hours >= LIMITS.idle_hours) result.suspected.push({ session_id, branch, worktree, idle_hours });

    const found = await assess(repo, session, merged);
    if (!found) continue;
    const candidate = { session_id, branch, worktree, reason: found.reason };
    const blockers =
      apply && found.blockers.length === 0
        ? await clean(repo, session).then(
            () => [],
            (error) => [asRefusal(error)],
          )
        : found.blockers;
    repo.signal.throwIfAborted();
    result.candidates.push(candidate);
    const [first] = blockers;
    if (first)
      result.blocked.push({
        ...candidate,
        code: first.code,
        codes: blockers.map(({ code }) => code),
        message: first.message,
        recovery_hints: hintsFor(session, found.reason, first),
      });
    else if (apply) result.cleaned.push(candidate);
  }
  return result;
}

function hintsFor(session: Session, reason: Candidate["reason"], blocker: Refusal): NextAction[] {
  const checkOut = { id: "repair", why: "Reattach the worktree, or check it out again", argv: ["doctor", "--fix"] };
  if (reason === "worktree-gone") return [checkOut, previewAction(session)];
  return blocker.next.length > 0 ? blocker.next : [RUN_DOCTOR];
}

async function assess(
  repo: Repo,
  session: Session,
  merged: boolean,
): Promise<{ reason: Candidate["reason"]; blockers: Refusal[] } | undefined> {
  if (session.state !== "active") {
    const reason = session.state === "new" ? "interrupted-create" : "interrupted-close";
    return (await isInterrupted(repo, session.session_id)) ? { reason, blockers: [] } : undefined;
  }
  const gone = observePresence(repo.here.commonDir, session).state === "worktree-missing";
  if (!gone && !(merged && (await madeCommits(repo, session)))) return undefined;
  const blockers = decideClose(await observeForClose(repo, session, {})).blockers.filter(
    ({ code }) => code !== "MISSING_WORKTREE",
  );
  if (gone) return { reason: "worktree-gone", blockers };
  // Unmerged work is simply not finished, whereas a merged session that cannot close is worth a report.
  return blockers.some(({ code }) => code === "RECOVERABLE_COMMITS") ? undefined : { reason: "merged", blockers };
}

/** A fresh session is trivially integrated, and so is one that only followed its target. Neither is finished. */
async function madeCommits(repo: Repo, { branch, base_revision }: Session): Promise<boolean> {
  const log = (...args: string[]): Promise<string[]> =>
    gitLines(inRepository(repo), ["log", "--no-show-signature", "--ignore-missing", ...args, "--"]);
  const moves = await log("--format=%gs", "--walk-reflogs", HEADS + branch);
  if (moves.some((move) => /^(commit|cherry-pick|revert|am)\b|Merge made/.test(move))) return true;
  // A restore starts the branch's reflog afresh.
  const knowsAllMoves = moves.length > 0 && !moves.includes("hedgerow: restore");
  return !knowsAllMoves && (await log("--format=%H", "-1", HEADS + branch, `^${base_revision}`)).length > 0;
}

async function clean(repo: Repo, { session_id, state }: Session): Promise<void> {
  if (state !== "active") await resumeIfInterrupted(repo, session_id);
  const session = await sessionById(repo.store, session_id);
  // An interrupted close that was undone is closed afresh, under the same checks.
  if (session && state !== "new") await closeSession(repo, session, {}, "gc");
}
