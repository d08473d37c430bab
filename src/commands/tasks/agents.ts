import { CLIENTS } from "../../clients/connect.ts";
import { Refusal } from "../../contract/refusal.ts";
import { findProgram } from "../../host/programs.ts";
import type { Repo } from "../../ownership/repo.ts";
import { type Agent, readVersion, requireCostKept } from "../../runner/agent.ts";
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
  jobs?: number;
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

export async function loadAgent(repo: Repo, name: string, isSandboxed: boolean, warnings: string[]): Promise<Agent> {
  const { argv, client, ...found } = await findAgent(repo, name, isSandboxed);
  warnings.push(...found.warnings);
  return { name, argv, client, version: await readVersion(repo, argv, client) };
}

/** Finds the agent of each open task before any work starts. An accepted one needs its agent only if its landing fails. */
export async function findAgents(
  repo: Repo,
  plan: Plan,
  specs: readonly TaskSpec[],
  rows: ReadonlyMap<string, TaskRow>,
  choice: Choice,
): Promise<Pick<RunRequest, "agentFor" | "agentNameOf" | "warnings">> {
  const [byName, warnings] = [new Map<string, Agent>(), [] as string[]];
  const isSandboxed = ({ sandbox }: TaskSpec): boolean => choice.sandbox === true || sandbox;
  let fallback = choice.agent;
  const agentNameOf = ({ agent }: TaskSpec): string => {
    if (agent === null) fallback ??= onlyAgent(repo, plan);
    return agent ?? fallback ?? "";
  };
  const agentFor = async (spec: TaskSpec): Promise<Agent> => {
    const name = agentNameOf(spec);
    const agent = byName.get(name) ?? (await loadAgent(repo, name, isSandboxed(spec), warnings));
    byName.set(name, agent);
    return choice.max_cost === undefined ? agent : requireCostKept(agent);
  };
  const open = specs.filter(({ task }) => rows.get(task)?.state !== "accepted");
  // With no jobs of its own, a run needs only the names.
  if (choice.jobs !== 0 && open.some(isSandboxed)) await probeHost(repo);
  for (const spec of open) await (choice.jobs === 0 ? agentNameOf : agentFor)(spec);
  return { agentFor, agentNameOf, warnings };
}
