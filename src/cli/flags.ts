import { parseArgs } from "node:util";
import type { Command } from "../contract/command.ts";
import { describeFields, type FieldInfo } from "../contract/input.ts";
import { Refusal } from "../contract/refusal.ts";
import { didYouMean } from "../contract/wording.ts";
import { HELP_FLAGS } from "./invocation.ts";

type Token = NonNullable<ReturnType<typeof parseArgs>["tokens"]>[number];
type OptionToken = Extract<Token, { kind: "option" }>;
type Input = Record<string, unknown>;

/** `splitInvocation` has read these already. */
const GLOBAL_FLAGS = ["--json", "-C"];

function fieldsByFlag(fields: FieldInfo[]): Map<string, FieldInfo> {
  return new Map(
    fields.flatMap((info) => [info.flag, info.alias].flatMap((name) => (name ? [[name, info] as const] : []))),
  );
}

function tokenize(fields: FieldInfo[], args: string[]): Token[] {
  const options = Object.fromEntries([
    ...fields.flatMap(({ pair }) => (pair ? [[pair[1], { type: "string" }]] : [])),
    ...[...fieldsByFlag(fields)].map(([name, { type, short }]) => [
      name,
      { type: type === "boolean" ? "boolean" : "string", ...(short && { short }) },
    ]),
  ]);
  return parseArgs({ args, options, strict: false, tokens: true }).tokens;
}

/** False for the `-h` of `commit -m -h`, which is the message. */
export function asksForHelp(command: Command, args: string[]): boolean {
  const isHelp = (arg = ""): boolean => HELP_FLAGS.includes(arg);
  return (
    args.some(isHelp) &&
    tokenize(describeFields(command.input), args).some(({ kind, index }) => kind === "option" && isHelp(args[index]))
  );
}

/** Turns a command's own arguments into its input. The command's schema judges the values. */
export function readFlags(command: Command, args: string[]): Input {
  const fields = describeFields(command.input);
  const byFlag = fieldsByFlag(fields);
  const followers = fields.flatMap(({ pair }) => pair?.[1] ?? []);
  const longFlags = [...byFlag.keys(), ...followers].map((name) => `--${name}`);
  const shortFlags = fields.flatMap(({ short }) => (short ? `-${short}` : []));
  const known = [...longFlags, ...shortFlags, ...GLOBAL_FLAGS];
  const tokens = tokenize(fields, args)
    .filter((token) => token.kind !== "option" || !GLOBAL_FLAGS.includes(args[token.index] ?? ""))
    .reverse();

  const input: Input = {};
  const valueGiven = (token: OptionToken): string => {
    if (token.value !== undefined && (token.inlineValue || !known.includes(token.value))) return token.value;
    throw new Refusal("MISSING_ARGUMENT", `${token.rawName} needs a value`);
  };
  for (let token = tokens.pop(); token; token = tokens.pop()) {
    if (token.kind === "option-terminator" && command.trailing)
      return { ...input, [command.trailing]: args.slice(token.index + 1) };
    if (token.kind === "option-terminator") continue;
    const info =
      token.kind === "positional" ? fields.find(({ field }) => field === command.positional) : byFlag.get(token.name);
    if (token.kind === "positional") {
      if (!info) throw new Refusal("INVALID_ARGUMENT", `Unexpected argument "${token.value}"`);
      assign(input, info, token.value);
    } else if (!info) {
      const typed = GLOBAL_FLAGS.includes(token.rawName) ? (args[token.index] ?? "") : token.rawName;
      const problem = followers.includes(token.name)
        ? `${typed} must directly follow the resource that it is for`
        : `Unknown option ${typed}${didYouMean(typed, [...longFlags, "--json", "--help"])}`;
      throw new Refusal("INVALID_ARGUMENT", problem, { details: { argument: typed } });
    } else if (info.pair) {
      const [first, second] = info.pair;
      const [value, follower] = [valueGiven(token), tokens.pop()];
      if (follower?.kind !== "option" || follower.name !== second)
        throw new Refusal(
          "MISSING_ARGUMENT",
          `${token.rawName} ${value} must be directly followed by its own --${second}`,
        );
      assign(input, info, { [first]: value, [second]: valueGiven(follower) });
    } else if (info.type !== "boolean") {
      assign(input, info, valueGiven(token));
    } else {
      if (token.value !== undefined) throw new Refusal("INVALID_ARGUMENT", `${token.rawName} takes no value`);
      input[info.field] = true;
    }
  }
  return input;
}

function assign(input: Input, { field, flag, type }: FieldInfo, value: unknown): void {
  if (type === "array") {
    input[field] ??= [];
    (input[field] as unknown[]).push(value);
  } else if (field in input) {
    throw new Refusal("INVALID_ARGUMENT", `The ${flag.replaceAll("-", " ")} was given twice`, {
      details: { argument: field },
    });
  } else {
    input[field] = type === "number" && /^-?\d+(\.\d+)?$/.test(String(value)) ? Number(value) : value;
  }
}
