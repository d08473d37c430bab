import path from "node:path";
import * as v from "valibot";
import { hasWildcard } from "../../claims/pattern.ts";
import { LIMITS } from "../../contract/limits.ts";

// The frontmatter's fields. Every scalar arrives as the text that was typed, so `007` and `true` stay as they are.

const Text = v.pipe(v.string("must be text"), v.trim(), v.excludes("\0", "must not hold a NUL character"));
const Item = v.pipe(Text, v.nonEmpty("has an empty entry"));

function listOf(item: v.GenericSchema<string>): v.GenericSchema<unknown, string[]> {
  return v.pipe(
    v.unknown(),
    v.transform((value) => (Array.isArray(value) ? value : [value])),
    v.array(item),
  );
}

/** For names, where `a, b` without brackets would silently be read as one. */
function namesOf(item: v.GenericSchema<string>): v.GenericSchema<unknown, string[]> {
  return v.pipe(
    v.unknown(),
    v.check((value) => !(typeof value === "string" && /,\s/.test(value)), "must be a list, as in [a, b]"),
    listOf(item),
    v.transform((names) => [...new Set(names)]),
  );
}

function refusing(form: RegExp, problem: string): v.CheckAction<string, (issue: v.CheckIssue<string>) => string> {
  return v.check(
    (text) => !form.test(text),
    ({ input }) => `has ${input}, which ${problem}`,
  );
}

function fromRoot(typed: string): string {
  const normal = path.posix.normalize(typed);
  const bare = normal.replace(/\/$/, "");
  return hasWildcard(bare) && normal !== bare && path.posix.basename(bare) !== "**" ? `${bare}/**` : bare;
}

const RepositoryPath = v.pipe(
  Item,
  v.maxLength(LIMITS.pattern_characters, `has an entry of more than ${LIMITS.pattern_characters} characters`),
  refusing(/^(\/|~\/|[A-Za-z]:[\\/])/, "is absolute. Give it from the repository's root"),
  refusing(/\\/, "holds a backslash. Separate folders with /"),
  refusing(/^!/, "starts with !. Put what to leave out under exclude"),
  refusing(/\{[^{}]*,[^{}]*\}/, "holds braces, and those are not wildcards. List each alternative"),
  v.transform(fromRoot),
  refusing(/^\.\.(\/|$)/, "is outside the repository"),
  refusing(/(^|\/)\.git(\/|$)/i, "is inside .git"),
);

const Stem = v.pipe(
  Item,
  v.transform((name) => name.replace(/\.md$/i, "")),
);

const SECONDS_IN: Record<string, number> = { "": 1, s: 1, m: 60, h: 3600 };
const DURATION = /^(\d+(?:\.\d+)?) ?(?:(s)(?:ec|econds?)?|(m)(?:in|inutes?)?|(h)(?:ours?)?)?$/i;
const DURATION_MESSAGE = "must be a time such as 90s, 20m or 2h";

const Duration = v.pipe(
  Text,
  v.transform((text) => {
    const [, amount, ...units] = DURATION.exec(text) ?? [];
    return Number(amount) * (SECONDS_IN[units.join("").toLowerCase()] ?? 1);
  }),
  v.number(DURATION_MESSAGE),
  v.gtValue(0, DURATION_MESSAGE),
);

export const TaskFields = v.partial(
  v.object({
    title: Text,
    description: Text,
    scope: namesOf(RepositoryPath),
    exclude: namesOf(RepositoryPath),
    frozen: namesOf(RepositoryPath),
    after: namesOf(Stem),
    verify: listOf(Item),
    retries: v.pipe(Text, v.regex(/^\d{1,4}$/, "must be a whole number from 0 to 9999"), v.transform(Number)),
    agent: Text,
    model: Text,
    method: Text,
    timeout: Duration,
    sandbox: v.pipe(
      Text,
      v.regex(/^(true|yes|on|false|no|off)$/i, "must be true or false"),
      v.transform((word) => /^(true|yes|on)$/i.test(word)),
    ),
    review: Text,
    rollback: Text,
  }),
);
export type TaskFields = v.InferOutput<typeof TaskFields>;
