import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { TOOL_SETS } from "../../contract/context.ts";
import { optional } from "../../contract/fields.ts";
import { Refusal } from "../../contract/refusal.ts";

export const command = defineCommand({
  summary: "Serve the commands as MCP tools, on standard input and output",
  description: "An agent's client starts it, once `init` has registered it. It runs until its input ends.",
  effect: "write",
  input: {
    tools: optional(
      v.picklist(TOOL_SETS, "must be worker or all"),
      "The tools that a worker needs (the default), or the coordinator's too",
    ),
  },
  needsTerminal: true,
  result: v.object({}),
  codes: [],
  run: async (ctx, { tools = "worker" }) => {
    if (!ctx.serveMcp) throw new Refusal("INVALID_ARGUMENT", "This caller has no standard streams to serve MCP on");
    await ctx.serveMcp(ctx, tools);
    return {};
  },
  view: () => [],
});
