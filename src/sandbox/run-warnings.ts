import type { BroughtOut } from "./bring-out.ts";

/** What did not come out of a run, and how to get it. `tip` is the kept ref of the branch's last commit inside. */
export function recoveryWarnings(
  branch: string,
  { refused, kept_refs }: BroughtOut,
  tip: string | undefined,
): string[] {
  const warnings: string[] = [];
  if (refused) {
    warnings.push(
      `What was done in Git inside did not reach ${branch}: ${refused.message}. The files remain as uncommitted changes`,
    );
    if (tip) warnings.push(`Its commits are kept as ${tip}. ${wayBack(refused.code, tip)}`);
  }
  for (const ref of kept_refs.filter((other) => !refused || other !== tip))
    warnings.push(
      `A branch or stash made inside is kept. Get it with \`git branch <name> ${ref}\` or \`git stash apply ${ref}\``,
    );
  return warnings;
}

/** A reset would drop the commits made outside, or bring in the submodule. */
function wayBack(code: string, ref: string): string {
  return code === "GIT_STATE_AMBIGUOUS" || code === "NESTED_REPOSITORY"
    ? "Commit the files again with `hedgerow commit --all -m <message>`"
    : `Once the cause is gone, take them with \`git reset ${ref}\` in the worktree`;
}
