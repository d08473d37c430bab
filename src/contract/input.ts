import * as v from "valibot";
import type { Command, InputOf } from "./command.ts";
import type { FlagHints } from "./fields.ts";
import { Refusal } from "./refusal.ts";
import { didYouMean } from "./wording.ts";

/** An input field, as a command line sees it. */
export interface FieldInfo extends FlagHints {
  field: string;
  flag: string;
  type: string;
  description: string;
  required: boolean;
  choices: readonly string[];
}

export function describeFields(entries: v.ObjectEntries): FieldInfo[] {
  return Object.entries(entries).map(([field, entry]) => {
    const schema = ("wrapped" in entry ? entry.wrapped : entry) as v.GenericSchema & { options?: string[] };
    return {
      field,
      flag: field.replaceAll("_", "-"),
      type: schema.type,
      description: v.getDescription(schema) ?? "",
      required: schema === entry,
      choices: schema.options ?? [],
      ...(v.getMetadata(schema) as FlagHints),
    };
  });
}

export function parseInput<Entries extends v.ObjectEntries>(
  { input: entries, positional }: Pick<Command<Entries>, "input" | "positional">,
  input: unknown,
): InputOf<Entries> {
  const parsed = v.safeParse(v.strictObject(entries), input, { abortEarly: true });
  if (parsed.success) return parsed.output;
  const [issue] = parsed.issues;
  const key = String(issue.path?.[0]?.key ?? "input");
  const info = describeFields(entries).find(({ field }) => field === key);
  const details = { argument: key };
  if (!issue.path) throw new Refusal("INVALID_ARGUMENT", `The input ${explainIssue(issue)}`, { details });
  if (!info)
    throw new Refusal("INVALID_ARGUMENT", `Unknown argument ${key}${didYouMean(key, Object.keys(entries))}`, {
      details,
    });
  const flag = key === positional ? `The ${key}` : `--${issue.path?.[2]?.key ?? info.flag}`;
  if (issue.input === undefined) throw new Refusal("MISSING_ARGUMENT", `${flag} is required`, { details });
  throw new Refusal("INVALID_ARGUMENT", `${flag} ${explainIssue(issue)}`, { details });
}

/** Completes a sentence that starts with the faulty value's name. */
export function explainIssue(issue: v.BaseIssue<unknown>): string {
  const wanted = issue.message.startsWith("Invalid") ? `must be ${issue.expected}` : issue.message;
  return `${wanted} (got ${issue.received.slice(0, 80)})`;
}

type Given = Record<string, unknown>;

function flagsGiven(flags: Given): string[] {
  return Object.keys(flags).filter((name) => flags[name] !== undefined && flags[name] !== false);
}

export function atMostOne(flags: Given): void {
  const given = flagsGiven(flags);
  if (given.length > 1) throw new Refusal("INVALID_ARGUMENT", `${given.join(" and ")} cannot be used together`);
}

export function exactlyOne(flags: Given): void {
  atMostOne(flags);
  if (flagsGiven(flags).length === 0)
    throw new Refusal("MISSING_ARGUMENT", `Give one of ${Object.keys(flags).join(", ")}`);
}

export function allOrNone(flags: Given): void {
  const names = Object.keys(flags);
  const given = flagsGiven(flags).length;
  if (given > 0 && given < names.length) throw new Refusal("MISSING_ARGUMENT", `${names.join(" and ")} go together`);
}
