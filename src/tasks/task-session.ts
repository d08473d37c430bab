import { claimsOf } from "../claims/claim-table.ts";
import { asClaimant } from "../claims/claimant.ts";
import { applyPlan, decideEdit } from "../claims/edit.ts";
import { deleteLease } from "../claims/lease-table.ts";
import { serveWaiters } from "../claims/wait-queue.ts";
import { addCodexFolder } from "../clients/codex-folder.ts";
import type { Config } from "../contract/config.ts";
import { Refusal } from "../contract/refusal.ts";
import { shortLine } from "../contract/wording.ts";
import { entryAt } from "../host/files.ts";
import { syncSession } from "../landing/sync.ts";
import { readTarget } from "../landing/target.ts";
import { markConfined } from "../ownership/confinement.ts";
import type { Repo } from "../ownership/repo.ts";
import { reloadSession, requireActive } from "../ownership/select.ts";
import { adminDirOfSession, type Session } from "../ownership/session.ts";
import { sessionById, updateSession } from "../ownership/session-table.ts";
import { teamRemoteOf } from "../ownership/target-copy.ts";
import { createSession } from "../sessions/create.ts";
import { planCreate } from "../sessions/create-plan.ts";
import { slugOf } from "../sessions/placement.ts";
import type { Transaction } from "../store/store.ts";
import { baseOf, type Start } from "./base.ts";
import type { TaskSpec } from "./plan/spec.ts";
import { scopeClaims } from "./readiness.ts";
import { clearSetupOutput, setUpTask } from "./setup-output.ts";
import { fetchSharedWork } from "./shared-work.ts";
import { putTask, type TaskRecord, type TaskRow, taskRecord } from "./task-table.ts";

export interface OpenedSession {
  session: Session;
  isNew: boolean;
  /** The commit of the target that the work has to build on. Undefined when it could not be taken in. */
  base: string | undefined;
  /** Where a merge of the target has just left conflict markers. */
  conflicts: string[];
  /** What `setup` changed that Git does not ignore. Undefined when it did not run. */
  setupOutput: string[] | undefined;
}

export async function activeSessionOf(
  repo: Repo,
  { session_id }: Pick<TaskRow, "session_id">,
): Promise<Session | undefined> {
  const session = session_id === null ? undefined : await sessionById(repo.store, session_id);
  return session?.state === "active" && !session.elsewhere ? session : undefined;
}

export async function isElsewhere({ store }: Repo, { session_id }: Pick<TaskRow, "session_id">): Promise<boolean> {
  return session_id !== null && (await sessionById(store, session_id))?.elsewhere === true;
}

/**
 * Whether the work is to be had only from the remote: its session is open on another host, or was to replace such a
 * one and never came to be. Work that was discarded is not.
 */
export async function isLeftElsewhere(repo: Repo, { session_id }: Pick<TaskRow, "session_id">): Promise<boolean> {
  if (session_id === null || !teamRemoteOf(repo)) return false;
  const session = await sessionById(repo.store, session_id);
  return !session || (session.elsewhere === true && session.terminal_operation !== "discard");
}

/** The task's session, set up and level with its target. A retry goes on in the one that it has. */
export async function openTaskSession(
  repo: Repo,
  config: Config,
  row: TaskRecord,
  spec: TaskSpec,
  start: Start & { sandboxed: boolean },
): Promise<OpenedSession> {
  const existing = await activeSessionOf(repo, row);
  const shared = (await isLeftElsewhere(repo, row)) ? await fetchSharedWork(repo, row) : undefined;
  const session = existing
    ? await aimAt(repo, existing, start.target)
    : await createFor(
        repo,
        spec,
        start.target,
        shared ?? (start.upstream === null ? undefined : await baseOf(repo, start)),
      );
  // Before `setup`, which runs the code of the tasks that came before.
  if (start.sandboxed)
    markConfined(adminDirOfSession(repo.here.commonDir, session), config.sandbox?.network ?? "inherited");
  if (existing) await clearSetupOutput(repo, spec.task, session, { forSync: true });
  const level = existing || shared ? await catchUp(repo, session) : { base: session.base_revision, conflicts: [] };
  addCodexFolder(session.repository, session.worktree);
  const setupOutput =
    session.setup === "done" ? undefined : await setUpTask(repo, spec.task, session, config, !existing);
  return { ...level, session, isNew: !existing && !shared, setupOutput };
}

