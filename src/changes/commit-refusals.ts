import { excerpt } from "../contract/limits.ts";
import { type NextAction, Refusal } from "../contract/refusal.ts";
import { shortSha, some } from "../contract/wording.ts";
import { sortedPaths } from "../git/records.ts";
import { describeEnd, type GitResult, outputDetails } from "../git/run.ts";
import type { Change } from "../git/status.ts";
import { isStrict, type Selector } from "./commit-selector.ts";

const CHECKPOINT: NextAction = {
  id: "checkpoint",
  why: "See what has changed, and what is claimed",
  argv: ["checkpoint"],
};

function commitAll(message: string): NextAction {
  return {
    id: "commit-all",
    why: "Commit every change, taking the claims",
    argv: ["commit", "--all", `--message=${message}`],
  };
}

export function unexpectedChanges(
  changes: readonly Change[],
  selector: Selector,
  message: string,
  partialWouldWork: boolean,
): Refusal {
  const paths = sortedPaths(changes.map((change) => change.path));
  const selection = selector.resources?.map((resource) => `--resource=${resource}`) ?? ["--all-claimed"];
  const partial = {
    id: "commit-partial",
    why: "Commit the selection and leave the rest",
    argv: ["commit", `--message=${message}`, ...selection, "--partial"],
  };
  const cause = selector.all_claimed ? "Changed, but not under an exclusive-write claim" : "Changed, but not selected";
  return new Refusal("UNEXPECTED_CHANGED_PATHS", `${cause}: ${some(paths)}`, {
    details: excerpt("paths", paths),
    next: partialWouldWork ? [partial, CHECKPOINT] : [CHECKPOINT, commitAll(message)],
  });
}

export function nothingToCommit(leftOut: readonly Change[], selector: Selector, message: string): Refusal {
  if (leftOut.length === 0)
    return new Refusal("COMMIT_EMPTY_DIFF", "There are no changes to commit", { next: [CHECKPOINT] });
  const changed = some(sortedPaths(leftOut.map((change) => change.path)));
  return isStrict(selector)
    ? new Refusal("COMMIT_EMPTY_DIFF", `Nothing in the selection has changed, though ${changed} did`, {
        next: [CHECKPOINT],
      })
    : new Refusal("COMMIT_EMPTY_DIFF", `Nothing is staged, though ${changed} changed`, {
        next: [commitAll(message), CHECKPOINT],
      });
}

export function unresolvedConflicts(changes: readonly Change[]): Refusal {
  const paths = sortedPaths(changes.map((change) => change.path));
  return new Refusal("COMMIT_FAILED", `Still in conflict: ${some(paths)}. Resolve each, then \`git add\` it`, {
    details: excerpt("paths", paths),
    next: [CHECKPOINT],
  });
}

/** Why the branch did not get the commit. `cancelsOut` says that the staged selection equals HEAD. */
export function notCommitted(
  attempt: GitResult | Refusal,
  outcome: "proven-absent" | "unresolved",
  cancelsOut: boolean,
): Refusal {
  const reconciliation = { outcome, retry_safe: outcome === "proven-absent" };
  if (attempt instanceof Refusal) {
    const { code, message, details, next } = attempt;
    return new Refusal(code, message, { details: { ...details, reconciliation }, next: [...next, CHECKPOINT] });
  }
  const more = { details: { ...outputDetails(attempt), reconciliation }, next: [CHECKPOINT] };
  if (outcome === "unresolved")
    return new Refusal(
      "COMMIT_FAILED",
      "The branch moved during the commit, but not by this commit alone. Look at it before trying again",
      more,
    );
  if (attempt.stopped) return new Refusal("CANCELLED", "Interrupted; nothing was committed", more);
  if (cancelsOut)
    return new Refusal("COMMIT_EMPTY_DIFF", "The changes cancel out, so there is nothing to commit", more);
  if (attempt.status === 0) return new Refusal("COMMIT_FAILED", "A hook undid the commit", more);
  return new Refusal("COMMIT_FAILED", `git commit ${describeEnd(attempt)}`, more);
}

export function diverged(details: {
  commit_sha: string;
  authorized_paths: string[];
  actual_paths: string[];
  divergent_paths: string[];
  taken_back: boolean;
}): Refusal {
  const fault = `Commit ${shortSha(details.commit_sha)} held ${some(details.divergent_paths)} without authorization`;
  const message = details.taken_back
    ? `${fault}, so the branch was moved back. The files are untouched`
    : `${fault}, and is still on the branch, which could not be moved back`;
  return new Refusal("COMMIT_RESULT_DIVERGED", message, { details, next: [CHECKPOINT] });
}
