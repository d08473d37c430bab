import type { Run } from "../run-state.ts";

const PATIENCE_MS = 2000;

/** Call it with the agents that are on offer while no host works at all. It says once for each why the run stands still. */
export function idleNotice({ repo, tally }: Run): (agents: readonly string[]) => void {
  const told = new Set<string>();
  let since: number | undefined;
  return (agents) => {
    const now = repo.now().getTime();
    since = agents.length > 0 ? (since ?? now) : undefined;
    if (now - (since ?? now) < PATIENCE_MS) return;
    for (const agent of agents) {
      if (!told.has(agent))
        tally.show(`No host has taken the tasks for ${agent}. Start \`hedgerow work --agent ${agent}\` on one`);
      told.add(agent);
    }
  };
}