export async function aimAt(repo: Repo, session: Session, target: string): Promise<Session> {
  return session.target === target ? session : repo.store.write((tx) => updateSession(tx, session, { target }));
}

export async function createFor(
  repo: Repo,
  { task, title }: TaskSpec,
  target: string,
  base: string | undefined,
): Promise<Session> {
  const create = async (branch: string | undefined): Promise<Session> => {
    const plan = await planCreate(repo, { branch, target, base, label: shortLine(title, 100) });
    // Recorded first, so that a kill cannot leave a session that no task knows.
    await repo.store.write(async (tx) => {
      const { memory, ...row } = await taskRecord(tx, task);
      const before = row.session_id === null ? undefined : await sessionById(tx, row.session_id);
      // One that comes back from the trash is an ordinary session. One on another host stays fenced.
      if (before) await (before.elsewhere ? releaseScope(repo, tx, before) : deleteLease(tx, before.session_id));
      await putTask(tx, {
        ...row,
        session_id: plan.session.session_id,
        memory: { ...memory, setup_output: undefined, ...(before?.elsewhere && { main_baseline: undefined }) },
      });
    });
    const { session } = await createSession(repo, plan, {});
    if (plan.layout.config.spares) repo.detach(session.repository, ["spares", "fill"]);
    return session;
  };
  return create(`task/${slugOf(task)}`).catch((error) => {
    const taken = ["BRANCH_ALREADY_EXISTS", "WORKTREE_ALREADY_EXISTS", "INVALID_BRANCH"];
    if (error instanceof Refusal && taken.includes(error.code)) return create(undefined);
    throw error;
  });
}

/** Conflicts are left in the files, since resolving them is the worker's job. */
async function catchUp(repo: Repo, session: Session): Promise<Pick<OpenedSession, "base" | "conflicts">> {
  try {
    return { base: (await syncSession(repo, session, { resolve: true })).target_sha, conflicts: [] };
  } catch (error) {
    if (!(error instanceof Refusal && ["SYNC_CONFLICT", "OPERATION_IN_PROGRESS"].includes(error.code))) throw error;
    return error.details.resolving
      ? { base: (await readTarget(repo, session.target)).sha, conflicts: error.details.paths as string[] }
      : { base: undefined, conflicts: [] };
  }
}

/** Claims whatever of the scope the session does not hold yet. */
export async function claimScope(
  repo: Repo,
  tx: Transaction,
  known: Session,
  spec: TaskSpec,
  config: Config,
): Promise<void> {
  const claimant = asClaimant(repo, requireActive(await reloadSession(tx, known)), config);
  const want = scopeClaims(spec).map((claim) =>
    entryAt(`${known.worktree}/${claim.resource}`)?.isFile() && claim.kind === "tree"
      ? { ...claim, kind: "file" as const }
      : claim,
  );
  await applyPlan(repo, tx, claimant, await decideEdit(tx, claimant, { want, release: "the-rest" }));
}

/** Lets other tasks have the scope. The work stays in the worktree. */
export async function releaseScope(
  repo: Repo,
  tx: Transaction,
  { session_id }: Pick<TaskRow, "session_id">,
): Promise<void> {
  const session = session_id === null ? undefined : await sessionById(tx, session_id);
  if (session?.state !== "active" || session.claim_count === 0) return;
  const release = await claimsOf(tx, session.session_id);
  await applyPlan(repo, tx, asClaimant(repo, session, {}), { add: [], change: [], release });
  await serveWaiters(repo, tx);
}
