import { describeBounds, leaseRefusal, noteActivity } from "../claims/fence.ts";
import type { Lease } from "../claims/lease-table.ts";
import type { AgentEvent } from "../clients/event.ts";
import { shortLine } from "../contract/wording.ts";
import { readConfigFor } from "../ownership/layout.ts";
import type { Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";
import { recordsIn } from "../records/folder.ts";
import type { Gate } from "../tasks/attempt.ts";
import { evidencePath, PACKET_FILE } from "../tasks/evidence.ts";
import { recordGate } from "../tasks/health/gate.ts";
import { ADVICE } from "../tasks/health/judge.ts";
import { knownAttempt } from "../tasks/task-table.ts";

/** Feeds a worker's event to its task's health gate. */
export async function feedGate(
  repo: Repo,
  session: Session,
  client: string,
  { conversation: id, transcript }: AgentEvent,
  event: Gate["event"],
): Promise<Gate | undefined> {
  const lease = await noteActivity(repo, session);
  if (lease?.state !== "held") return undefined;
  const attempt = await knownAttempt(repo.store, { task: lease.task, attempt: lease.epoch });
  return recordGate(
    repo,
    await readConfigFor(repo, session),
    { ...attempt, conversation: { client, id, transcript } },
    event,
  );
}

/** What a worker is told of its task when its conversation starts, or starts again after a compaction. */
export async function taskBriefing(
  repo: Repo,
  session: Session,
  lease: Lease,
  client: string,
  event: AgentEvent,
  isCompacted: boolean,
): Promise<string[]> {
  const gate = await feedGate(repo, session, client, event, isCompacted ? "AFTER_COMPACTION" : "START");
  const { plan } = await knownAttempt(repo.store, { task: lease.task, attempt: lease.epoch });
  const isPressing = gate?.status === "WARNING" || gate?.status === "ROTATE_REQUIRED";
  return [
    `You are the worker on the task ${lease.task} (${JSON.stringify(shortLine(plan.title))}), in epoch ${lease.epoch}. It may write ${describeBounds(lease.bounds)}. \`hedgerow task show\` gives its checks.`,
    `Follow its packet${repo.sandboxFolder ? "" : `, ${packetOf(repo, session, lease)}`}. You never land or accept it.`,
    ...(lease.state === "held" ? [] : [`${leaseRefusal(lease).message}.`]),
    ...(isPressing ? [`Health: ${gate.reasons.join("; ")}. ${ADVICE[gate.status]}.`] : []),
  ];
}

function packetOf(repo: Repo, { repository }: Session, { task, epoch }: Lease): string {
  return evidencePath(recordsIn(repo, repository), { task, attempt: epoch }, PACKET_FILE);
}
