import type { LimitFunction } from "p-limit";
import type { Environment } from "../contract/context.ts";
import type { Repo } from "../ownership/repo.ts";
import type { Plan } from "../tasks/plan/plan.ts";
import type { TaskSpec } from "../tasks/plan/spec.ts";
import type { Site } from "../tasks/site.ts";
import type { Agent } from "./agent.ts";
import type { Budget } from "./budget.ts";
import type { Tally } from "./tally.ts";

/** The clone in which workers run. */
export interface Ground extends Site {
  repo: Repo;
}

/** What the turns of one run share. */
export interface Run extends Ground {
  /** As it was when the run began, so that no worker can rewrite a task that has yet to start. */
  plan: Plan;
  /** Where accepted work lands. */
  branch: string;
  upstream: string | null;
  jobs: number;
  sandbox: boolean;
  agentFor(spec: TaskSpec): Promise<Agent>;
  env: Environment;
  budget: Budget | undefined;
  audits: LimitFunction;
  tally: Tally;
}
