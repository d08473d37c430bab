import path from "node:path";
import { LIMITS } from "../contract/limits.ts";
import { entryAt, realPath } from "../host/files.ts";
import { type Markdown, readMarkdown } from "../markdown/document.ts";
import { markdownNamesIn } from "../markdown/files.ts";
import { contentLines, proseLines } from "../markdown/lines.ts";
import { findSection, sectionsOf } from "../markdown/outline.ts";
import { walk } from "../records/walk.ts";
import type { Remark } from "./remark.ts";

const REQUIREMENT = "REQUIREMENT.md";
const DATE = /(?<!\d)\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])(?!\d)/g;

export function* checkRequirementExists(folder: string): Iterable<Remark> {
  if (!markdownNamesIn(folder).includes(REQUIREMENT))
    yield {
      rule: "B1",
      file: REQUIREMENT,
      line: null,
      message: `There is no ${REQUIREMENT} to say why the skill exists`,
    };
}

export function* checkHouseRules(folder: string, skill: Markdown | undefined): Iterable<Remark> {
  yield* checkRequirementExists(folder);
  const names = markdownNamesIn(folder);
  const requirement = names.includes(REQUIREMENT) && readMarkdown(path.join(folder, REQUIREMENT));
  if (requirement) {
    const sections = sectionsOf(contentLines(requirement));
    const lacking = ["Gap", "Must"].filter((title) => !findSection(sections, title.toLowerCase()));
    if (lacking.length > 0)
      yield { rule: "B2", file: REQUIREMENT, line: 1, message: `It has no ${lacking.join(" or ")} heading` };
  }
  for (const file of names.filter((name) => name.toLowerCase() === "readme.md"))
    yield {
      rule: "B3",
      file,
      line: null,
      message: "A skill has no README. Move its text into SKILL.md or references/",
    };
  if (skill) yield* datesIn("SKILL.md", proseLines(skill));
  yield* checkReferences(folder);
}

function* checkReferences(folder: string): Iterable<Remark> {
  const entries = [...walk(path.join(folder, "references"), ({ type }) => type.name.startsWith("."), "references/")];
  for (const { name, file } of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    if ((entryAt(realPath(file))?.size ?? 0) > LIMITS.markdown_bytes) {
      yield { file: name, line: null, message: "It is too large to be searched for dates" };
      continue;
    }
    const reference = readMarkdown(file);
    if (!reference || reference.text.includes("\0") || reference.text.search(DATE) < 0) continue;
    const head = reference.text.slice(0, reference.bodyOffset).split(/\r\n?|\n/);
    yield* datesIn(name, [...head.map((text, at) => ({ text, number: at + 1 })), ...proseLines(reference)]);
  }
}

function* datesIn(file: string, lines: readonly { text: string; number: number }[]): Iterable<Remark> {
  for (const { text, number } of lines)
    for (const [date] of text.matchAll(DATE))
      yield { rule: "B4", file, line: number, date, message: `The date ${date} will go stale. Say what holds instead` };
}
