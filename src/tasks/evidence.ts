import fs from "node:fs";
import path from "node:path";
import { readText, replaceFile } from "../host/files.ts";
import type { Records } from "../records/folder.ts";
import type { AttemptId } from "./attempt.ts";

// Evidence is for people to read. A worker can write here too, so decisions rest on the store.

export const PACKET_FILE = "packet.md";
export const REPORT_FILE = "report.json";
export const MANIFEST_FILE = "start.json";

export function evidencePath({ folder }: Records, { task, attempt }: AttemptId, ...name: string[]): string {
  return path.join(folder, "evidence", task, String(attempt), ...name);
}

export function asJson(value: object): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

export function keepEvidence(records: Records, id: AttemptId, name: string, text: string): void {
  const file = evidencePath(records, id, name);
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  replaceFile(file, text, { draft: `${file}.${process.pid}` });
}

/** For a worker's own commands, whose client may let them write in the store but not here. The audit makes up for it. */
export function offerEvidence(...evidence: Parameters<typeof keepEvidence>): void {
  try {
    keepEvidence(...evidence);
  } catch (error) {
    if (!["EROFS", "EACCES", "EPERM"].includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
  }
}

export function readEvidence(records: Records, id: AttemptId, name: string): string | undefined {
  return readText(evidencePath(records, id, name));
}
