import pLimit from "p-limit";
import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { flag, Name, optional, warnings, wholeNumber } from "../../contract/fields.ts";
import { enforceLimit, LIMITS } from "../../contract/limits.ts";
import { Refusal } from "../../contract/refusal.ts";
import { note } from "../../contract/view.ts";
import { count } from "../../contract/wording.ts";
import { teamRemoteOf } from "../../ownership/target-copy.ts";
import { type Agent, workerEnvironment } from "../../runner/agent.ts";
import { busy, ifSole, workLockName } from "../../runner/locks.ts";
import { openTally, whileTicking } from "../../runner/tally.ts";
import { takeOffers } from "../../runner/team/take-offers.ts";
import { JOIN_TEAM } from "../../store/membership.ts";
import { readPlan } from "../../tasks/plan/plan.ts";
import { requireCoordinator } from "../../tasks/roles.ts";
import { siteOf } from "../../tasks/site.ts";
import { withRepo } from "../shared/repository.ts";
import { loadAgent } from "../tasks/agents.ts";

const Worked = v.object({ task: v.string(), outcome: v.picklist(["done", "left", "held", "given-up"]) });

export const command = defineCommand({
  summary: "Take the tasks that a `run` on any host of the team offers, and work them here",
  description: "It runs until Ctrl-C, which ends its workers, keeps their work and frees their tasks.",
  effect: "write",
  input: {
    jobs: wholeNumber(1, `How many workers run at once. Default: ${LIMITS.default_jobs}`),
    agents: optional(
      v.array(Name),
      "An agent whose tasks to take, such as claude. Default: those under agents in hedgerow.json",
      { flag: "agent", value: "name" },
    ),
    until_done: flag("Exit once a run has come and gone"),
  },
  needsTerminal: true,
  result: v.object({ host: v.string(), tasks: v.array(Worked), warnings }),
  codes: ["NOT_COORDINATOR", "COORDINATOR_BUSY", "AGENT_NOT_FOUND"],
  run: (ctx, { jobs = LIMITS.default_jobs, until_done = false, ...input }) =>
    withRepo(ctx, async (caller) => {
      const { host, team } = caller.store;
      enforceLimit("jobs", jobs);
      if (!team || !teamRemoteOf(caller))
        throw new Refusal("STORE_UNAVAILABLE", "This clone is in no team with a remote, so nobody can offer it tasks", {
          next: [JOIN_TEAM],
        });
      await requireCoordinator(caller);
      const plan = await readPlan(caller);
      const [agents, notes] = [new Map<string, Agent>(), [] as string[]];
      for (const name of input.agents ?? Object.keys(plan.layout.config.agents ?? {}))
        agents.set(name, await loadAgent(caller, name, false, notes));
      if (agents.size === 0)
        throw new Refusal(
          "AGENT_NOT_FOUND",
          'This host names no agent. Give --agent claude or --agent codex, or set "agents" in hedgerow.json',
        );

      const tally = openTally(caller, []);
      const tasks: v.InferOutput<typeof Worked>[] = [];
      const result = await ifSole(caller, workLockName(host), async (locked) => {
        const repo = { ...locked, progress: (): void => {} };
        team.waitOutOutages(repo.signal, tally.show);
        for (const news of [...notes, `${host} takes tasks for ${[...agents.keys()].join(", ")}, ${jobs} at a time`])
          tally.show(news);
        const ground = {
          ...siteOf(plan),
          repo,
          plan,
          jobs,
          agents,
          tally,
          upstream: null,
          env: workerEnvironment(repo),
          audits: pLimit(jobs),
        };
        await whileTicking(
          tally,
          takeOffers(ground, until_done, (task, outcome) => tasks.push({ task, outcome: outcome?.end ?? "given-up" })),
        );
        return { host, tasks, warnings: notes };
      });
      if (result) return result;
      throw await busy(caller, workLockName(host), "taking tasks on this host");
    }),
  view: ({ host, tasks }) => [
    note(
      `${host} finished ${count(tasks.filter(({ outcome }) => outcome === "done").length, "task")} of the ${tasks.length} that it took.`,
    ),
  ],
});
