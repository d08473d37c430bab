import { type JsonSchema, toJsonSchema } from "@valibot/to-json-schema";
import * as v from "valibot";
import { COMMON_CODES, type Code } from "../../contract/codes.ts";
import type { Command } from "../../contract/command.ts";
import { describeFields, type FieldInfo } from "../../contract/input.ts";

export const CommandDescription = v.object({
  name: v.string(),
  aliases: v.array(v.string()),
  summary: v.string(),
  description: v.nullable(v.string()),
  effect: v.string(),
  usage: v.string(),
  options: v.array(
    v.object({
      field: v.string(),
      syntax: v.string(),
      description: v.string(),
      required: v.boolean(),
      repeatable: v.boolean(),
    }),
  ),
  input_schema: v.record(v.string(), v.unknown()),
  result_schema: v.record(v.string(), v.unknown()),
  result_version: v.number(),
  codes: v.array(v.string()),
});
export type CommandDescription = v.InferOutput<typeof CommandDescription>;

export function jsonSchemaOf(schema: v.GenericSchema): Record<string, unknown> {
  const overrideAction = ({
    valibotAction,
    jsonSchema,
  }: {
    valibotAction: { type: string };
    jsonSchema: JsonSchema;
  }): JsonSchema | undefined =>
    valibotAction.type === "metadata"
      ? (Object.fromEntries(Object.entries(jsonSchema).filter(([key]) => !HINT_KEYS.includes(key))) as JsonSchema)
      : undefined;
  return { ...toJsonSchema(schema, { errorMode: "ignore", overrideAction }) };
}

const HINT_KEYS = ["flag", "short", "alias", "value", "pair"];

function placeholder({ value, choices, flag }: FieldInfo): string {
  return `<${choices.length > 0 ? choices.join("|") : (value ?? flag)}>`;
}

function syntaxOf(info: FieldInfo): string {
  if (info.flag === "") return placeholder(info);
  const names = [info.short && `-${info.short}`, `--${info.flag}`, info.alias && `--${info.alias}`]
    .filter(Boolean)
    .join(", ");
  if (info.type === "boolean") return names;
  return `${names} ${placeholder(info)}${info.pair ? ` --${info.pair[1]} <${info.pair[1]}>` : ""}`;
}

export function describeCommand(name: string, aliases: readonly string[], command: Command): CommandDescription {
  const fields = describeFields(command.input);
  const positional = fields.find(({ field }) => field === command.positional);
  const bare = positional && `${placeholder(positional)}${positional.type === "array" ? "…" : ""}`;
  const required = fields
    .filter((info) => info.required && info !== positional)
    .map((info) => `--${info.flag} ${placeholder(info)}`);
  const codes = new Set<Code>([...command.codes, ...COMMON_CODES]);
  return {
    name,
    aliases: [...aliases],
    summary: command.summary,
    description: command.description ?? null,
    effect: command.effect,
    usage: ["hedgerow", name, bare && (positional.required ? bare : `[${bare}]`), ...required, "[options]"]
      .filter(Boolean)
      .join(" "),
    options: fields.map((info) => ({
      field: info.field,
      syntax: syntaxOf(info),
      description: info.description,
      required: info.required,
      repeatable: info.type === "array",
    })),
    input_schema: jsonSchemaOf(v.strictObject(command.input)),
    result_schema: jsonSchemaOf(command.result),
    result_version: command.resultVersion ?? 1,
    codes: [...codes],
  };
}
