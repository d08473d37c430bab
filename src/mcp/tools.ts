import path from "node:path";
import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import * as v from "valibot";
import { type CommandName, entryOf, listCommands } from "../commands/catalog.ts";
import { execute } from "../commands/execute.ts";
import { jsonSchemaOf } from "../commands/shared/describe.ts";
import type { Code } from "../contract/codes.ts";
import type { Command } from "../contract/command.ts";
import { at, type Context, type ToolSet } from "../contract/context.ts";
import { Strings, text, warnings } from "../contract/fields.ts";
import { parseInput } from "../contract/input.ts";
import { NextAction } from "../contract/refusal.ts";

export interface ServedTool {
  /** Its command's name. */
  name: string;
  about: Tool;
  run(ctx: Context, input: object): Promise<object>;
}

/** Clients commonly give a call up after a minute. A refusal before that says who is in the way. */
const DEFAULT_WAIT_SECONDS = 50;

/** A command that can raise one of these can reach a remote. */
const NETWORK_CODES: readonly Code[] = ["FETCH_FAILED", "PUSH_FAILED"];

const Envelope = { command: v.string(), schema_version: v.number() };
const Failure = v.object({
  ok: v.literal(false),
  ...Envelope,
  code: v.string(),
  message: v.string(),
  details: v.object({ next_actions: v.array(NextAction), safe_actions: Strings }),
});

/** The tools of a set, by the names that a client calls them. */
export async function listTools(set: ToolSet): Promise<Map<string, ServedTool>> {
  const tools = (await listCommands())
    .filter(({ name, command }) => {
      const { tool } = entryOf(name as CommandName);
      return tool !== "never" && !command.needsTerminal && !command.stdin && (set === "all" || tool === "worker");
    })
    .map(({ name, command }) => toolOf(name, command));
  return new Map(tools.map((tool) => [tool.about.name, tool]));
}

/** A call may name its folder. It cannot follow, and it waits only for a time. */
function toolOf(name: string, command: Command): ServedTool {
  const { follow, ...own } = command.input;
  const input = {
    ...own,
    cwd: text("dir", "The folder to run in, such as your worktree. Default: where the server started"),
  };
  const waits = "wait" in own && "timeout" in own;
  const limit = waits && `A wait gives up after ${DEFAULT_WAIT_SECONDS} s, unless you set timeout.`;
  const description = [command.description, limit].filter(Boolean).join(" ");
  return {
    name,
    about: describeTool(name, { ...command, input, description }),
    async run(ctx, given) {
      const { cwd = ".", ...rest }: Record<string, unknown> = parseInput({ ...command, input }, given);
      const bounded = waits && rest.wait ? { timeout: DEFAULT_WAIT_SECONDS, ...rest } : rest;
      return execute(at(ctx, path.resolve(ctx.cwd, String(cwd))), command, bounded);
    },
  };
}

function describeTool(name: string, command: Command): Tool {
  const openWorldHint = command.codes.some((code) => NETWORK_CODES.includes(code));
  const result = jsonSchemaOf(command.result);
  const envelope = jsonSchemaOf(v.object({ ok: v.literal(true), ...Envelope, warnings }));
  return {
    name: name.replaceAll(/[ -]/g, "_"),
    title: `hedgerow ${name}`,
    description: `${command.summary}. ${command.description ?? ""}`.trim(),
    inputSchema: forClients(jsonSchemaOf(v.strictObject(command.input))),
    // The SDK's client checks a refusal against this schema too.
    outputSchema: forClients({ anyOf: [{ allOf: [envelope, result] }, jsonSchemaOf(Failure)] }),
    annotations: {
      readOnlyHint: command.effect === "read",
      // The trash cannot undo what was forced on a remote.
      destructiveHint: command.effect === "destructive" || (openWorldHint && "force" in command.input),
      openWorldHint,
    },
  };
}

/** Drops the dialect's name, and the pattern against NUL, which a model would read on every text field. */
function forClients(schema: object): Tool["inputSchema"] {
  const keep = (key: string, value: unknown): unknown =>
    key === "$schema" || (key === "pattern" && value === "^[^\\0]*$") ? undefined : value;
  return { type: "object", ...JSON.parse(JSON.stringify(schema, keep)) };
}
