import pMap from "p-map";
import * as v from "valibot";
import { operationInProgress } from "../git/operation.ts";
import { copiesOf, copyPatterns, HEADS, listRefs, type Ref } from "../git/refs.ts";
import { gitText } from "../git/run.ts";
import { readStatus } from "../git/status.ts";
import { parallelism } from "../host/processes.ts";
import { observePresence } from "../ownership/presence.ts";
import { inRepository, inWorktree, type Repo } from "../ownership/repo.ts";
import { type Session, SessionRecord, toRecord } from "../ownership/session.ts";

const Amount = v.nullable(v.number());

/** A figure that cannot be read is null, never zero. */
export const SessionRow = v.object({
  ...SessionRecord.entries,
  ahead: Amount,
  behind: Amount,
  changed_files: Amount,
  claims: v.number(),
  last_activity: v.string(),
  /** What is unusual about it, if anything. */
  condition: v.nullable(v.string()),
});
export type SessionRow = v.InferOutput<typeof SessionRow>;

export async function describeSessions(repo: Repo, sessions: readonly Session[]): Promise<SessionRow[]> {
  if (sessions.length === 0) return [];
  const refs = await listRefs(inRepository(repo), [
    HEADS,
    ...new Set(sessions.flatMap(({ target }) => copyPatterns(target))),
  ]);
  const tips = new Map(refs.map(({ name, sha }) => [name, sha]));
  const distances = new Map<string, Promise<number[]>>();
  const distance = (tip: string, target: string): Promise<number[]> => {
    const range = `${tip}...${target}`;
    const counted = distances.get(range) ?? (tip === target ? Promise.resolve([0, 0]) : countRange(repo, range));
    distances.set(range, counted);
    return counted;
  };
  return pMap(
    sessions,
    async (session) => {
      const [tip, target] = [
        tips.get(HEADS + session.branch),
        tips.get(HEADS + session.target) ?? remoteTip(refs, session),
      ];
      const [[ahead = null, behind = null], worktree] = await Promise.all([
        tip && target ? distance(tip, target) : [],
        readWorktree(repo, session),
      ]);
      return {
        ...toRecord(session),
        ahead,
        behind,
        ...worktree,
        claims: session.claim_count,
        last_activity: session.updated_at,
      };
    },
    { concurrency: parallelism() },
  );
}

function remoteTip(refs: readonly Ref[], { target }: Session): string | undefined {
  return copiesOf(refs, target)[0]?.sha;
}

async function countRange(repo: Repo, range: string): Promise<number[]> {
  return (await gitText(inRepository(repo), ["rev-list", "--left-right", "--count", range, "--"]))
    .split("\t")
    .map(Number);
}

async function readWorktree(repo: Repo, session: Session): Promise<Pick<SessionRow, "changed_files" | "condition">> {
  if (session.state !== "active") return { changed_files: null, condition: session.state };
  const { state, adminDir } = observePresence(repo.here.commonDir, session);
  if (state !== "healthy" || !adminDir) return { changed_files: null, condition: state };
  const scope = inWorktree(repo, session.worktree);
  const status = await readStatus(scope, { lenient: true }).catch(() => undefined);
  repo.signal.throwIfAborted();
  if (!status) return { changed_files: null, condition: "unreadable" };
  if (!status.head && status.branch === session.branch) return { changed_files: null, condition: "branch-missing" };
  const offBranch = status.branch === session.branch ? null : `on ${status.branch ?? "a detached HEAD"}`;
  return {
    changed_files: new Set(status.changes.map(({ path }) => path)).size,
    condition: (await operationInProgress(scope, adminDir)) ?? offBranch,
  };
}
