import * as v from "valibot";
import type { Context } from "../contract/context.ts";
import { count } from "../contract/wording.ts";
import { childProcess, endProcessTrees } from "../host/processes.ts";
import { findProgram } from "../host/programs.ts";
import { CODEX_HOOKS_FILE } from "./codex-folder.ts";
import { isOwnCommand } from "./hook-settings.ts";
import type { Json } from "./settings-file.ts";

const PATIENCE_MS = 20_000;

/** The answer to `hooks/list`, for the one folder that is asked about. */
const Listing = v.object({
  data: v.tuple([
    v.object({
      hooks: v.array(v.object({ command: v.nullish(v.string()), enabled: v.boolean(), trustStatus: v.string() })),
      warnings: v.optional(v.array(v.string()), []),
    }),
  ]),
});

/** Approval is a hash that only Codex can compute, so Codex is asked. */
export async function findUnapprovedHooks(ctx: Context, repository: string): Promise<string[]> {
  const program = findProgram(ctx, "codex");
  if (!program) return ["codex is not on PATH, so its approval of the hooks cannot be checked"];
  const listing = await askAppServer(ctx, program, repository)
    .then((answer) => v.parse(Listing, answer).data[0])
    .catch((error: Error) => error);
  if (listing instanceof Error) return [`Codex did not say whether the hooks are approved (${listing.message})`];

  const hooks = listing.hooks.filter(({ command }) => isOwnCommand(command));
  if (hooks.length === 0) {
    const complaint = listing.warnings.find((warning) => warning.includes(CODEX_HOOKS_FILE));
    return [
      `Codex does not load the hooks${complaint ? `: ${complaint}` : ". Start `codex` in the main checkout and trust the project, and leave its `hooks` feature on"}`,
    ];
  }
  const skipped = hooks.filter(({ trustStatus, enabled }) => !enabled || !["trusted", "managed"].includes(trustStatus));
  return skipped.length === 0
    ? []
    : [
        `Codex skips ${count(skipped.length, "hook")} that you have not approved. Start \`codex\` in the main checkout and approve them`,
      ];
}

async function askAppServer(ctx: Context, program: string, repository: string): Promise<unknown> {
  const server = childProcess().spawn(program, ["app-server"], {
    cwd: repository,
    env: ctx.env,
    stdio: ["pipe", "pipe", "ignore"],
  });
  const send = (message: Json): boolean => server.stdin.write(`${JSON.stringify(message)}\n`);
  const signal = AbortSignal.any([ctx.signal, AbortSignal.timeout(PATIENCE_MS)]);
  const lines = process.getBuiltinModule("node:readline").createInterface({ input: server.stdout, signal });
  server.on("error", () => lines.close()).stdin.on("error", () => {});
  try {
    send({
      id: 1,
      method: "initialize",
      params: { clientInfo: { name: "hedgerow", version: "1" }, capabilities: { experimentalApi: true } },
    });
    for await (const line of lines) {
      const { id, result, error } = JSON.parse(line);
      if (error) throw new Error(String(error.message));
      if (id === 2) return result;
      if (id !== 1) continue;
      send({ method: "initialized" });
      send({ id: 2, method: "hooks/list", params: { cwds: [repository] } });
    }
    throw new Error("its app server gave no answer");
  } finally {
    await endProcessTrees(server.pid === undefined ? [] : [server.pid]);
  }
}
