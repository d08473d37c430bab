import { isDeepStrictEqual } from "node:util";
import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { text, warnings, wholeNumber } from "../../contract/fields.ts";
import { exactlyOne } from "../../contract/input.ts";
import { done, fields } from "../../contract/view.ts";
import { count } from "../../contract/wording.ts";
import { archiveTask } from "../../tasks/board/archive.ts";
import { withBoard } from "../../tasks/board/board.ts";
import { openRecords, root, underRoot } from "./open.ts";

const Move = v.object({ from: v.string(), to: v.string() });

export const command = defineCommand({
  summary: "Move a finished task to the archive, with its plan",
  description:
    "Every outcome must be ticked or struck out. Links to what moves, the priority list and the index follow.",
  effect: "write",
  input: {
    stem: text("stem", "The task's filename without .md"),
    pull_request: wholeNumber(0, "Choose the task whose last pull request this is"),
    root,
  },
  positional: "stem",
  result: v.object({
    task: v.string(),
    closed: v.number(),
    cut: v.number(),
    file: Move,
    plan: v.nullable(Move),
    ready: v.nullable(Move),
    warnings,
  }),
  codes: ["NO_BOARD", "NO_MATCH", "AMBIGUOUS", "EARLIER_SLICE", "NO_OUTCOMES", "OPEN_OUTCOMES", "EXISTS"],
  run: async (ctx, input) => {
    const { stem = "", pull_request: pullRequest } = input;
    exactlyOne({ "a stem": input.stem, "--pull-request": pullRequest });
    const selector = pullRequest === undefined ? { stem } : { pullRequest };
    const records = await openRecords(ctx, input);
    const archived = await withBoard(ctx, records, (resumed) =>
      resumed && isDeepStrictEqual(resumed.selector, selector) ? resumed : archiveTask(records, selector),
    ).catch(underRoot(input));
    return { ...archived.archiving, warnings: archived.warnings };
  },
  view: ({ task, closed, cut, file, plan, ready }) => [
    done(`Archived ${task}, with ${count(closed, "outcome")} closed${cut > 0 ? ` and ${cut} cut` : ""}`),
    fields({ task: file.to, plan: plan?.to, ready: ready?.to }),
  ],
});
