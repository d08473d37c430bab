import path from "node:path";
import { entriesOf, entryAt } from "../host/files.ts";
import type { Records } from "./folder.ts";
import { isBacked, walk } from "./walk.ts";

export const DAY_MS = 86_400_000;

export interface FolderSize {
  folder: string;
  files: number;
  bytes: number;
  last_7_days: number;
  last_30_days: number;
  oldest: string | null;
  newest: string | null;
}

export function localDate(ms: number): string {
  return new Date(ms - new Date(ms).getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

/** Each backed folder and `tmp`, largest first. */
export function measureRecords(records: Records, now: Date): FolderSize[] {
  return entriesOf(records.folder)
    .filter((entry) => entry.isDirectory() && (isBacked(entry.name) || entry.name === "tmp"))
    .map(({ name }) => measureFolder(path.join(records.folder, name), now))
    .sort((a, b) => b.bytes - a.bytes || a.folder.localeCompare(b.folder));
}

function measureFolder(folder: string, now: Date): FolderSize {
  const times: number[] = [];
  let bytes = 0;
  for (const { file, type } of walk(folder)) {
    const found = type.isDirectory() ? undefined : entryAt(file);
    bytes += found?.size ?? 0;
    if (found) times.push(found.mtimeMs);
  }
  times.sort((a, b) => a - b);
  const within = (days: number): number => times.filter((time) => now.getTime() - time <= days * DAY_MS).length;
  const [oldest = null, newest = null] = [...times.slice(0, 1), ...times.slice(-1)].map(localDate);
  const recent = { last_7_days: within(7), last_30_days: within(30) };
  return { folder: path.basename(folder), files: times.length, bytes, ...recent, oldest, newest };
}
