import type { Client } from "../../clients/client.ts";
import { CLIENTS } from "../../clients/connect.ts";
import { hookFaults, isConnected } from "../../clients/health.ts";
import type { Context } from "../../contract/context.ts";
import { Refusal } from "../../contract/refusal.ts";
import { didYouMean } from "../../contract/wording.ts";
import { findProgram } from "../../host/programs.ts";
import { readLayout } from "../../ownership/layout.ts";
import type { Repo } from "../../ownership/repo.ts";
import { withRepo } from "../shared/repository.ts";

export interface FoundAgent {
  argv: [string, ...string[]];
  client: Client | undefined;
  warnings: string[];
}

/** Found before any session is made for it. */
export function findAgent(ctx: Context, name: string, isSandboxed: boolean): Promise<FoundAgent> {
  return withRepo(ctx, async (repo) => {
    const { repository, config } = await readLayout(repo);
    const { agents = {} } = config;
    const client = CLIENTS.find((known) => known.name === name);
    const [program = name, ...args] = Object.hasOwn(agents, name) ? (agents[name]?.command ?? []) : [];
    const names = [...CLIENTS.map((known) => known.name), ...Object.keys(agents)];
    if (!names.includes(name))
      throw new Refusal(
        "INVALID_ARGUMENT",
        `There is no agent "${name}"${didYouMean(name, names) || `. The agents are ${names.join(", ")}`}`,
      );
    const found = findProgram({ ...ctx, cwd: repository }, program);
    if (!found)
      throw new Refusal(
        "AGENT_NOT_FOUND",
        `The agent's program, ${program}, was not found. Install it, or put it on PATH`,
        { details: { program } },
      );
    return {
      argv: [found, ...args],
      client,
      warnings: client ? await findGaps(repo, repository, client, isSandboxed) : [],
    };
  });
}

/** Why the client's hooks would not hold it to the claims. */
async function findGaps(repo: Repo, repository: string, client: Client, isSandboxed: boolean): Promise<string[]> {
  if (!isConnected(repository, client))
    return [
      `${client.title} is not connected, so nothing stops it from editing what others hold. Run \`hedgerow init --agent ${client.name}\``,
    ];
  const gaps = [];
  // In a sandbox the client has settings and approvals of its own, so the user's say nothing.
  if (!isSandboxed) for await (const { message } of hookFaults(repo, repository, client)) gaps.push(message);
  return gaps;
}
