import path from "node:path";
import { Refusal } from "../../contract/refusal.ts";
import { count, some } from "../../contract/wording.ts";
import { canMoveInto, entryAt, realPath } from "../../host/files.ts";
import { type Markdown, parseMarkdown, readMarkdown, readMarkdownBytes } from "../../markdown/document.ts";
import { requireEditable } from "../../markdown/edit.ts";
import { contentLines } from "../../markdown/lines.ts";
import type { Records } from "../../records/folder.ts";
import type { TaskFile } from "./files.ts";
import { headerLine, isSameFile, pullRequestsIn, targetOf } from "./header.ts";
import { outcomesOf } from "./outcomes.ts";
import { noMatch, planOf, spellingsOf, tasksWhere } from "./select.ts";

/** Paths from the project's root. */
export interface Move {
  from: string;
  to: string;
}

export interface Archiving {
  task: string;
  closed: number;
  cut: number;
  file: Move;
  plan: Move | null;
  ready: Move | null;
}

/** Decides what archiving a task moves, or refuses. It changes nothing. */
export function planArchiving(records: Records, task: TaskFile, pullRequest: number | undefined): Archiving {
  const bytes = readMarkdownBytes(task.file);
  if (!bytes) throw noMatch(records, `is named ${task.stem}`);
  const document = parseMarkdown(bytes.toString());
  if (pullRequest !== undefined) requireLastSlice(task, document, pullRequest);
  const counts = countFinished(task, document);
  const file = intoArchive(records, task.file);
  const destination = path.join(records.root, file.to);
  if (entryAt(destination))
    throw new Refusal("EXISTS", `${destination} is taken. Rename that file or the task`, {
      details: { path: destination },
      next: [{ id: "archive-again", why: "Try again once it is renamed", argv: ["task", "archive", task.stem] }],
    });
  if (!canArchive(task.file))
    throw new Refusal("FILESYSTEM_ERROR", `${task.file} cannot be moved into ${path.dirname(destination)}`);
  requireEditable(task.file, bytes);

  const plan = movable(records, "plans", planOf(records, document), "isFile");
  if (!plan || isCitedByAnother(records, task, plan))
    return { task: task.stem, ...counts, file, plan: null, ready: null };
  const named = targetOf(records, document, headerLine(document, "ready"))?.file ?? readyFolderIn(records, plan);
  const ready = movable(records, "ready", named, "isDirectory");
  const moves = { plan: intoArchive(records, plan), ready: ready ? intoArchive(records, ready) : null };
  return { task: task.stem, ...counts, file, ...moves };
}

function requireLastSlice({ stem }: TaskFile, task: Markdown, pullRequest: number): void {
  const listed = pullRequestsIn(headerLine(task, "pull request"));
  if (listed.at(-1) === pullRequest) return;
  throw new Refusal(
    "EARLIER_SLICE",
    `#${pullRequest} is an earlier slice of ${stem}, whose last is #${listed.at(-1)}`,
    {
      details: { task: stem, pull_requests: listed },
      next: [
        {
          id: "archive-after-last",
          why: "Archive it once the last has merged",
          argv: ["task", "archive", "--pull-request", String(listed.at(-1))],
        },
      ],
    },
  );
}

function countFinished({ stem, file }: TaskFile, task: Markdown): { closed: number; cut: number } {
  const outcomes = outcomesOf(task);
  const next = [{ id: "archive-again", why: "Try again once the file says so", argv: ["task", "archive", stem] }];
  if (outcomes.length === 0)
    throw new Refusal("NO_OUTCOMES", `${file} lists no outcomes. Say what was done in "- [x]" bullets`, {
      details: { task: stem },
      next,
    });
  const open = outcomes.filter(({ state }) => state === "open").map(({ text, line }) => ({ text, line }));
  if (open.length > 0) {
    const listed = some(open.map(({ text, line }) => `"${text.slice(0, 80)}" (line ${line})`));
    const message = `${stem} has ${count(open.length, "open outcome")} to tick or strike out: ${listed}`;
    throw new Refusal("OPEN_OUTCOMES", message, { details: { task: stem, open }, next });
  }
  const cut = outcomes.filter(({ state }) => state === "cut").length;
  return { closed: outcomes.length - cut, cut };
}

function archiveBeside(file: string): string {
  return path.join(path.dirname(file), "archive");
}

function intoArchive({ root }: Records, file: string): Move {
  const to = path.join(archiveBeside(file), path.basename(file));
  return { from: path.relative(root, file), to: path.relative(root, to) };
}

function canArchive(file: string): boolean {
  const archive = realPath(archiveBeside(file));
  return entryAt(archive)?.isDirectory() !== false && canMoveInto(archive, file);
}

/** The entry's path, if it really lies directly in that folder of the records, and its place in the archive is free. */
function movable(
  records: Records,
  folder: string,
  named: string | undefined,
  kind: "isFile" | "isDirectory",
): string | undefined {
  if (named === undefined) return undefined;
  const name = path.basename(realPath(named));
  const file = path.join(records.folder, folder, name);
  const isLive = name !== "archive" && entryAt(file)?.[kind]() && isSameFile(named, file);
  return isLive && !entryAt(path.join(archiveBeside(file), name)) && canArchive(file) ? file : undefined;
}

function isCitedByAnother(records: Records, task: TaskFile, plan: string): boolean {
  const cites = (other: Markdown): boolean => isSameFile(planOf(records, other), plan);
  return tasksWhere(records, spellingsOf(path.basename(plan)), cites).some(({ file }) => file !== task.file);
}

export const READY_MENTION = /\.hedgerow\/ready\/\d{2,}-[\w-]+(?:\.[\w-]+)*/g;

function readyFolderIn({ root }: Records, plan: string): string | undefined {
  const document = readMarkdown(plan);
  const [mention] = document ? contentLines(document).flatMap(({ text }) => text.match(READY_MENTION) ?? []) : [];
  return mention && path.join(root, mention);
}
