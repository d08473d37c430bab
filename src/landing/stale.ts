import path from "node:path";
import type { WantedClaim } from "../claims/claim.ts";
import { coveredByAny } from "../claims/pattern.ts";
import { newId } from "../contract/ids.ts";
import { EVERY_PATH } from "../git/history.ts";
import { readLooseBranch } from "../git/locate.ts";
import { lossyRecords } from "../git/records.ts";
import { HEADS, listBranchCopies, preferredCopy } from "../git/refs.ts";
import { git } from "../git/run.ts";
import { ifPresent, readText, replaceFile } from "../host/files.ts";
import { inRepository, type Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";
import { adminDirOfSession } from "../ownership/session.ts";

/** The paths under write claims that the target has changed since the branch last took it in. */
export async function stalePaths(repo: Repo, session: Session, claims: readonly WantedClaim[]): Promise<string[]> {
  const writable = claims.filter(({ mode }) => mode !== "read");
  if (writable.length === 0) return [];
  return (await changedOnTarget(repo, session)).filter(coveredByAny(writable, session.folding));
}

/** This runs before every edit, so the answer is kept for as long as neither branch moves. */
async function changedOnTarget(repo: Repo, session: Session): Promise<string[]> {
  const { commonDir } = repo.here;
  const [tip, target] = [session.branch, session.target].map((branch) => readLooseBranch(commonDir, branch));
  if (!tip || !target) return askGit(repo, session, HEADS + session.branch, HEADS + session.target);
  if (tip === target) return [];
  const memo = path.join(adminDirOfSession(commonDir, session), "hedgerow-stale");
  const [key, ...known] = readText(memo)?.split("\0") ?? [];
  if (key === tip + target) return known;
  const changed = await askGit(repo, session, tip, target);
  ifPresent(() => replaceFile(memo, [tip + target, ...changed].join("\0"), { draft: `${memo}.${newId(repo)}` }));
  return changed;
}

async function askGit(repo: Repo, session: Session, tip: string, localTarget: string): Promise<string[]> {
  const scope = inRepository(repo);
  const changedOn = async (target: string | undefined): Promise<string[] | undefined> => {
    const result = target
      ? await git(scope, ["diff", "--name-only", ...EVERY_PATH, `${tip}...${target}`, "--"], { expect: [0, 128] })
      : undefined;
    return result?.status === 0 ? lossyRecords(result.stdout) : undefined;
  };
  return (
    (await changedOn(localTarget)) ??
    (await changedOn(preferredCopy(await listBranchCopies(scope, session.target), session.target)?.sha)) ??
    []
  );
}
