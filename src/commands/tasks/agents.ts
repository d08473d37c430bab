import { CLIENTS } from "../../clients/connect.ts";
import { Refusal } from "../../contract/refusal.ts";
import { findProgram } from "../../host/programs.ts";
import type { Repo } from "../../ownership/repo.ts";
import { type Agent, readVersion } from "../../runner/agent.ts";
import type { RunRequest } from "../../runner/run.ts";
import { probeHost } from "../../sandbox/probe.ts";
import type { Plan } from "../../tasks/plan/plan.ts";
import type { TaskSpec } from "../../tasks/plan/spec.ts";
import type { TaskRow } from "../../tasks/task-table.ts";
import { findAgent } from "../agents/find-agent.ts";

interface Choice {
  agent?: string;
  sandbox?: boolean;
  max_cost?: number;
}

/** The one that is configured, or else the one client that is installed. */
function onlyAgent(repo: Repo, { layout }: Plan): string {
  const configured = Object.keys(layout.config.agents ?? {});
  const names =
    configured.length > 0 ? configured : CLIENTS.map(({ name }) => name).filter((name) => findProgram(repo, name));
  if (names[0] !== undefined && names.length === 1) return names[0];
  if (names.length > 1) throw new Refusal("MISSING_ARGUMENT", `Choose an agent with --agent: ${names.join(" or ")}`);
  throw new Refusal(
    "AGENT_NOT_FOUND",
    'No agent was found. Install Claude Code or Codex, or name a command under "agents" in hedgerow.json',
  );
}

/** Finds each agent that the run needs before any work starts. */
export async function findAgents(
  repo: Repo,
  plan: Plan,
  specs: readonly TaskSpec[],
  rows: ReadonlyMap<string, TaskRow>,
  choice: Choice,
): Promise<Pick<RunRequest, "agentFor" | "warnings">> {
  const [byName, byTask, warnings] = [new Map<string, Agent>(), new Map<string, Agent>(), [] as string[]];
  const open = specs.filter(({ task }) => rows.get(task)?.state !== "accepted");
  const isSandboxed = ({ sandbox }: TaskSpec): boolean => choice.sandbox === true || sandbox;
  if (open.some(isSandboxed)) await probeHost(repo);
  let fallback = choice.agent;
  // An accepted task needs an agent only if its landing fails, so `run --land` must work with none.
  for (const spec of choice.agent === undefined ? open : specs) {
    if (spec.agent === null) fallback ??= onlyAgent(repo, plan);
    const name = spec.agent ?? fallback ?? "";
    let agent = byName.get(name);
    if (!agent) {
      const { argv, client, ...found } = await findAgent(repo, name, isSandboxed(spec));
      if (choice.max_cost !== undefined && client?.name !== "claude")
        throw new Refusal(
          "INVALID_ARGUMENT",
          `--max-cost cannot be enforced, because ${name} does not report its cost`,
        );
      agent = { name, argv, client, version: await readVersion(repo, argv, client) };
      byName.set(name, agent);
      warnings.push(...found.warnings);
    }
    byTask.set(spec.task, agent);
  }
  return {
    warnings,
    agentFor(task) {
      const agent = byTask.get(task);
      if (agent) return agent;
      throw new Refusal("MISSING_ARGUMENT", "It needs a worker again. Run again, with --agent if there are several");
    },
  };
}
