import path from "node:path";
import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { required, Strings, wholeNumber } from "../../contract/fields.ts";
import { Refusal } from "../../contract/refusal.ts";
import { line, note, toned } from "../../contract/view.ts";
import { bulletsOf, fromWords } from "../../teach/bullets.ts";
import { readMission, SUCCESS_HEADING } from "../../teach/mission.ts";
import { lessonTemplate } from "../../teach/page.ts";
import { dealQuiz, Question } from "../../teach/quiz.ts";
import { fromRoot, MISSION, nextLessonFile, selectWorkspace, sentenceCase } from "../../teach/workspaces.ts";
import { openRecords, root } from "../records/open.ts";
import { SELECTION_CODES, Slug, topic } from "./inputs.ts";

export const command = defineCommand({
  summary: "Plan a course's next lesson: its path, its goals, its quiz's order and a page to start from",
  description:
    "It writes nothing. A question's `order` lists its options as they are to be shown, 0 being the right one, and `answer` is that one's place, from 1.",
  effect: "read",
  input: {
    topic,
    slug: required(Slug, "The lesson's name, in kebab-case"),
    questions: wholeNumber(1, "How many questions its quiz has").wrapped,
    options: wholeNumber(2, "How many options each question has. Default: 4"),
    root,
  },
  positional: "topic",
  result: v.object({
    root: v.string(),
    lesson: v.string(),
    path: v.string(),
    success: Strings,
    quiz: v.array(Question),
    template: v.string(),
  }),
  codes: [...SELECTION_CODES, "NO_FILE"],
  async run(ctx, input) {
    const quiz = dealQuiz(input.questions, input.options ?? 4);
    const records = await openRecords(ctx, input);
    const workspace = selectWorkspace(records, input.topic);
    const { document } = readMission(workspace);
    if (!document) {
      const mission = path.join(workspace.dir, MISSION);
      throw new Refusal("NO_FILE", `A lesson needs its course's mission, and ${mission} is absent`, {
        details: { tried: [mission] },
        next: [{ id: "show-course", why: "See what the course lacks", argv: ["teach", "list", workspace.folder] }],
      });
    }
    const file = nextLessonFile(workspace, input.slug);
    return {
      root: records.root,
      lesson: fromRoot(records, file),
      path: file,
      success: bulletsOf(document, SUCCESS_HEADING).map(fromWords),
      quiz,
      template: lessonTemplate(sentenceCase(input.slug)),
    };
  },
  view: ({ path: file, success, quiz, template }) => [
    line("Write the lesson to", toned("strong", file)),
    line(),
    { heading: SUCCESS_HEADING, items: success },
    line(),
    {
      columns: ["question", "answer", "order (0 is the right option)"],
      rows: quiz.map(({ order, answer }, at) => [at + 1, answer, order.join(" ")]),
    },
    line(),
    note("Start from this page, and then run `hedgerow teach nav`:"),
    { verbatim: template },
  ],
});
