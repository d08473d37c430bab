import * as v from "valibot";
import { parseDocument } from "yaml";
import { showTaskAction } from "../../claims/fence.ts";
import { LIMITS } from "../../contract/limits.ts";
import { Refusal } from "../../contract/refusal.ts";
import { nearest } from "../../contract/wording.ts";
import { sha256Of } from "../../host/sha256.ts";
import { fieldLine, type Markdown, readMarkdown } from "../../markdown/document.ts";
import { NO_BREAK_SPACE } from "../../markdown/frontmatter.ts";
import { contentLines, proseLines } from "../../markdown/lines.ts";
import { outcomesOf } from "../board/outcomes.ts";
import { TaskFields } from "./fields.ts";
import { placeholderInField, placeholderInProse } from "./placeholders.ts";
import type { PlannedTask, ReadTask, TaskSpec } from "./spec.ts";

type Fault = ReadTask["faults"][number];

const KEYS = Object.keys(TaskFields.entries);
const COMMANDS = ["verify", "review", "rollback"];
/** What other tools call a field. Ignoring one would silently drop a dependency or a check. */
const OTHER_NAMES = new Map([
  ...["depends", "depends_on", "depends-on", "dependson", "dependencies", "deps", "needs"].map(
    (name) => [name, "after"] as const,
  ),
  ...["check", "checks"].map((name) => [name, "verify"] as const),
]);

/** Reads one task's file. A fault is returned with its line, never thrown. */
export function readTask(task: string, document: Markdown): ReadTask {
  const { fields, faults, unknownKeys } = readFields(document);
  const spec: TaskSpec = {
    task,
    title: fields.title ?? headingOf(document) ?? task,
    description: fields.description ?? null,
    scope: fields.scope ?? null,
    exclude: fields.exclude ?? [],
    after: fields.after ?? [],
    verify: fields.verify ?? [],
    frozen: fields.frozen ?? [],
    retries: fields.retries ?? LIMITS.default_task_retries,
    agent: fields.agent ?? null,
    model: fields.model ?? null,
    method: fields.method ?? null,
    timeout: fields.timeout ?? null,
    sandbox: fields.sandbox ?? false,
    review: fields.review ?? null,
    rollback: fields.rollback ?? null,
    outcomes: outcomesOf(document).flatMap(({ state, text }) => (state === "cut" ? [] : text)),
  };
  const { scope, exclude, frozen, verify, review, method, outcomes } = spec;
  return {
    spec,
    sha256: sha256Of([scope, exclude, frozen, verify, review, method, outcomes]),
    lines: { scope: fieldLine(document, "scope") ?? 1, after: fieldLine(document, "after") ?? 1 },
    faults: [...faults, ...(scope ? findPlaceholders(document, fields) : [])],
    unknownKeys,
  };
}

function headingOf(document: Markdown): string | undefined {
  return contentLines(document)
    .find(({ text }) => /^#\s+\S/.test(text))
    ?.text.slice(1)
    .trim();
}

/** The frontmatter as it was typed. YAML would make 7 of the folder `007`. */
function typedValues({ frontmatter, text }: Markdown): [key: string, value: unknown][] {
  if (!frontmatter) return [];
  const isAllText = Object.values(frontmatter.value)
    .flat()
    .every((value) => typeof value === "string");
  const source = text.slice(frontmatter.start, frontmatter.end).replace(/\r\n?/g, "\n").replace(NO_BREAK_SPACE, " ");
  const typed = isAllText
    ? frontmatter.value
    : parseDocument(source, { schema: "failsafe", logLevel: "error", uniqueKeys: false }).toJS();
  return Object.entries(frontmatter.value).map(([key, value]) => [key, value === null ? "" : typed[key]]);
}

function readFields(document: Markdown): { fields: TaskFields } & Pick<ReadTask, "faults" | "unknownKeys"> {
  const error = document.frontmatter?.error;
  if (error) {
    const hint = /alias/i.test(error.message) ? ". Quote a pattern that starts with *" : "";
    const message = `The frontmatter cannot be read: ${error.message}${hint}`;
    return { fields: {}, faults: [{ line: error.line, message }], unknownKeys: [] };
  }
  const read = { fields: {} as TaskFields, faults: [] as Fault[], unknownKeys: [] as string[] };
  for (const [typedKey, value] of typedValues(document)) {
    const key = typedKey.toLowerCase();
    const fault = (message: string): number =>
      read.faults.push({ line: document.frontmatter?.keyLines.get(typedKey) ?? 1, message });
    if (!KEYS.includes(key)) {
      const meant = OTHER_NAMES.get(key) ?? (key.length > 3 ? nearest(key, KEYS) : undefined);
      if (meant) fault(`There is no field "${typedKey}". Did you mean ${meant}?`);
      else read.unknownKeys.push(typedKey);
    } else if (key in read.fields) {
      fault(`${key} is given twice`);
    } else if (value !== "") {
      const parsed = v.safeParse(TaskFields, { [key]: value }, { abortEarly: true });
      if (parsed.success) Object.assign(read.fields, parsed.output);
      else fault(`${key} ${parsed.issues[0].message}`);
    }
  }
  return read;
}

function findPlaceholders(document: Markdown, fields: TaskFields): Fault[] {
  const inFields = Object.entries(fields).flatMap(([key, value]) =>
    [value].flat().map((item) => ({
      line: fieldLine(document, key) ?? 1,
      found: placeholderInField(String(item), COMMANDS.includes(key)),
    })),
  );
  const inBrief = proseLines(document).map(({ number, text }) => ({ line: number, found: placeholderInProse(text) }));
  return [...inFields, ...inBrief].flatMap(({ line, found }) =>
    found === undefined ? [] : { line, message: `${found} is a placeholder. Fill it in, or put it in backticks` },
  );
}

/** A run reads its plan once, and works no task whose file has changed since. */
export function readAsPlanned({ file, spec: { task }, sha256 }: PlannedTask): Markdown {
  const document = readMarkdown(file);
  if (document && readTask(task, document).sha256 === sha256) return document;
  throw new Refusal(
    "TASK_NOT_READY",
    `The file of ${task} has changed since the plan was read. Read it, then run again`,
    {
      next: [showTaskAction(task)],
    },
  );
}
