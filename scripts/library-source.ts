// The library's functions and types, written out from the catalog. Types that were inferred from the schemas would
// need Valibot's types and the whole core's in every consumer's project, and would lose the fields' descriptions.

import type { JsonSchema } from "@valibot/to-json-schema";
import * as v from "valibot";
import { LifecycleCommand, LifecycleName, TransitionDecision } from "../src/api/moves.ts";
import { SessionObservation } from "../src/api/observation.ts";
import { Claim } from "../src/claims/claim.ts";
import { Mode } from "../src/claims/modes.ts";
import { listCommands } from "../src/commands/catalog.ts";
import { jsonSchemaOf } from "../src/commands/shared/describe.ts";
import { CODES } from "../src/contract/codes.ts";
import { describeFields } from "../src/contract/input.ts";
import { NextAction } from "../src/contract/refusal.ts";
import { SessionRecord } from "../src/ownership/session.ts";
import { Inspection } from "../src/sessions/inspect.ts";
import { Integration } from "../src/sessions/proof.ts";
import { docComment, shapeOf, typeOf } from "./schema-type.ts";

const HEADER = `// Generated from the command catalog by \`npm run docs\`.
// biome-ignore-all format: generated
// biome-ignore-all assist/source/organizeImports: generated`;

const NAMED: Record<string, v.GenericSchema> = {
  Claim,
  Integration,
  Lifecycle: LifecycleName,
  LifecycleCommand,
  Mode,
  NextAction,
  SessionObservation,
  SessionRecord,
  SessionState: v.omit(Inspection, ["session"]),
  TransitionDecision,
};

const SUCCESS = `/** What every result has, beside its own fields. */
export type Success = { ok: true; command: string; schema_version: number; warnings: string[] };`;

const functionName = (command: string): string =>
  command.replace(/[ -](.)/g, (_, first: string) => first.toUpperCase());
const typeName = (command: string): string => functionName(` ${command}`);

export async function libraryFunctions(): Promise<string> {
  const functions = (await listCommands()).map(({ name, command }) => {
    const optional = describeFields(command.input).some(({ required }) => required) ? "" : "?";
    const parameters = `input${optional}: T.${typeName(name)}Input, options?: CallOptions`;
    return `${docComment(`${command.summary}. ${command.description ?? ""}`.trim())}
export function ${functionName(name)}(${parameters}): Promise<T.${typeName(name)}Result> {
  return callCommand("${name}", input, options);
}`;
  });
  const imports = `import { callCommand } from "./call.ts";
import type { CallOptions } from "./options.ts";
import type * as T from "./types.generated.ts";`;
  return `${[HEADER, imports, ...functions].join("\n\n")}\n`;
}

export async function libraryTypes(): Promise<string> {
  const schemaOf = (schema: v.GenericSchema): JsonSchema => jsonSchemaOf(schema) as JsonSchema;
  const named = new Map(Object.entries(NAMED).map(([name, schema]) => [shapeOf(schemaOf(schema)), name]));
  const resultOf = (schema: JsonSchema): string =>
    Object.keys(schema.properties ?? { any: true }).length === 0 ? "Success" : `Success & ${typeOf(schema, named)}`;
  const types = [
    `export type Code =\n${Object.keys(CODES)
      .map((code) => `  | "${code}"`)
      .join("\n")};`,
    SUCCESS,
    ...Object.entries(NAMED).map(([name, schema]) => `export type ${name} = ${typeOf(schemaOf(schema), named)};`),
    ...(await listCommands()).flatMap(({ name, command }) => [
      `export type ${typeName(name)}Input = ${typeOf(schemaOf(v.strictObject(command.input)), named)};`,
      `export type ${typeName(name)}Result = ${resultOf(schemaOf(command.result))};`,
    ]),
  ];
  return `${[HEADER, ...types].join("\n\n")}\n`;
}
