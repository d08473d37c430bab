import path from "node:path";
import { fieldText, type Markdown, parseMarkdown, readMarkdown } from "../markdown/document.ts";
import { applyEdits, type Edit, editMarkdown } from "../markdown/edit.ts";
import { stemOf } from "../markdown/files.ts";
import { categoryOf, memory } from "./checks/memory.ts";
import type { Finding } from "./finding.ts";
import type { Shelf } from "./validate.ts";

/** The one repair: a memory entry that lacks only its category gains it from its filename. */
function addCategory(entry: Markdown, category: string): Edit[] {
  const { frontmatter, text, eol } = entry;
  if (!frontmatter || fieldText(entry, "category") || !fieldText(entry, "title") || !fieldText(entry, "description"))
    return [];
  const { start, end } = frontmatter;
  const yaml = text.slice(start, end);
  const indent = /^[ ]*(?=[^\s#])/m.exec(yaml)?.[0] ?? "";
  const blank = new RegExp(`(?<=^${indent}category:)(?:[ \\t]*(?:""|''|null|~))?`, "im").exec(yaml);
  const edit = blank
    ? { start: start + blank.index, end: start + blank.index + blank[0].length, text: ` ${category}` }
    : { start: end, end, text: `${indent}category: ${category}${eol}` };
  // YAML has other layouts, such as `{title: …}`, that a plain line would break.
  return fieldText(parseMarkdown(applyEdits(text, [edit])), "category") === category ? [edit] : [];
}

/** The repairs that are due, made if `write` is set. A writer holds `withRecordsLock`. */
export function migrateShelf({ kind, root, folder }: Shelf, write: boolean): Finding[] {
  return (kind === "memory" ? memory.recordsIn(folder) : []).flatMap((name) => {
    const [file, category] = [path.join(folder, name), categoryOf(name)];
    if (!category) return [];
    const decide = (entry: Markdown | undefined): { edits: Edit[] } => ({
      edits: entry ? addCategory(entry, category) : [],
    });
    if (!(write ? editMarkdown(file, decide) : decide(readMarkdown(file)))?.edits.length) return [];
    const message = `${write ? "Added" : "It needs"} category: ${category}`;
    return { kind: "CATEGORY_MISSING", subject: stemOf(name), file: path.relative(root, file), line: 1, message };
  });
}
