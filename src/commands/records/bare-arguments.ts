import * as v from "valibot";
import { Name, optional } from "../../contract/fields.ts";
import { Refusal } from "../../contract/refusal.ts";

/** A command has one positional field. This one holds the bare arguments that stand for two named fields. */
export function bareArguments(first: string, second: string): ReturnType<typeof optional<string[]>> {
  return optional(v.array(Name), `The ${first} and the ${second}, in that order`, {
    flag: "",
    value: `${first}> <${second}`,
  });
}

/** Gives the bare arguments, in order, to the fields that were not given by name. */
export function fillFrom<Field extends string>(
  words: readonly string[] = [],
  named: Record<Field, string | undefined>,
): Record<Field, string | undefined> {
  const left = [...words];
  const filled = { ...named };
  for (const field in filled) filled[field] ??= left.shift();
  if (left.length > 0) throw new Refusal("INVALID_ARGUMENT", `Unexpected argument "${left[0]}"`);
  return filled;
}

export function missing(argument: string): never {
  throw new Refusal("MISSING_ARGUMENT", `The ${argument} is required`, { details: { argument } });
}
