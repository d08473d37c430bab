import fs from "node:fs";
import path from "node:path";
import { newestFirst } from "../clients/transcripts.ts";
import type { Context } from "../contract/context.ts";
import { gitText } from "../git/run.ts";
import { entriesOf, entryAt, readText } from "../host/files.ts";
import type { Session } from "../ownership/session.ts";
import type { Records } from "../records/folder.ts";
import { firstFree } from "../sessions/branch-name.ts";
import type { Member } from "./archive-write.ts";
import type { Bundle } from "./bundle.ts";
import { compareMembers } from "./compare.ts";
import { HANDOFF, type Source } from "./manifest.ts";
import { recordsScope } from "./source.ts";

function notesFolder({ folder }: Records): string {
  return path.join(folder, "compact");
}

/** The notes written after a moment, newest first. */
export function notesSince(records: Records, since: Date | undefined): string[] {
  const folder = notesFolder(records);
  const notes = entriesOf(folder).flatMap(({ name }) => (/^[^.].*\.md$/i.test(name) ? path.join(folder, name) : []));
  return since ? newestFirst(notes).filter((file) => (entryAt(file)?.mtimeMs ?? 0) > since.getTime()) : [];
}

/** Many sessions write notes in the one folder, so one that names this session goes before a newer one. */
export function noteOfSession(records: Records, { session_id, branch, created_at }: Session): string | undefined {
  const notes = notesSince(records, new Date(created_at));
  const namesIt = (note: string): boolean =>
    `${path.basename(note, ".md")} ${readText(note)}`
      .split(/[\s`"'(),:;]+|\.(?=\s|$)/)
      .some((word) => word === session_id || word === branch);
  return notes.find(namesIt) ?? notes[0];
}

async function isCommitted(ctx: Context, records: Records, note: string): Promise<boolean> {
  const scope = recordsScope(ctx, records);
  if (!scope) return false;
  const blob = await gitText(scope, ["hash-object", "--no-filters", "--", note]);
  const search = ["log", "--all", "--max-count=1", "--no-show-signature", "--format=%H", `--find-object=${blob}`];
  return (await gitText(scope, search, { expect: [0, 128] })) !== "";
}

export async function packHandoff(
  ctx: Context,
  records: Records,
  note: string | undefined,
): Promise<{ members: Member[]; handoff: string | null; handoff_committed: boolean }> {
  if (!note) return { members: [], handoff: null, handoff_committed: false };
  return {
    members: [{ name: HANDOFF, file: note, size: fs.statSync(note).size }],
    handoff: path.relative(records.root, note),
    handoff_committed: await isCommitted(ctx, records, note),
  };
}

/** Where the bundle's note goes. One of that name stays: it is either the same note, or the new one gets a number. */
export async function planHandoff(
  ctx: Context,
  records: Records,
  bundle: Bundle<Source>,
): Promise<{ target: string; isPresent: boolean } | undefined> {
  if (!bundle.members.has(HANDOFF)) return undefined;
  const name = path.basename(bundle.manifest.handoff ?? "").match(/^([^.\p{Cc}]\P{Cc}*)\.md$/iu)?.[1];
  const stem = path.join(notesFolder(records), name && Buffer.byteLength(name) < 240 ? name : "handoff");
  const target = `${stem}.md`;
  if (!entryAt(target)) return { target, isPresent: false };
  if ((await compareMembers(ctx, bundle, new Map([[HANDOFF, target]]))).get(HANDOFF) === "same")
    return { target, isPresent: true };
  return { target: `${firstFree(stem, (other) => entryAt(`${other}.md`) !== undefined)}.md`, isPresent: false };
}
