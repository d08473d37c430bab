import type { WantedClaim } from "../claims/claim.ts";
import { nearbyClaims } from "../claims/claim-table.ts";
import { conflictRefusal, findConflict } from "../claims/conflict.ts";
import { showTaskAction } from "../claims/fence.ts";
import { Refusal } from "../contract/refusal.ts";
import { some } from "../contract/wording.ts";
import type { Repo } from "../ownership/repo.ts";
import { anyFolding } from "../ownership/session-table.ts";
import type { Start } from "./base.ts";
import type { Plan } from "./plan/plan.ts";
import { resourcesOf, type TaskSpec } from "./plan/spec.ts";
import { absentFrom } from "./presence.ts";
import type { TaskRow } from "./task-table.ts";

/** Why a queued task cannot be dispatched. A refusal is costly to make, so it is made only when it is thrown. */
export interface Hold {
  reason: "draft" | "dependencies" | "unlanded" | "claims";
  waiting_for: string[];
  refusal(): Promise<Refusal> | Refusal;
}

export function scopeClaims({ scope }: TaskSpec): WantedClaim[] {
  return resourcesOf(scope ?? []).map((resource) => ({ ...resource, mode: "exclusive-write" }));
}

function hold({ task }: TaskSpec, reason: Hold["reason"], waiting_for: string[], why: string): Hold {
  return {
    reason,
    waiting_for,
    refusal: () =>
      new Refusal("TASK_NOT_READY", `The task ${task} ${why}`, {
        details: { task, reason, waiting_for },
        next: [showTaskAction(waiting_for[0] ?? task, "See what holds it back")],
      }),
  };
}

export function draftHold(spec: TaskSpec): Hold {
  return hold(spec, "draft", [], "is a draft. Give it a scope");
}

/** What holds back each of the tasks that something does. `task ready` and dispatch both go by it. */
export async function findHolds(
  repo: Repo,
  { tasks, layout }: Plan,
  rows: ReadonlyMap<string, TaskRow>,
  specs: readonly TaskSpec[],
  start: Start,
): Promise<Map<string, Hold>> {
  const dependenciesOf = ({ after }: TaskSpec): string[] => after.filter((name) => tasks.has(name));
  const accepted = [...new Set(specs.flatMap(dependenciesOf))].flatMap((name) => {
    const row = rows.get(name);
    return row?.state === "accepted" ? row : [];
  });
  const absent = await absentFrom(repo, accepted, start);

  return repo.store.read(async (reader) => {
    const [nearby, folding] = [nearbyClaims(reader), await anyFolding(reader)];
    const holdOf = async (spec: TaskSpec): Promise<Hold | undefined> => {
      if (!spec.scope) return draftHold(spec);
      const open = dependenciesOf(spec).filter((name) => rows.get(name)?.state !== "accepted");
      if (open.length > 0) return hold(spec, "dependencies", open, `waits for ${some(open)} to be accepted`);
      const unlanded = dependenciesOf(spec).filter((name) => absent.has(name));
      if (unlanded.length > 0)
        return hold(spec, "unlanded", unlanded, `waits for ${some(unlanded)} to land on ${start.target}`);

      const asker = { session_id: rows.get(spec.task)?.session_id ?? "", folding, shared: layout.config.shared ?? {} };
      const conflict = await findConflict(nearby, asker, scopeClaims(spec));
      return (
        conflict && {
          reason: "claims",
          waiting_for: [conflict.held.resource],
          refusal: () => conflictRefusal(repo.store, asker, conflict),
        }
      );
    };
    const holds = new Map<string, Hold>();
    for (const spec of specs) {
      const found = await holdOf(spec);
      if (found) holds.set(spec.task, found);
    }
    return holds;
  });
}
