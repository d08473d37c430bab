import * as v from "valibot";

/** How a field is typed on a command line, where its name and type do not say it all. */
export type FlagHints = {
  /** The flag's name. Default: the field's, with dashes. Empty for a field that is only positional. */
  flag?: string;
  short?: string;
  alias?: string;
  /** What help calls the value. */
  value?: string;
  /** For a list of objects: the flag gives the first key, and the flag directly after it gives the second. */
  pair?: readonly [string, string];
};

type Field<T> = v.GenericSchema<T, T>;
type Optional<T> = v.OptionalSchema<Field<T>, undefined>;

export function required<T>(schema: Field<T>, description: string, hints: FlagHints = {}): Field<T> {
  return v.pipe(schema, v.description(description), v.metadata(hints));
}

export function optional<T>(schema: Field<T>, description: string, hints: FlagHints = {}): Optional<T> {
  return v.optional(required(schema, description, hints));
}

/** Text that can be passed on to the operating system. */
export const Text: Field<string> = v.pipe(v.string(), v.regex(/^[^\0]*$/, "must not hold a NUL character"));
export const Name: Field<string> = v.pipe(Text, v.nonEmpty("must not be empty"));

export function text(value: string, description: string, hints: FlagHints = {}): Optional<string> {
  return optional(Name, description, { value, ...hints });
}

/** Paths are judged when they are read against a worktree, so that each fault gets its own code. */
export function paths(flag: string, description: string): Optional<string[]> {
  return optional(v.array(v.string()), description, { flag, value: "path" });
}

export function flag(description: string, hints: FlagHints = {}): Optional<boolean> {
  return optional(v.boolean(), description, hints);
}

export function wholeNumber(least: number, description: string, value = "n"): Optional<number> {
  const message = `must be a whole number, ${least} or more`;
  const schema = v.pipe(
    v.number(message),
    v.integer(message),
    v.minValue(least, message),
    v.maxValue(Number.MAX_SAFE_INTEGER, "is too large"),
  );
  return optional(schema, description, { value });
}

export const Strings = v.array(v.string());
export const paged = { total: v.number(), truncated: v.boolean() };
export const warnings = v.array(v.string());
