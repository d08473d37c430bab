import path from "node:path";
import { type NextAction, Refusal } from "../../contract/refusal.ts";
import { didYouMean, some } from "../../contract/wording.ts";
import { type Markdown, parseMarkdown, readMarkdownBytes } from "../../markdown/document.ts";
import { stemOf } from "../../markdown/files.ts";
import { encodePath } from "../../markdown/links.ts";
import type { Records } from "../../records/folder.ts";
import { boardFolder, liveTasks, type TaskFile } from "./files.ts";
import { headerLine, pullRequestsIn, targetOf } from "./header.ts";

export type Selector = { stem: string } | { pullRequest: number } | { plan: string };

const LIST_TASKS: NextAction = { id: "list-tasks", why: "See the live tasks", argv: ["task", "list"] };

export function selectTask(records: Records, selector: Selector): TaskFile {
  const { found, wanted, hint = "" } = candidates(records, selector);
  const [task, ...others] = found;
  if (!task) throw noMatch(records, wanted, hint);
  if (others.length === 0) return task;
  const tasks = found.map(({ stem }) => stem);
  throw new Refusal("AMBIGUOUS", `More than one live task ${wanted}: ${some(tasks)}. Name one by its stem`, {
    details: { tasks },
    next: [LIST_TASKS],
  });
}

export function noMatch(records: Records, wanted: string, hint = ""): Refusal {
  return new Refusal("NO_MATCH", `No live task in ${boardFolder(records)} ${wanted}${hint}`, { next: [LIST_TASKS] });
}

function candidates(records: Records, selector: Selector): { found: TaskFile[]; wanted: string; hint?: string } {
  if ("pullRequest" in selector) {
    const { pullRequest } = selector;
    const lists = (task: Markdown): boolean => pullRequestsIn(headerLine(task, "pull request")).includes(pullRequest);
    return { found: tasksWhere(records, [`${pullRequest}`], lists), wanted: `lists pull request #${pullRequest}` };
  }
  if ("plan" in selector) {
    const slug = planSlug(selector.plan);
    const names = (task: Markdown): boolean => planSlug(planOf(records, task) ?? "") === slug;
    return { found: tasksWhere(records, spellingsOf(slug), names), wanted: `names the plan ${slug}` };
  }
  const tasks = liveTasks(records);
  const found = tasks.filter(({ stem, file }) => [stem, path.basename(file)].includes(selector.stem));
  const stems = found.length > 0 ? [] : tasks.map(({ stem }) => stem);
  return { found, wanted: `is named ${selector.stem}`, hint: didYouMean(selector.stem, stems) };
}

/** The live tasks that pass a test. Only those that hold one of the `clues` are parsed. */
export function tasksWhere(records: Records, clues: string[], passes: (task: Markdown) => boolean): TaskFile[] {
  return liveTasks(records).filter(({ file }) => {
    const text = readMarkdownBytes(file)?.toString() ?? "";
    return clues.some((clue) => text.includes(clue)) && passes(parseMarkdown(text));
  });
}

/** The ways in which a link may spell a file's name. */
export function spellingsOf(name: string): string[] {
  return [...new Set([name, encodePath(name), encodeURI(name), encodeURIComponent(name)])];
}

export function planOf(records: Records, task: Markdown): string | undefined {
  return targetOf(records, task, headerLine(task, "plan"))?.file;
}

function planSlug(plan: string): string {
  return stemOf(plan).replace(/^feature-/, "");
}
