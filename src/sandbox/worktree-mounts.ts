import fs from "node:fs";
import path from "node:path";
import { claimsOf } from "../claims/claim-table.ts";
import type { Claimant } from "../claims/claimant.ts";
import { coveredByAny, hasWildcard } from "../claims/pattern.ts";
import { enforceLimit } from "../contract/limits.ts";
import { foldersAbove, lossyRecords } from "../git/records.ts";
import { git } from "../git/run.ts";
import { entryAt, isWithin, realPath } from "../host/files.ts";
import type { Repo } from "../ownership/repo.ts";
import { readOnly, writable } from "./binds.ts";
import type { Mount } from "./mounts.ts";
import { unavailable } from "./probe.ts";

/** A mount follows links, and an earlier run may have planted one that leads out. */
function isPlain(file: string): boolean {
  return realPath(file) === file;
}

export interface WritablePaths {
  paths: string[];
  /** Claimed files that had to be made in order to be mounted. */
  placeholders: string[];
}

/** What `--writes claims` can make writable: claimed folders, and the files that exist or are named outright. */
export async function claimedPaths(scope: Repo, claimant: Claimant): Promise<WritablePaths> {
  const shared = Object.keys(claimant.shared).map((resource) => ({ resource, kind: "pattern" as const }));
  const claims = (await claimsOf(scope.store, claimant.session_id)).filter(({ mode }) => mode !== "read");
  const result: WritablePaths = { paths: [], placeholders: [] };
  const patterns = [...shared];
  for (const claim of claims) {
    const name = claim.kind === "pattern" ? claim.resource.replace(/(^|\/)\*\*$/, "") : claim.resource;
    const file = path.join(claimant.worktree, name).replace(/\/$/, "");
    if (claim.kind === "pattern" && hasWildcard(name)) patterns.push({ resource: claim.resource, kind: "pattern" });
    else if (
      isPlain(file) &&
      !foldersAbove(name).some((folder) => entryAt(path.join(claimant.worktree, folder))?.isFile())
    ) {
      const isNew = !entryAt(file);
      if (isNew) fs.mkdirSync(claim.kind === "file" ? path.dirname(file) : file, { recursive: true });
      if (isNew && claim.kind === "file") fs.writeFileSync(file, "");
      if (isNew) result.placeholders.push(file);
      result.paths.push(file);
    }
  }
  const listed =
    patterns.length === 0
      ? []
      : lossyRecords((await git(scope, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"])).stdout);
  const matches = listed
    .filter(coveredByAny(patterns, claimant.folding))
    .map((name) => path.join(claimant.worktree, name));
  result.paths.push(...matches.filter((file) => isPlain(file) && entryAt(file)?.isFile()));
  enforceLimit("sandbox_writable_paths", result.paths.length);
  return result;
}

/**
 * The worktree, all of it writable or only `only`. Git on the host runs what it finds in a submodule's
 * configuration or a hooks folder, so those `guarded` names stay read-only, and the folders above them cannot be renamed.
 */
export function worktreeMounts(
  worktree: string,
  guarded: readonly string[],
  only: readonly string[] | undefined,
): Mount[] {
  const open = only ?? [worktree];
  const isOpen = (file: string): boolean => open.some((folder) => isWithin(folder, file));
  const guards = guarded.map((name) => ({ name, folder: path.join(worktree, name) }));
  const mounts = [
    ...(only ? readOnly(worktree) : []),
    ...open.filter((file) => !guards.some(({ folder }) => isWithin(folder, file))).flatMap((file) => writable(file)),
  ];
  for (const { name, folder } of guards.filter((guard) => isOpen(guard.folder))) {
    if (!isPlain(folder))
      throw unavailable("worktree", `${folder} is behind a link, so it cannot be kept read-only. Remove the link`);
    if (!entryAt(folder)) fs.mkdirSync(folder, { recursive: true });
    const above = foldersAbove(name).map((parent) => path.join(worktree, parent));
    mounts.push(...above.filter(isOpen).flatMap((parent) => writable(parent)), ...readOnly(folder));
  }
  return mounts;
}
