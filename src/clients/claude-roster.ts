import path from "node:path";
import * as v from "valibot";
import { entriesOf, entryAt, readText, realPath } from "../host/files.ts";
import { identify } from "../host/identity.ts";
import { listProcesses } from "../host/processes.ts";
import type { LiveConversation } from "./conversations.ts";
import { loose, parseLoosely } from "./json-lines.ts";

/** Up to the last that a `Date` can hold. */
const Time = loose(v.pipe(v.number(), v.minValue(0), v.maxValue(8.64e15)));

const Registered = v.object({
  pid: v.pipe(v.number(), v.integer(), v.minValue(1)),
  sessionId: loose(v.string()),
  cwd: loose(v.pipe(v.string(), v.regex(/^\/[^\0]*$/))),
  name: loose(v.string()),
  status: loose(v.string()),
  procStart: loose(v.union([v.string(), v.number()])),
  startedAt: Time,
  updatedAt: Time,
  statusUpdatedAt: Time,
});

/** A killed client's record stays behind, and its pid is used again. */
export async function readClaudeRoster(home: string): Promise<LiveConversation[] | undefined> {
  const folder = realPath(path.join(home, "sessions"));
  if (!entryAt(folder)?.isDirectory()) return undefined;
  const records = entriesOf(folder)
    .filter(({ name }) => name.endsWith(".json"))
    .flatMap(({ name }) => parseLoosely(Registered, readText(path.join(folder, name)) ?? "") ?? []);
  const running = new Set((await listProcesses(records.map(({ pid }) => pid))).map(({ pid }) => pid));
  return records
    .filter(({ pid }) => running.has(pid))
    .flatMap(({ sessionId, procStart = "", ...record }) => {
      const started = identify(record.pid).birth.split(" ").at(-1);
      const isConfirmed = Boolean(started) && /^\d+$/.test(String(procStart));
      return isConfirmed && started !== String(procStart) ? [] : { ...record, id: sessionId, isConfirmed };
    });
}
