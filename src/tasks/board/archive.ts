import fs from "node:fs";
import path from "node:path";
import { asRefusal } from "../../contract/refusal.ts";
import { createHash } from "../../host/digest.ts";
import { entryAt, move, readText, remove, replaceFile } from "../../host/files.ts";
import { readMarkdownBytes } from "../../markdown/document.ts";
import { DRAFT_SUFFIX, editMarkdown } from "../../markdown/edit.ts";
import { isMarkdownName } from "../../markdown/files.ts";
import type { Records } from "../../records/folder.ts";
import { type Entry, isBacked, walk } from "../../records/walk.ts";
import { type Archiving, type Move, planArchiving } from "./archive-plan.ts";
import { boardFolder } from "./files.ts";
import { regenerateIndex } from "./index-page.ts";
import { movesOf, relinked } from "./relink.ts";
import { type Selector, selectTask, spellingsOf } from "./select.ts";

/** Written before the first move and removed after the last edit, so that the next command can finish the work. */
interface Journal {
  selector: Selector;
  archiving: Archiving;
  /** The hash of each moved file just before its links were rebased. Doing that twice would break them. */
  rebasedFrom: Record<string, string>;
}

export interface Archived {
  selector: Selector;
  archiving: Archiving;
  warnings: string[];
}

function journalFile(records: Records): string {
  return path.join(boardFolder(records), `.archiving${DRAFT_SUFFIX}`);
}

function save(records: Records, journal: Journal): void {
  const draft = path.join(boardFolder(records), DRAFT_SUFFIX);
  replaceFile(journalFile(records), JSON.stringify(journal), { flush: true, draft });
}

/** The caller holds `withRecordsLock`. */
export function archiveTask(records: Records, selector: Selector): Archived {
  const pullRequest = "pullRequest" in selector ? selector.pullRequest : undefined;
  const journal = {
    selector,
    archiving: planArchiving(records, selectTask(records, selector), pullRequest),
    rebasedFrom: {},
  };
  save(records, journal);
  return carryOut(records, journal);
}

/** Finishes what a killed `task archive` began, if any. The caller holds `withRecordsLock`. */
export function finishArchiving(records: Records): Archived | undefined {
  const saved = readText(journalFile(records));
  return saved === undefined ? undefined : carryOut(records, JSON.parse(saved));
}

/** Every step can be run again. The files move first and whole, so an edit that fails loses nothing. */
function carryOut(records: Records, journal: Journal): Archived {
  const { selector, archiving } = journal;
  const warnings: string[] = [];
  const attempt = (file: string, edit: () => void): void => {
    try {
      edit();
    } catch (error) {
      const { code, message } = asRefusal(error);
      if (code === "INTERNAL_ERROR") throw error;
      warnings.push(`The links in ${path.relative(records.root, file)} were not updated: ${message}`);
    }
  };
  for (const planned of movesOf(archiving)) moveOnce(records, planned);
  for (const moved of [archiving.file, archiving.plan].filter((file) => file !== null)) {
    const file = path.join(records.root, moved.to);
    attempt(file, () => (entryAt(file)?.isSymbolicLink() ? repoint(file) : rebase(records, journal, moved)));
  }
  const clues = movesOf(archiving).flatMap(({ from }) => spellingsOf(path.basename(from)));
  for (const { file, type } of walk(records.folder, isNotLive))
    if (type.isFile() && isMarkdownName(file)) attempt(file, () => retarget(records, archiving, file, clues));
  attempt(path.join(boardFolder(records), "index.md"), () => regenerateIndex(records));
  remove(journalFile(records));
  return { selector, archiving, warnings };
}

function isNotLive({ name, type }: Entry): boolean {
  return !isBacked(name) || /^(?:ready|tasks\/index\.md)$/.test(name) || /^(?:archive|declined|\..*)$/.test(type.name);
}

function moveOnce({ root }: Records, planned: Move): void {
  const [from, to] = [path.join(root, planned.from), path.join(root, planned.to)];
  if (entryAt(from) && !entryAt(to)) move(from, to);
}

function rebase(records: Records, journal: Journal, { from, to }: Move): void {
  const hash = (text: string): string => createHash("sha256").update(text).digest("hex");
  const file = path.join(records.root, to);
  const began = journal.rebasedFrom[to];
  editMarkdown(file, (document) => {
    if (began !== undefined && began !== hash(document.text)) return { edits: [] };
    const text = relinked(records, journal.archiving, path.join(records.root, from), document);
    journal.rebasedFrom[to] = hash(document.text);
    save(records, journal);
    return { edits: [{ start: 0, end: document.text.length, text }] };
  });
}

/** A task that is a link is archived as a link, and the file that it leads to is not touched. */
function repoint(link: string): void {
  if (fs.existsSync(link)) return;
  const draft = path.join(path.dirname(link), DRAFT_SUFFIX);
  remove(draft);
  fs.symlinkSync(`../${fs.readlinkSync(link)}`, draft);
  fs.renameSync(draft, link);
}

function retarget(records: Records, archiving: Archiving, file: string, clues: readonly string[]): void {
  const bytes = readMarkdownBytes(file);
  if (!clues.some((clue) => bytes?.includes(clue))) return;
  editMarkdown(file, (document) => ({
    edits: [{ start: 0, end: document.text.length, text: relinked(records, archiving, file, document) }],
  }));
}
