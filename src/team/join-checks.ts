import { claimsOf, nearbyClaims } from "../claims/claim-table.ts";
import { conflictRefusal, findConflict } from "../claims/conflict.ts";
import { openLeases } from "../claims/lease-table.ts";
import type { SharedFiles } from "../claims/shared.ts";
import { Refusal } from "../contract/refusal.ts";
import { some } from "../contract/wording.ts";
import { openBranches, openSessions } from "../ownership/session-table.ts";
import { listIntents } from "../store/intents.ts";
import type { Reader } from "../store/store.ts";
import { taskRows } from "../tasks/task-table.ts";

/** Work that is under way would go on in the store that is being left. */
export async function requireQuiet(local: Reader): Promise<void> {
  const [intent] = await listIntents(local);
  const [lease] = await openLeases(local);
  const what = intent ? `A ${intent.kind}` : lease && `The task ${lease.task}`;
  if (what)
    throw new Refusal("LOCK_CONTENTION", `${what} is under way in this clone. Join once it has ended`, {
      next: [{ id: "see-status", why: "See what is going on", argv: ["status"] }],
    });
}

/** The team's rules must hold for what a clone brings with it, as they would have had it been there all along. */
export async function requireCompatible(
  local: Reader,
  team: Reader,
  { shared, leaveTasks, argv }: { shared: SharedFiles; leaveTasks: boolean; argv: string[] },
): Promise<void> {
  const [branches, nearby] = [new Set(await openBranches(team)), nearbyClaims(team)];
  for (const { session_id, branch, folding } of await openSessions(local)) {
    if (branches.has(branch))
      throw new Refusal(
        "BRANCH_ALREADY_EXISTS",
        `Another host has a session on ${branch}. Land or discard one of the two, then join`,
        {
          details: { branch },
          next: [
            {
              id: "inspect-session",
              why: "See this clone's, without HEDGEROW_DATABASE_URL",
              argv: ["session", "inspect", branch],
            },
          ],
        },
      );
    const asker = { session_id, folding, shared };
    const conflict = await findConflict(nearby, asker, await claimsOf(local, session_id));
    if (!conflict) continue;
    const { code, message, details } = await conflictRefusal(team, asker, conflict);
    const { resource } = conflict.wanted;
    throw new Refusal(code, `${branch} cannot bring its claim with it: ${message}`, {
      details,
      next: [
        {
          id: "release",
          why: "Release it, without HEDGEROW_DATABASE_URL, then join",
          argv: ["session", "release", resource, "--session", branch, "--force"],
        },
      ],
    });
  }
  const theirs = await taskRows(team);
  const twins = leaveTasks ? [] : [...(await taskRows(local)).keys()].filter((task) => theirs.has(task));
  if (twins.length > 0)
    throw new Refusal("EXISTS", `The team has its own record of the task ${some(twins)}`, {
      next: [
        {
          id: "leave-tasks",
          why: "Join without this clone's task records. Their sessions come as ordinary ones",
          argv: [...argv, "--leave-tasks"],
        },
      ],
    });
}
