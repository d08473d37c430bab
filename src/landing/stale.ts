import path from "node:path";
import type { WantedClaim } from "../claims/claim.ts";
import { coveredByAny } from "../claims/pattern.ts";
import { newId } from "../contract/ids.ts";
import { EVERY_PATH } from "../git/history.ts";
import { readLooseRef } from "../git/locate.ts";
import { lossyRecords } from "../git/records.ts";
import { HEADS } from "../git/refs.ts";
import { git } from "../git/run.ts";
import { entryAt, ifPresent, readText, replaceFile } from "../host/files.ts";
import { inRepository, type Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";
import { adminDirOfSession } from "../ownership/session.ts";
import { findTargetTip, learnOfLandings, teamRemoteOf, trackingRef } from "../ownership/target-copy.ts";

/** The paths under write claims that the target has changed since the branch last took it in. */
export async function stalePaths(repo: Repo, session: Session, claims: readonly WantedClaim[]): Promise<string[]> {
  const writable = claims.filter(({ mode }) => mode !== "read");
  if (writable.length === 0 || session.elsewhere) return [];
  return (await changedOnTarget(repo, session)).filter(coveredByAny(writable, session.folding));
}

/** This runs before every edit, so the answer is kept for as long as neither branch moves. */
async function changedOnTarget(repo: Repo, session: Session): Promise<string[]> {
  const { commonDir } = repo.here;
  const remote = teamRemoteOf(repo);
  await learnOfLandings(repo, session.target);
  const tip = positionOf(commonDir, HEADS + session.branch);
  const target = positionOf(commonDir, remote ? trackingRef(remote, session.target) : HEADS + session.target);
  if (tip.revision === target.revision) return [];
  const key = tip.stamp && target.stamp && `${tip.stamp} ${target.stamp}`;
  const memo = path.join(adminDirOfSession(commonDir, session), "hedgerow-stale");
  const [knownKey, ...known] = readText(memo)?.split("\0") ?? [];
  if (key && key === knownKey) return known;

  const changed = await changedSinceFork(repo, tip.revision, target.revision);
  if (changed && key)
    ifPresent(() => replaceFile(memo, [key, ...changed].join("\0"), { draft: `${memo}.${newId(repo)}` }));
  if (changed) return changed;
  const other = await findTargetTip(repo, session.target);
  return (other && (await changedSinceFork(repo, tip.revision, other.sha))) ?? [];
}

/** How to name a branch to Git, and a stamp that changes whenever it moves, if files alone can give one. */
function positionOf(commonDir: string, revision: string): { revision: string; stamp?: string } {
  const sha = readLooseRef(commonDir, revision);
  if (sha) return { revision: sha, stamp: sha };

  if (entryAt(path.join(commonDir, revision))) return { revision };
  const packed = entryAt(path.join(commonDir, "packed-refs"));
  const tables = readText(path.join(commonDir, "reftable", "tables.list"));
  return { revision, stamp: tables ?? (packed && `${revision} ${packed.ino} ${packed.ctimeMs} ${packed.size}`) };
}

/** Undefined when the target does not exist, or shares no history with the tip. */
async function changedSinceFork(repo: Repo, tip: string, target: string): Promise<string[] | undefined> {
  const args = ["diff", "--name-only", ...EVERY_PATH, `${tip}...${target}`, "--"];
  const { status, stdout } = await git(inRepository(repo), args, { expect: [0, 128] });
  return status === 0 ? lossyRecords(stdout) : undefined;
}
