import { markedProcesses } from "../host/marked-processes.ts";
import { endProcessTrees } from "../host/processes.ts";
import type { Records } from "../records/folder.ts";
import type { Attempt } from "./attempt.ts";
import { evidencePath } from "./evidence.ts";

/** Holds the attempt's message id. Whatever a worker starts inherits it, however it leaves the process tree. */
export const MARKER = "HEDGEROW_ATTEMPT";
export const OUTPUT_FILES = { stdout: "stdout.log", stderr: "stderr.log" };

/** A process can start another while it is being ended. */
const ROUNDS = 5;

/** The pids of all that is left of a launched worker, or undefined where the system does not tell. */
export function workerProcesses(records: Records, attempt: Attempt): Promise<number[] | undefined> {
  const outputs = Object.values(OUTPUT_FILES).map((name) => evidencePath(records, attempt, name));
  return markedProcesses(`${MARKER}=${attempt.delivery.message_id}`, outputs);
}

/** Returns those that would not end. */
export async function endWorker(records: Records, attempt: Attempt): Promise<number[]> {
  for (let round = 0; ; round++) {
    const left = (attempt.launch && (await workerProcesses(records, attempt))) ?? [];
    if (left.length === 0 || round === ROUNDS) return left;
    await endProcessTrees(left);
  }
}
