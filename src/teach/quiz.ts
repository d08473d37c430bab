import { randomInt } from "node:crypto";
import * as v from "valibot";
import { enforceLimit } from "../contract/limits.ts";

export const Question = v.object({ order: v.array(v.number()), answer: v.number() });
type Question = v.InferOutput<typeof Question>;

/** Where each question's options go. An author left to choose would favour some places for the right one. */
export function dealQuiz(questions: number, options: number, below: (bound: number) => number = randomInt): Question[] {
  enforceLimit("quiz_questions", questions);
  enforceLimit("quiz_options", options);
  return Array.from({ length: questions }, () => {
    const order: number[] = [];
    for (let option = 0; option < options; option++) order.splice(below(option + 1), 0, option);
    return { order, answer: order.indexOf(0) + 1 };
  });
}
