import fs from "node:fs";
import path from "node:path";
import { stringify } from "yaml";
import { showTaskAction } from "../../claims/fence.ts";
import { Refusal } from "../../contract/refusal.ts";
import { shortLine } from "../../contract/wording.ts";
import { replaceFile } from "../../host/files.ts";
import { parseMarkdown } from "../../markdown/document.ts";
import { DRAFT_SUFFIX } from "../../markdown/edit.ts";
import type { Repo } from "../../ownership/repo.ts";
import { hideRecords } from "../../records/folder.ts";
import { withBoard } from "../board/board.ts";
import { archivedTasks, boardFolder, isTaskStem, liveTasks } from "../board/files.ts";
import { regenerateIndex } from "../board/index-page.ts";
import { storedTask } from "../task-table.ts";
import type { TaskFields } from "./fields.ts";
import { findFaults, type Plan } from "./plan.ts";
import type { PlannedTask } from "./spec.ts";
import { readTask } from "./task-file.ts";

export interface NewTask extends Omit<TaskFields, "timeout"> {
  task: string;
  brief?: string;
  outcomes?: string[];
  timeout?: string;
}

const STEM = /^[\p{L}\p{N}][\p{L}\p{N}._-]{0,99}$/u;

function compose({ task, title = task, brief, outcomes = [], ...fields }: NewTask): string {
  const frontmatter = stringify({ title, ...fields }, { lineWidth: 0 });
  const checklist = outcomes.map((outcome) => `- [ ] ${outcome.trim().replace(/\s+/g, " ")}`).join("\n");
  const body = [`# ${shortLine(title)}`, brief?.trim(), checklist && `## Outcomes\n${checklist}`].filter(Boolean);
  return `---\n${frontmatter}---\n${body.join("\n\n")}\n`;
}

/** Writes a task's file, unless the task would be faulty. */
export async function addTask(repo: Repo, plan: Plan, input: NewTask): Promise<PlannedTask> {
  const { records } = plan;
  const stem = input.task.replace(/\.md$/i, "");
  if (!STEM.test(stem) || !isTaskStem(stem)) {
    const rule = STEM.test(stem)
      ? "is kept for the board's own pages"
      : "must be up to 100 letters, digits, dots, dashes or underscores";
    throw new Refusal("INVALID_ARGUMENT", `The name "${shortLine(stem)}" ${rule}`);
  }
  const text = compose({ ...input, task: stem });
  const task = { ...readTask(stem, parseMarkdown(text)), file: path.join(boardFolder(records), `${stem}.md`) };
  const fault = findFaults({
    ...plan,
    tasks: new Map([[stem, task], ...[...plan.tasks].filter(([name]) => name !== stem)]),
  }).find((found) => found.task === stem);
  if (fault)
    throw new Refusal("INVALID_PLAN", `${stem} was not written: ${fault.message}`, {
      next: [{ id: "read-help", why: "See how to call it", argv: ["task", "add", "--help"] }],
    });

  const wasWorkedOn = (await storedTask(repo.store, stem)) !== undefined;
  hideRecords(records);
  fs.mkdirSync(boardFolder(records), { recursive: true });
  await withBoard(repo, records, () => {
    const names = [...liveTasks(records), ...archivedTasks(records)].map((other) => other.stem.toLowerCase());
    // A new task under an old name would inherit the old one's state.
    if (wasWorkedOn || names.includes(stem.toLowerCase()))
      throw new Refusal("EXISTS", `There is or was a task named ${stem}. Choose another name`, {
        next: [showTaskAction(stem)],
      });
    replaceFile(task.file, text, { flush: true, draft: path.join(boardFolder(records), DRAFT_SUFFIX) });
    regenerateIndex(records);
  });
  return task;
}
