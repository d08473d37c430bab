import fs from "node:fs";
import path from "node:path";
import * as v from "valibot";
import { newId } from "../../contract/ids.ts";
import { enforceLimit } from "../../contract/limits.ts";
import type { NextAction } from "../../contract/refusal.ts";
import { readText, replaceFile } from "../../host/files.ts";
import { sha256Of } from "../../host/sha256.ts";
import { parseMarkdown } from "../../markdown/document.ts";
import type { Repo } from "../../ownership/repo.ts";
import { hideRecords, type Records } from "../../records/folder.ts";
import type { Transaction } from "../../store/store.ts";
import type { Attempt, AttemptId, Conversation } from "../attempt.ts";
import { asJson } from "../evidence.ts";
import { describeFailure, failAttempt } from "../failure.ts";
import type { Site } from "../site.ts";
import { observeWork } from "../work.ts";
import { type Goal, observeCheckout } from "./goal.ts";
import { handoverOf, insertHandover } from "./handover-table.ts";

export const Rotated = v.object({
  handover_id: v.string(),
  title: v.string(),
  goal_file: v.string(),
  handoff_file: v.string(),
});
export type Rotated = v.InferOutput<typeof Rotated>;

export function handoverFiles({ folder }: Records, id: string): Pick<Rotated, "goal_file" | "handoff_file"> {
  const start = path.join(folder, "compact", id);
  return { goal_file: `${start}-goal.json`, handoff_file: `${start}-handoff.md` };
}

export function takeOverAction(id: string): NextAction {
  return { id: "take-over", why: "Approve a successor", argv: ["task", "takeover", id, "--approve"] };
}

/** For people to tell conversations apart by. It is never an identity. */
function displayTitle(title: string, now: Date): string {
  const [day, month] = [now.getDate(), now.getMonth() + 1].map((part) => String(part).padStart(2, "0"));
  return `${title} | started ${day}-${month}`;
}

async function handOver(
  repo: Repo,
  records: Records,
  goal: Omit<Goal, "handover_id">,
  note: string,
  alongside?: (tx: Transaction) => Promise<unknown>,
): Promise<Rotated> {
  enforceLimit("report_characters", note.length);
  const handover_id = newId(repo);
  const files = handoverFiles(records, handover_id);
  const title = displayTitle(goal.title, repo.now());
  const text = asJson({ handover_id, ...goal });
  hideRecords(records);
  fs.mkdirSync(path.dirname(files.goal_file), { recursive: true });
  replaceFile(files.goal_file, text, { flush: true });
  const frontmatter = `title: ${JSON.stringify(title)}\ndescription: Handoff to a fresh conversation`;
  replaceFile(files.handoff_file, `---\n${frontmatter}\n---\n${note.trim()}\n`, { flush: true });
  await repo.store.write(async (tx) => {
    await alongside?.(tx);
    const { task, predecessor } = goal;
    await insertHandover(tx, {
      handover_id,
      task,
      predecessor,
      successor: null,
      goal_sha256: sha256Of(text),
      created_at: tx.now,
    });
  });
  return { handover_id, title, ...files };
}

/** Ends a running attempt so that a fresh conversation can go on with it. */
export async function rotateWorker(
  repo: Repo,
  { config, records }: Site,
  attempt: Attempt,
  note: string,
): Promise<Rotated> {
  const { task, plan } = attempt;
  const work = await observeWork(repo, attempt);
  const failure = await describeFailure(repo, records, attempt, work, {
    cause: "rotation",
    findings: ["The last worker's conversation was ended for its health, before the work was done"],
    recovery_owner: config.health?.rotation === "automatic" ? "coordinator" : "owner",
  });
  const checkout = await observeCheckout(repo, work.session.worktree);
  const goal = { task, predecessor: String(attempt.attempt), title: plan.title, outcomes: plan.outcomes, checkout };
  return handOver(repo, records, goal, note, (tx) => failAttempt(repo, tx, attempt, "rotate", failure));
}

/** `open` are the tasks that the successor has to see through. */
export async function rotateCoordinator(
  repo: Repo,
  { records }: Site,
  { id }: Conversation,
  open: string[],
  note: string,
): Promise<Rotated> {
  const checkout = records.worktree ? await observeCheckout(repo, records.worktree) : null;
  const title = `Coordinate ${path.basename(records.root)}`;
  return handOver(repo, records, { task: null, predecessor: id, title, outcomes: open, checkout }, note);
}

/** The note that an attempt left for its successor. */
export async function readHandoff(repo: Repo, records: Records, attempt: AttemptId): Promise<string | undefined> {
  const handover = await handoverOf(repo.store, attempt);
  const text = handover && readText(handoverFiles(records, handover.handover_id).handoff_file);
  return text && parseMarkdown(text).body;
}
