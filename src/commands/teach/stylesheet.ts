import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { flag, Strings } from "../../contract/fields.ts";
import { done, note } from "../../contract/view.ts";
import { writeStylesheets } from "../../teach/stylesheet.ts";
import { fromRoot, selectWorkspace, withTeachLock } from "../../teach/workspaces.ts";
import { openRecords, root } from "../records/open.ts";
import { SELECTION_CODES, topic } from "./inputs.ts";

export const command = defineCommand({
  summary: "Write a course's stylesheets",
  description: "`base.css` is always rewritten. `course.css` is yours, and is written only when it is absent.",
  effect: "destructive",
  input: { topic, force: flag("Replace course.css too, losing what it holds"), root },
  positional: "topic",
  result: v.object({ root: v.string(), base: v.string(), course: v.string(), written: Strings }),
  codes: SELECTION_CODES,
  async run(ctx, input) {
    const records = await openRecords(ctx, input);
    const workspace = selectWorkspace(records, input.topic);
    const { base, course, written } = await withTeachLock(ctx, records, () => writeStylesheets(workspace, input.force));
    const shown = (file: string): string => fromRoot(records, file);
    return { root: records.root, base: shown(base), course: shown(course), written: written.map(shown) };
  },
  view: ({ course, written }) => [
    ...written.map((file) => done(`Wrote ${file}`)),
    !written.includes(course) && note(`Kept ${course}, which is yours. --force replaces it.`),
  ],
});
