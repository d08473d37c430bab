import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { listedState } from "../../tasks/overview.ts";
import { readPlan } from "../../tasks/plan/plan.ts";
import { taskRows } from "../../tasks/task-table.ts";
import { withTasks } from "./shared.ts";

/** Mermaid reads quotes, markup and backticks inside a label, and takes `#34;` for a character. */
function label(text: string): string {
  return text.replace(/[^\p{L}\p{N} ._:-]/gu, (character) => `#${character.codePointAt(0)};`);
}

export const command = defineCommand({
  summary: "Draw the plan as a Mermaid flowchart",
  effect: "read",
  input: {},
  result: v.object({ mermaid: v.string() }),
  codes: [],
  run: (ctx) =>
    withTasks(ctx, async (repo) => {
      const [{ tasks }, rows] = [await readPlan(repo), await taskRows(repo.store)];
      const specs = [...tasks.values()].map(({ spec }) => spec);
      const ids = new Map(specs.map(({ task }, place) => [task, `t${place + 1}`]));
      const nodes = specs.map(
        (spec) => `  ${ids.get(spec.task)}["${label(`${spec.task}: ${listedState(spec, rows.get(spec.task))}`)}"]`,
      );
      const edges = specs.flatMap(({ task, after }) =>
        after.filter((name) => ids.has(name)).map((name) => `  ${ids.get(name)} --> ${ids.get(task)}`),
      );
      return { mermaid: `${["flowchart LR", ...nodes, ...edges].join("\n")}\n` };
    }),
  view: ({ mermaid }) => [{ verbatim: mermaid }],
});
