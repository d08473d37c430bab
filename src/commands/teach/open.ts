import path from "node:path";
import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { optional, required, Strings, Text } from "../../contract/fields.ts";
import { done } from "../../contract/view.ts";
import { isDate } from "../../records/names.ts";
import { localDate } from "../../records/size.ts";
import { openWorkspace } from "../../teach/open.ts";
import { fromRoot, sentenceCase, withTeachLock } from "../../teach/workspaces.ts";
import { openRecords, root } from "../records/open.ts";
import { Slug } from "./inputs.ts";

const Words = v.pipe(Text, v.regex(/\S/, "must not be blank"));
const asText = { value: "text" };

export const command = defineCommand({
  summary: "Start a course for a person: its mission, resources and glossary",
  effect: "write",
  input: {
    topic: required(Slug, "The course's name, in kebab-case", { value: "topic" }),
    subject: required(Words, "What the course is about, in a sentence", asText),
    starting_point: required(Words, "What the learner knows already", asText),
    success: required(
      v.pipe(v.array(Words), v.minLength(1, "must be given at least once")),
      "Something that the learner can do at the end",
      asText,
    ),
    out_of_scope: optional(v.array(Words), "Something that the course leaves out", asText),
    title: optional(Words, "Its title. Default: the topic in sentence case", asText),
    date: optional(v.pipe(v.string(), v.check(isDate, "must be a date, as YYYY-MM-DD")), "Its date. Default: today"),
    root,
  },
  positional: "topic",
  result: v.object({ root: v.string(), ordinal: v.string(), folder: v.string(), path: v.string(), files: Strings }),
  codes: ["EXISTS"],
  async run(ctx, input) {
    const records = await openRecords(ctx, input);
    const brief = {
      ...input,
      title: input.title ?? sentenceCase(input.topic),
      date: input.date ?? localDate(ctx.now().getTime()),
    };
    const { ordinal, dir, files } = await withTeachLock(ctx, records, () => openWorkspace(records, brief));
    return {
      root: records.root,
      ordinal,
      folder: path.basename(dir),
      path: dir,
      files: files.map((file) => fromRoot(records, file)),
    };
  },
  view: ({ path: dir, folder }) => [
    done(`Opened ${dir}`),
    {
      commands: [
        { why: "Plan the first lesson", argv: ["teach", "lesson", folder, "--slug", "basics", "--questions", "3"] },
      ],
    },
  ],
});
