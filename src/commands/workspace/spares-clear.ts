import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { warnings } from "../../contract/fields.ts";
import { done } from "../../contract/view.ts";
import { count } from "../../contract/wording.ts";
import { readLayout } from "../../ownership/layout.ts";
import { listSpares } from "../../workspace/spare-table.ts";
import { dropSpares } from "../../workspace/spares.ts";
import { withRepo } from "../shared/repository.ts";

export const command = defineCommand({
  summary: "Remove the spare worktrees",
  effect: "write",
  input: {},
  result: v.object({ removed: v.number(), warnings }),
  codes: [],
  run: (ctx) =>
    withRepo(ctx, async (repo) => {
      const { removed, used } = await dropSpares(repo, await readLayout(repo), "all");
      const busy = await listSpares(repo.store);
      return {
        removed,
        warnings: [
          ...used.map((folder) => `${folder} was changed since it was prepared, so it stays on disk`),
          ...busy.map(({ worktree }) => `${worktree} is being prepared or taken right now`),
        ],
      };
    }),
  view: ({ removed }) => [done(`Removed ${count(removed, "spare")}`)],
});
