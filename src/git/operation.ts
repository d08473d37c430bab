import path from "node:path";
import { entryAt, readText, replaceFile } from "../host/files.ts";
import { HEADS, resolveCommit } from "./refs.ts";
import type { GitScope } from "./run.ts";

export type GitOperation = "rebase" | "am" | "merge" | "cherry-pick" | "revert" | "bisect";

const MARKERS: readonly (readonly [file: string, GitOperation])[] = [
  ["rebase-merge", "rebase"],
  ["rebase-apply/applying", "am"],
  ["rebase-apply", "rebase"],
  ["MERGE_HEAD", "merge"],
  ["CHERRY_PICK_HEAD", "cherry-pick"],
  ["REVERT_HEAD", "revert"],
  ["sequencer", "cherry-pick"],
  ["BISECT_LOG", "bisect"],
];

/** Looks only at names, so it is safe on a Git folder that cannot be trusted. */
export function markedOperation(gitDir: string): GitOperation | undefined {
  return MARKERS.find(([file]) => entryAt(path.join(gitDir, file)))?.[1];
}

/** The Git operation that has stopped halfway in a worktree, if any. */
export async function operationInProgress(scope: GitScope, gitDir: string): Promise<GitOperation | undefined> {
  const has = (file: string): boolean => entryAt(path.join(gitDir, file)) !== undefined;
  const marked = markedOperation(gitDir);
  if (marked || !has("reftable") || !has("MERGE_MSG")) return marked;
  // Under reftable these two markers are refs, not files.
  if (await resolveCommit({ ...scope, gitDir }, "CHERRY_PICK_HEAD")) return "cherry-pick";
  return (await resolveCommit({ ...scope, gitDir }, "REVERT_HEAD")) ? "revert" : undefined;
}

/** A stopped rebase or bisect returns to a branch by name, and a rebase resets that branch, whoever has it by then. */
export function renameBranchOfOperation(gitDir: string, from: string, to: string): void {
  const prefixes = { "rebase-merge/head-name": HEADS, "rebase-apply/head-name": HEADS, BISECT_START: "" };
  for (const [name, prefix] of Object.entries(prefixes)) {
    const file = path.join(gitDir, name);
    if (readText(file)?.trim() === prefix + from) replaceFile(file, `${prefix}${to}\n`);
  }
}

export function howToEnd(operation: GitOperation): string {
  return operation === "bisect" ? "`git bisect reset`" : `\`git ${operation} --continue\` or \`--abort\``;
}
