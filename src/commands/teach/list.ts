import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { line, note, toned, type View } from "../../contract/view.ts";
import { localDate } from "../../records/size.ts";
import { describeWorkspace, Overview } from "../../teach/overview.ts";
import { nextOrdinal, selectWorkspaces } from "../../teach/workspaces.ts";
import { openRecords, root } from "../records/open.ts";
import { anyTopic, SELECTION_CODES } from "./inputs.ts";

export const command = defineCommand({
  summary: "List the courses, and what is due to be revisited",
  description: "With a topic, it also gives that course's files and glossary.",
  effect: "read",
  input: { topic: anyTopic, root },
  positional: "topic",
  result: v.object({ root: v.string(), workspaces: v.array(Overview), next: v.string() }),
  codes: SELECTION_CODES,
  async run(ctx, input) {
    const records = await openRecords(ctx, input);
    const workspaces = selectWorkspaces(records, input.topic).map((workspace) =>
      describeWorkspace(workspace, localDate(ctx.now().getTime()), input.topic !== undefined),
    );
    return { root: records.root, workspaces, next: nextOrdinal(records) };
  },
  view: ({ workspaces }) => [
    workspaces.length === 0 && note("There are no courses."),
    {
      columns: ["course", "title", "lessons", "records", "reference", "terms", "missing"],
      rows: workspaces.map(({ folder, title, lessons, records, reference, terms, missing }) => [
        ...[folder, title, lessons, records, reference, terms],
        toned("warn", missing.join(", ")),
      ]),
    },
    ...workspaces.flatMap(filesView),
    workspaces.some(({ due }) => due.length > 0) && line(),
    {
      columns: ["revisit", "course", "due", "rung", "on a hit", "on a miss"],
      rows: workspaces.flatMap(({ folder, due }) =>
        due.map(({ item, date, overdue, rung, hit, miss }) => {
          return [item, folder, overdue ? toned("warn", `${date} (now)`) : date, rung, hit, miss];
        }),
      ),
    },
  ],
});

function filesView({ files, glossary = [] }: Overview): View {
  return Object.entries({
    Lessons: files?.lessons,
    "Learning records": files?.records,
    Reference: files?.reference,
    Glossary: glossary.map(({ term, definition }) => `${term}: ${definition}`),
  }).flatMap(([heading, items]) => (items?.length ? [line(), { heading, items }] : []));
}
