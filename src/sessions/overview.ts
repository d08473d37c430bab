import pMap from "p-map";
import * as v from "valibot";
import { recall } from "../contract/context.ts";
import { type Divergence, divergences } from "../git/graph.ts";
import { operationInProgress } from "../git/operation.ts";
import { copyPatterns, HEADS, listRefs } from "../git/refs.ts";
import { readStatus } from "../git/status.ts";
import { parallelism } from "../host/processes.ts";
import { AgentState, agentStateOf } from "../ownership/agent-table.ts";
import { observePresence } from "../ownership/presence.ts";
import { inRepository, inWorktree, type Repo } from "../ownership/repo.ts";
import { type Session, SessionRecord, toRecord } from "../ownership/session.ts";
import { targetCopy } from "../ownership/target-copy.ts";

const Amount = v.nullable(v.number());

/** A figure that cannot be read is null, never zero. */
export const SessionRow = v.object({
  ...SessionRecord.entries,
  ahead: Amount,
  behind: Amount,
  changed_files: Amount,
  claims: v.number(),
  last_activity: v.string(),
  agent: AgentState,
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
  const tipOf = ({ branch, elsewhere }: Session): string | undefined =>
    elsewhere ? undefined : tips.get(HEADS + branch);
  const measure = async (target: string): Promise<[string, Map<string, Divergence> | undefined]> => {
    const targetTip = targetCopy(repo, refs, target)?.sha;
    const ends = sessions.flatMap((session) => (session.target === target && tipOf(session)) || []);
    return [target, targetTip ? await divergences(inRepository(repo), targetTip, ends) : undefined];
  };
  const [distances, worktrees] = await Promise.all([
    Promise.all([...new Set(sessions.map(({ target }) => target))].map(measure)).then((entries) => new Map(entries)),
    pMap(
      sessions,
      async (session) => ({
        session,
        agent: await agentStateOf(repo.store, session.session_id),
        ...(await recall(repo, session.session_id, `status at ${session.updated_at}`, () =>
          readWorktree(repo, session),
        )),
      }),
      {
        concurrency: parallelism(),
      },
    ),
  ]);
  return worktrees.map(({ session, agent, changed_files, condition }) => {
    const { ahead = null, behind = null } = distances.get(session.target)?.get(tipOf(session) ?? "") ?? {};
    const unready = session.setup === "done" ? null : `setup ${session.setup}`;
    return {
      ...toRecord(session),
      ahead,
      behind,
      changed_files,
      agent,
      condition: condition ?? unready ?? (agent === "orphaned" ? agent : null),
      claims: session.claim_count,
      last_activity: session.updated_at,
    };
  });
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
