import * as v from "valibot";
import { explainIssue } from "../contract/input.ts";
import { Refusal } from "../contract/refusal.ts";
import { didYouMean } from "../contract/wording.ts";

const Words = v.string("must be a string");
const Switch = v.optional(v.boolean("must be true or false"));
const listOf = <Item extends v.GenericSchema>(item: Item): v.ArraySchema<Item, string> =>
  v.array(item, "must be an array");

const WebAddress = v.pipe(
  Words,
  v.check((url) => /^https?:\/\//i.test(url) && URL.canParse(url), "must be an http or https address"),
);
const Reference = v.strictObject({ title: Words, url: v.optional(WebAddress), note: v.optional(Words) });

const Block = v.variant(
  "type",
  [
    v.strictObject({ type: v.literal("heading"), level: v.picklist([1, 2], "must be 1 or 2"), text: Words }),
    v.strictObject({
      type: v.literal("paragraph"),
      text: Words,
      lede: Switch,
      cites: v.optional(listOf(v.number("must be a number"))),
    }),
    v.strictObject({ type: v.literal("list"), items: listOf(Words), ordered: Switch }),
    v.strictObject({ type: v.literal("refs"), items: listOf(Reference) }),
    v.strictObject({ type: v.literal("raw"), html: Words }),
  ],
  "must be an object whose type is heading, paragraph, list, refs or raw",
);
export type Block = v.InferOutput<typeof Block>;

const FIELDS = [...Block.options, Reference].flatMap(({ entries }) => Object.keys(entries));

/** Checks a lesson's blocks, given as an array or as its JSON. */
export function readBlocks(given: string | unknown[]): Block[] {
  const blocks = (typeof given === "string" ? parseArray(given) : given).map(readBlock);
  const refs = blocks.find((block) => block.type === "refs");
  const known = refs?.items.length ?? 0;
  for (const [index, block] of blocks.entries()) {
    if (block.type === "refs" && block !== refs) throw badBlock(index, "a lesson has only one refs block");
    if (block.type !== "paragraph" || !block.cites?.length) continue;
    if (block.lede) throw badBlock(index, "a lede cannot have cites");
    const stray = block.cites.find((cite) => !Number.isInteger(cite) || cite < 1 || cite > known);
    if (stray !== undefined) throw badBlock(index, `it cites reference ${stray}, and the lesson has ${known}`);
  }
  return blocks;
}

function parseArray(json: string): unknown[] {
  const refusal = (problem: string): Refusal =>
    new Refusal("INVALID_ARGUMENT", `The input must be a JSON array of blocks, and is ${problem}`);
  if (json.trim() === "") throw refusal("empty");
  let parsed: unknown;
  try {
    parsed = JSON.parse(json);
  } catch (error) {
    throw refusal(`not JSON: ${(error as Error).message}`);
  }
  if (!Array.isArray(parsed)) throw refusal("not an array");
  return parsed;
}

function readBlock(given: unknown, index: number): Block {
  const parsed = v.safeParse(Block, given, { abortEarly: true });
  if (parsed.success) return parsed.output;
  const [issue] = parsed.issues;
  const field = v.getDotPath(issue);
  if (issue.type === "variant") throw badBlock(index, `it ${explainIssue(issue)}`);
  if (issue.expected !== "never")
    throw badBlock(index, `${field} ${issue.input === undefined ? "is required" : explainIssue(issue)}`);
  const others = FIELDS.filter((name) => name !== issue.input);
  throw badBlock(index, `it has no field ${field}${didYouMean(String(issue.input), others)}`);
}

function badBlock(index: number, problem: string): Refusal {
  return new Refusal("INVALID_ARGUMENT", `Block ${index}: ${problem}`, { details: { index } });
}
