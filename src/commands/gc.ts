import { defineCommand } from "../contract/command.ts";
import { flag } from "../contract/fields.ts";
import { atMostOne } from "../contract/input.ts";
import { note, toned } from "../contract/view.ts";
import { recordsOf } from "../records/folder.ts";
import { Collection, collectGarbage } from "../sessions/gc.ts";
import { slimEach } from "../sessions/slim.ts";
import { notYetSlimmed } from "../sessions/trash-table.ts";
import { settleAbandoned } from "../transfer/transfer.ts";
import { sweepLeftovers } from "../workspace/sweep.ts";
import { withRepoAsItIs } from "./shared/repository.ts";

export const command = defineCommand({
  summary: "Retire sessions that were interrupted, lost their worktree, or are merged",
  description:
    "Each passes the checks of `session close`. An idle session is only reported: age alone never removes anything.",
  effect: "write",
  input: {
    dry_run: flag("Only report, which is the default"),
    apply: flag("Retire the candidates"),
    merged: flag("Also take sessions that made commits and are ready to close"),
  },
  result: Collection,
  codes: [],
  run: (ctx, input) => {
    atMostOne({ "--dry-run": input.dry_run, "--apply": input.apply });
    return withRepoAsItIs(ctx, async (repo) => {
      if (input.apply) await slimEach(repo, await notYetSlimmed(repo.store));
      if (input.apply) await sweepLeftovers(repo);
      const collection = await collectGarbage(repo, input);
      // Last, because undoing a session's import needs the log that this would clear.
      if (input.apply) settleAbandoned(await recordsOf(repo));
      return collection;
    });
  },
  view: ({ apply, candidates, blocked, suspected }) => {
    const eligible = candidates.filter(({ session_id }) => !blocked.some((entry) => entry.session_id === session_id));
    const merged = candidates.some(({ reason }) => reason === "merged") ? ["--merged"] : [];
    return [
      candidates.length === 0 && note("Nothing to collect."),
      {
        rows: [
          ...eligible.map(({ branch, reason }) => [toned("good", apply ? "cleaned" : "would clean"), branch, reason]),
          ...blocked.map(({ branch, reason, message }) => [toned("bad", "blocked"), branch, `${reason}: ${message}`]),
          ...suspected.map(({ branch, idle_hours }) => [toned("warn", "idle"), branch, `for ${idle_hours} hours`]),
        ],
      },
      {
        commands: [
          ...(!apply && eligible.length > 0 ? [{ why: "Clean them", argv: ["gc", "--apply", ...merged] }] : []),
          ...(blocked[0]?.recovery_hints ?? []),
        ],
      },
    ];
  },
});
