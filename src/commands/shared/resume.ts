import { type CommitIntent, resumeCommit } from "../../changes/commit-outcome.ts";
import { resumePush } from "../../changes/push.ts";
import { uninterruptible } from "../../contract/context.ts";
import { type LandIntent, resumeMove } from "../../landing/move-target.ts";
import { resumeSync, type SyncIntent } from "../../landing/sync-apply.ts";
import { quiesce, underIntent } from "../../ownership/intent.ts";
import type { Repo } from "../../ownership/repo.ts";
import type { Session } from "../../ownership/session.ts";
import { concludeRun, type SandboxIntent } from "../../sandbox/run-record.ts";
import { type CreateIntent, resumeCreate } from "../../sessions/create-undo.ts";
import { finishPurge } from "../../sessions/purge.ts";
import { carryOutRestore, type RestoreIntent } from "../../sessions/restore.ts";
import { type RetireIntent, resumeRetire } from "../../sessions/retire.ts";
import type { Intent } from "../../store/intents.ts";

const RESUMERS: Record<Intent["kind"], (repo: Repo, session: Session, intent: Intent) => Promise<unknown>> = {
  create: (repo, session, intent) => resumeCreate(repo, session, intent as CreateIntent),
  retire: (repo, session, intent) => resumeRetire(repo, session, intent as RetireIntent),
  restore: (repo, session, intent) => carryOutRestore(repo, session, intent as RestoreIntent),
  commit: (repo, session, intent) => resumeCommit(repo, session, intent as CommitIntent),
  sandbox: (repo, session, intent) => concludeRun(repo, session, intent as SandboxIntent),
  sync: (repo, session, intent) => resumeSync(repo, session, intent as SyncIntent),
  land: (repo, _session, intent) => resumeMove(repo, intent as LandIntent),
  purge: finishPurge,
  push: resumePush,
};

export async function resume(repo: Repo, session: Session, intent: Intent): Promise<void> {
  // Its recorded paths may be another repository's by now. `doctor --fix` brings them up to date first.
  if (session.common_dir !== repo.here.commonDir) return;
  await quiesce(repo, session, intent);
  await RESUMERS[intent.kind](uninterruptible(underIntent(repo, intent)), session, intent);
}

export async function settleTransfers(repo: Repo): Promise<void> {
  const [{ recordsOf }, { settleAbandoned }] = [
    await import("../../records/folder.ts"),
    await import("../../transfer/transfer.ts"),
  ];
  settleAbandoned(await recordsOf(repo));
}
