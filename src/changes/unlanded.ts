import { type LoggedCommit, readLog } from "../git/history.ts";
import { listBranchCopies } from "../git/refs.ts";
import type { GitScope } from "../git/run.ts";
import type { Session } from "../ownership/session.ts";

/** The commits of `tip` that neither the target, here or on any remote, nor any of `alsoKnown` has. */
export async function unlandedCommits(
  scope: GitScope,
  session: Session,
  tip: string,
  alsoKnown: readonly string[],
  options?: { lenient: boolean },
): Promise<LoggedCommit[]> {
  if (alsoKnown.includes(tip)) return [];
  const targets = (await listBranchCopies(scope, session.target)).map(({ sha }) => sha);
  const known = [...(targets.length > 0 ? targets : [session.base_revision]), ...alsoKnown];
  // The base may have been rewritten and collected since.
  return readLog(scope, ["--ignore-missing", tip, ...known.map((sha) => `^${sha}`)], options);
}
