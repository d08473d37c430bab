import path from "node:path";
import { enforceLimit } from "../../contract/limits.ts";
import { markdownNamesIn, stemOf } from "../../markdown/files.ts";
import type { Records } from "../../records/folder.ts";

export interface TaskFile {
  stem: string;
  /** Absolute. */
  file: string;
}

export function boardFolder({ folder }: Records): string {
  return path.join(folder, "tasks");
}

/** False for the board's own pages and for handoff notes. */
export function isTaskStem(stem: string): boolean {
  return !/^(?:(?:index|priority|backlog)$|session-)/i.test(stem);
}

function tasksIn(folder: string): TaskFile[] {
  return markdownNamesIn(folder)
    .map((name) => ({ stem: stemOf(name), file: path.join(folder, name) }))
    .filter(({ stem }) => isTaskStem(stem));
}

/** Sorted by filename, and empty when there is no board. No file is read. */
export function liveTasks(records: Records): TaskFile[] {
  const tasks = tasksIn(boardFolder(records));
  enforceLimit("tasks", tasks.length);
  return tasks;
}

export function archivedTasks(records: Records): TaskFile[] {
  return tasksIn(path.join(boardFolder(records), "archive"));
}
