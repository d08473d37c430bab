import path from "node:path";
import { isWithin } from "../../host/files.ts";
import { type Markdown, parseMarkdown } from "../../markdown/document.ts";
import { applyEdits, type Edit } from "../../markdown/edit.ts";
import { contentLines } from "../../markdown/lines.ts";
import { encodePath, referencesTo, relativeLinks } from "../../markdown/links.ts";
import type { Span } from "../../markdown/tree.ts";
import type { Records } from "../../records/folder.ts";
import { type Archiving, type Move, READY_MENTION } from "./archive-plan.ts";
import { boardFolder } from "./files.ts";
import { headerOf, isSameFile, type Target, targetOf } from "./header.ts";

export function movesOf({ file, plan, ready }: Archiving): Move[] {
  return [file, plan, ready].filter((move) => move !== null);
}

/** The text that the record at `file` needs once the moves are made. */
export function relinked(records: Records, archiving: Archiving, file: string, document: Markdown): string {
  const moves = movesOf(archiving).map(({ from, to }) => ({
    from: path.join(records.root, from),
    to: path.join(records.root, to),
  }));
  const afterMoves = (target: string): string | undefined => {
    const move = moves.find(({ from }) => isWithin(from, target));
    return move && move.to + target.slice(move.from.length);
  };
  const folder = path.dirname(afterMoves(file) ?? file);
  const goesDeeper = folder !== path.dirname(file);

  const targets = targetsIn(records, file, document, moves);
  const edits = targets.flatMap(({ start, end, file: target, isFromRoot }): Edit[] => {
    const written = document.text.slice(start, end);
    const moved = afterMoves(target);
    if (moved)
      return [{ start, end, text: encodePath(path.relative(folder, moved)) + (written.endsWith("/") ? "/" : "") }];
    return goesDeeper && !isFromRoot ? [{ start, end, text: `../${written.replace(/^\.\//, "")}` }] : [];
  });
  const isPriority = file.toLowerCase() === path.join(boardFolder(records), "priority.md").toLowerCase();
  const toTask = targets.filter((target) => target.file === moves[0]?.from);
  const rows = isPriority ? rowsLedBy(document, [...toTask, ...referencesTo(document, toTask)]) : [];
  const kept = edits.filter(({ start }) => !rows.some((row) => row.start <= start && start < row.end));
  const text = applyEdits(document.text, [...kept, ...rows]);
  return archiving.ready ? withReadyMoved(text, archiving.ready) : text;
}

/** A record's links. A task's header lines may also hold bare paths, and paths from the project's root. */
function targetsIn(records: Records, file: string, document: Markdown, moves: readonly Move[]): Target[] {
  const targets = new Map<number, Target>();
  for (const { start, end, path: written } of relativeLinks(document))
    targets.set(start, { start, end, file: path.resolve(path.dirname(file), written), isFromRoot: false });
  for (const line of path.dirname(file) === boardFolder(records) ? headerOf(document).lines : []) {
    const target = targetOf(records, document, line);
    if (!target) continue;
    const moved = moves.find(({ from }) => isSameFile(from, target.file));
    if (moved || targets.has(target.start) || document.text.startsWith("../", target.start))
      targets.set(target.start, { ...target, file: moved?.from ?? target.file });
  }
  return [...targets.values()];
}

/** Deletes the table rows whose first cell holds one of the links. */
function rowsLedBy(document: Markdown, links: readonly Span[]): Edit[] {
  return contentLines(document).flatMap(({ text, start, next }) => {
    const firstCell = /^\s*\|?(?:\\.|[^|\\])+\|/.exec(text)?.[0].length ?? 0;
    return links.some((link) => link.start >= start && link.start < start + firstCell)
      ? [{ start, end: next, text: "" }]
      : [];
  });
}

function withReadyMoved(text: string, { from, to }: Move): string {
  const edits = contentLines(parseMarkdown(text)).flatMap((line) =>
    [...line.text.matchAll(READY_MENTION)]
      .filter(([mention]) => mention === from)
      .map(({ index }) => ({ start: line.start + index, end: line.start + index + from.length, text: to })),
  );
  return applyEdits(text, edits);
}
