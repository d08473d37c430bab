import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { Strings, wholeNumber } from "../../contract/fields.ts";
import { enforceLimit } from "../../contract/limits.ts";
import { done } from "../../contract/view.ts";
import { count } from "../../contract/wording.ts";
import { readLayout } from "../../ownership/layout.ts";
import { requireSafePlace } from "../../sessions/placement.ts";
import { defaultTarget } from "../../sessions/starting-point.ts";
import { scratchRoot } from "../../workspace/scratch.ts";
import { fillSpares } from "../../workspace/spare-fill.ts";
import { listSpares } from "../../workspace/spare-table.ts";
import { withRepo, withStoreMade } from "../shared/repository.ts";

export const command = defineCommand({
  summary: "Prepare worktrees ahead, already set up, for `session create` to take",
  effect: "write",
  input: { count: wholeNumber(0, "How many the pool should hold. Default: the configured `spares`, else 1") },
  result: v.object({ created: v.number(), spares: Strings }),
  codes: ["INVALID_BASE_REF", "INVALID_BRANCH", "INVALID_WORKTREE", "SETUP_FAILED"],
  run: (ctx, input) =>
    withRepo(ctx, async (repo, opened) => {
      enforceLimit("spares", input.count ?? 0);
      const layout = await readLayout(repo);
      requireSafePlace(repo, layout.repository, scratchRoot(layout));
      const { tip } = await defaultTarget(repo, layout);
      return withStoreMade(repo, opened, async (stored) => {
        const created = await fillSpares(stored, layout, tip, input.count ?? layout.config.spares ?? 1);
        return {
          created,
          spares: (await listSpares(stored.store)).filter(({ ready }) => ready).map(({ worktree }) => worktree),
        };
      });
    }),
  view: ({ created, spares }) => [done(`${count(spares.length, "spare")} ready (${created} new)`)],
});
