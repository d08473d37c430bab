import path from "node:path";
import { replaceFile } from "../../host/files.ts";
import { fieldText, type Markdown, parseMarkdown, readMarkdown } from "../../markdown/document.ts";
import { DRAFT_SUFFIX, editMarkdown } from "../../markdown/edit.ts";
import { isFolder, markdownNamesIn, stemOf } from "../../markdown/files.ts";
import { writeLink } from "../../markdown/links.ts";
import type { Records } from "../../records/folder.ts";
import { boardFolder } from "./files.ts";

const DEFAULTS = { title: "Tasks", subtitle: "The live tasks of this project" };

function oneLine(document: Markdown | undefined, name: string): string | undefined {
  return document && fieldText(document, name)?.replace(/\s+/g, " ");
}

/** Rewrites `index.md` below its frontmatter. The caller holds `withRecordsLock`. */
export function regenerateIndex(records: Records): void {
  const board = boardFolder(records);
  if (!isFolder(board)) return;
  const names = markdownNamesIn(board);
  const own = names.find((name) => name.toLowerCase() === "index.md") ?? "index.md";
  const entries = names
    .filter((name) => name !== own)
    .map((name) => {
      const sibling = readMarkdown(path.join(board, name));
      const description = oneLine(sibling, "description");
      return `- ${writeLink(oneLine(sibling, "title") ?? stemOf(name), name)}${description ? `: ${description}` : ""}`;
    });
  const file = path.join(board, own);
  const edited = editMarkdown(file, (index) => ({
    edits: [{ start: 0, end: index.text.length, text: page(index, entries) }],
  }));
  if (!edited) replaceFile(file, page(parseMarkdown(""), entries), { draft: path.join(board, DRAFT_SUFFIX) });
}

function page(index: Markdown, entries: readonly string[]): string {
  const head = index.frontmatter
    ? index.text.slice(0, index.bodyOffset).trimEnd()
    : ["---", `title: ${DEFAULTS.title}`, `subtitle: ${DEFAULTS.subtitle}`, "---"].join(index.eol);
  const subtitle = index.frontmatter ? oneLine(index, "subtitle") : DEFAULTS.subtitle;
  const blocks = [head, `# ${oneLine(index, "title") ?? DEFAULTS.title}`, subtitle, entries.join(index.eol)];
  return blocks.filter(Boolean).join(index.eol + index.eol) + index.eol;
}
