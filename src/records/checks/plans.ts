import { markdownNamesIn } from "../../markdown/files.ts";
import { contentLines, type Line } from "../../markdown/lines.ts";
import { headingAt, labelOf, listItems, sectionsOf, withoutBullet } from "../../markdown/outline.ts";
import { isKebabCase } from "../names.ts";
import { CODE_SPAN, type Fault, fault, labelsIn, pageAt, type RecordKind } from "./page.ts";

const REQUIRED = {
  summary: "## Summary",
  "files to touch": "**Files to touch:**",
  risks: "**Risks:**",
  questions: "**Questions:**",
};

const isBatchLabel = ({ text }: Line): boolean => /^\*\*batch\s+\d/i.test(withoutBullet(text));

/** An H2 or a bold label at the margin opens a section, and ends the one before. */
function planSections(lines: readonly Line[]): Map<string, Line[]> {
  const sections = new Map<string, Line[]>();
  let open: Line[] = [];
  for (const [at, line] of lines.entries()) {
    const heading = headingAt(lines, at);
    const label = /^ ?(?:\*\*|__)/.test(line.text) ? labelOf(line.text) : undefined;
    const name = heading?.depth === 2 ? heading.title.toLowerCase() : label?.name;
    if (name === undefined || (isBatchLabel(line) && open === sections.get("files to touch"))) {
      open.push(line);
    } else {
      open = sections.get(name) ?? [];
      sections.set(name, open);
    }
  }
  return sections;
}

function* checkFiles(file: string, lines: readonly Line[]): Iterable<Fault> {
  for (const { number } of lines.filter(isBatchLabel))
    yield fault("BATCH_LABEL", file, number, "**Files to touch:** holds a batch label. Give each batch its own plan");
  for (const item of listItems(lines.filter((line) => !isBatchLabel(line)))) {
    const text =
      item
        .map((line) => withoutBullet(line.text))
        .join("\n")
        .split("\n\n", 1)[0] ?? "";
    if (/^\W*none identified\W*$/i.test(text)) continue;
    const [first] = text.match(CODE_SPAN) ?? [];
    const rest = text.replace(CODE_SPAN, (span) =>
      span === first || (/^[^\s(]*$/.test(span) && /[./]/.test(span)) ? "" : span,
    );
    const problem = !first ? "names no path in backticks" : !/[\p{L}\p{N}]/u.test(rest) && "does not say what changes";
    if (problem)
      yield fault("FILE_ENTRY_INCOMPLETE", file, item[0].number, `This **Files to touch:** bullet ${problem}`);
  }
}

function* checkQuestions(file: string, lines: readonly Line[]): Iterable<Fault> {
  for (const [{ number }, ...below] of listItems(lines, ({ text }) => /^\s*\d+[.)]\s/.test(text))) {
    const labels = labelsIn(below);
    if (!labels.get("suggested")?.isFilled)
      yield fault("SUGGESTION_MISSING", file, number, 'This question lacks "- Suggested:" with a suggestion');
    if (!labels.has("answer"))
      yield fault("ANSWER_MISSING", file, number, 'This question lacks "- Answer:", which may be blank');
  }
}

export const plans: RecordKind = {
  recordsIn: markdownNamesIn,
  *check(file) {
    for (const page of pageAt(file)) {
      if (!isKebabCase(/^feature-(.*)\.md$/.exec(page.name)?.[1] ?? ""))
        yield fault("FILENAME_INVALID", file, null, "A plan is named feature-<slug>.md, with the slug in kebab-case");
      const lines = contentLines(page);
      if (!sectionsOf(lines).some(({ depth, title }) => depth === 1 && /^feature ?:/i.test(title)))
        yield fault("TITLE_MISSING", file, 1, 'There is no "# Feature: <title>" heading');
      const sections = planSections(lines);
      for (const [name, spelling] of Object.entries(REQUIRED))
        if (!sections.has(name)) yield fault("SECTION_MISSING", file, 1, `There is no ${spelling} section`);
      yield* checkFiles(file, sections.get("files to touch") ?? []);
      yield* checkQuestions(file, sections.get("questions") ?? []);
    }
  },
};
