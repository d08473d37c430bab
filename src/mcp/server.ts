import { setTimeout as sleep } from "node:timers/promises";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { RequestHandlerExtra } from "@modelcontextprotocol/sdk/shared/protocol.js";
import {
  CallToolRequestSchema,
  type CallToolResult,
  ErrorCode,
  ListToolsRequestSchema,
  McpError,
  type ServerNotification,
  type ServerRequest,
} from "@modelcontextprotocol/sdk/types.js";
import { version } from "../../package.json" with { type: "json" };
import { withOwnSignal } from "../api/own-signal.ts";
import type { Context, ToolSet } from "../contract/context.ts";
import { failure, success } from "../contract/envelope.ts";
import { asRefusal } from "../contract/refusal.ts";
import { didYouMean } from "../contract/wording.ts";
import { listTools, type ServedTool } from "./tools.ts";

const INSTRUCTIONS = `Hedgerow lets many agents work in one Git repository. Each has a session: a worktree, a branch and claims on files.
Work in your own worktree (session_create makes one), and pass it as cwd. Claim before you edit, then commit and land. status shows the others.
A refusal names its cause, and details.next_actions gives the ways on as arguments to the hedgerow command: "session claim" is the tool session_claim, and --all-claimed is its field all_claimed. Never work around another session's claim.`;

/** For a client that sends its requests and closes the pipe, expecting answers. */
const LAST_ANSWERS_MS = 1000;

/** Serves until the client goes or the context is cancelled, and returns once every call has undone or finished its work. */
export async function serve(ctx: Context, set: ToolSet): Promise<void> {
  const tools = await listTools(set);
  const running = new Set<Promise<unknown>>();
  // The SDK's higher-level server wants Zod schemas, and would answer bad input in words of its own.
  const server = new Server({ name: "hedgerow", version }, { capabilities: { tools: {} }, instructions: INSTRUCTIONS });
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: [...tools.values()].map(({ about }) => about) }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, request) => {
    const call = callTool(ctx, tools.get(params.name) ?? (await refuseUnknown(params.name)), params.arguments, request);
    running.add(call);
    return call.finally(() => running.delete(call));
  });

  const closed = new Promise<void>((resolve) => {
    server.onclose = resolve;
  });
  // Closing aborts the calls that are still running.
  const close = (): void => void server.close();
  const closeAfterAnswers = async (): Promise<void> => {
    await Promise.race([Promise.allSettled(running), sleep(LAST_ANSWERS_MS, undefined, { ref: false })]);
    setImmediate(close);
  };
  process.stdin.once("end", () => void closeAfterAnswers()).once("error", close);
  // Each answer that waits for a full pipe listens on it.
  process.stdout.setMaxListeners(0).on("error", close);
  ctx.signal.addEventListener("abort", close);
  ctx.signal.throwIfAborted();

  await server.connect(new StdioServerTransport());
  await closed;
  await Promise.allSettled(running);
  // The process may exit next, so what is written has to be out.
  if (process.stdout.writableLength > 0 && !ctx.signal.aborted)
    await new Promise((resolve) => process.stdout.write("", resolve));
}

async function callTool(
  ctx: Context,
  { name, run }: ServedTool,
  input: object | undefined,
  request: RequestHandlerExtra<ServerRequest, ServerNotification>,
): Promise<CallToolResult> {
  const progressToken = request._meta?.progressToken;
  let step = 0;
  const progress = (message: string): void => {
    if (progressToken === undefined) return;
    request
      .sendNotification({ method: "notifications/progress", params: { progressToken, progress: ++step, message } })
      .catch(() => {});
  };
  const envelope = await withOwnSignal(request.signal, (signal) => run({ ...ctx, signal, progress }, input ?? {})).then(
    (result) => success(name, result),
    (error) => failure(name, asRefusal(error)),
  );
  return {
    content: [{ type: "text", text: JSON.stringify(envelope) }],
    structuredContent: { ...envelope },
    isError: !envelope.ok,
  };
}

async function refuseUnknown(name: string): Promise<never> {
  const all = await listTools("all");
  const hint = all.has(name) ? " in this set. `hedgerow mcp --tools all` serves it" : didYouMean(name, [...all.keys()]);
  throw new McpError(ErrorCode.InvalidParams, `There is no tool "${name}"${hint}`);
}
