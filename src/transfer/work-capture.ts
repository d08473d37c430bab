import fs from "node:fs";
import path from "node:path";
import { stampOf } from "../clients/undo-log.ts";
import { pathsBetween } from "../git/history.ts";
import { findHiddenEdits, readUnwatchedEntries } from "../git/index-file.ts";
import { foldersAbove, nulSeparated, records, sortedPaths } from "../git/records.ts";
import { type GitScope, git } from "../git/run.ts";
import { type Change, readStatus } from "../git/status.ts";
import { ABSENT_MODE } from "../git/trees.ts";
import { entryAt } from "../host/files.ts";
import type { Member } from "./archive-write.ts";
import { WORKTREE, type Work } from "./manifest.ts";

export interface Captured {
  work: Work;
  members: Member[];
  ignored: string[];
  /** Submodules and other repositories that differ from what the index says. */
  repositories: string[];
  /** Paths whose committed or staged content lies in Git LFS's store. */
  largeFiles: string[];
  /** Differs once anything captured has changed. */
  fingerprint: string;
}

/** False when a link or a file stands where one of the path's folders should. Absent folders are fine. */
export function hasRealFolders(worktree: string, name: string): boolean {
  return foldersAbove(name).every((folder) => entryAt(path.join(worktree, folder))?.isDirectory() ?? true);
}

/** From a `status --porcelain=v2` record, whose modes come before its object ids. */
function indexEntriesOf({ path: name, record, conflicted, staged }: Change): Work["index"] {
  const fields = record.split(" ", 10);
  const entry = (stage: number, mode = ABSENT_MODE, sha = ""): Work["index"][number] =>
    ({ path: name, stage, mode, sha }) as Work["index"][number];
  if (!conflicted) return staged ? [entry(0, fields[4], fields[7])] : [];
  const stages = [1, 2, 3].map((stage) => entry(stage, fields[2 + stage], fields[6 + stage]));
  return [entry(0, ABSENT_MODE, fields[7]), ...stages.filter(({ mode }) => mode !== ABSENT_MODE)];
}

function isIntendedOnly({ record, conflicted }: Change): boolean {
  return !conflicted && /^1 .A/.test(record);
}

async function inLargeFileStore(scope: GitScope, names: readonly string[]): Promise<string[]> {
  if (names.length === 0) return [];
  const { stdout } = await git(scope, ["check-attr", "-z", "--stdin", "filter"], { input: nulSeparated(names) });
  const fields = records(stdout);
  return names.filter((_name, index) => fields[index * 3 + 2] === "lfs");
}

/**
 * Reads how a worktree differs from its HEAD. Files travel as their bytes, which no filter or line-ending rule touches.
 * `draft` is the export's own file, which may lie in the worktree.
 */
export async function captureWork(scope: GitScope, base: string, head: string, draft?: string): Promise<Captured> {
  const [status, unwatched, committed] = await Promise.all([
    readStatus(scope, { ignored: true }),
    readUnwatchedEntries(scope),
    pathsBetween(scope, base, head),
  ]);
  const { changes } = status;
  const index = changes.flatMap(indexEntriesOf);
  const [hidden, largeFiles] = await Promise.all([
    findHiddenEdits(scope, unwatched),
    inLargeFileStore(scope, sortedPaths([...committed, ...index.map((entry) => entry.path)])),
  ]);
  const at = (name: string): string => path.join(scope.cwd, name);
  const work: Work = {
    index,
    intent_to_add: changes.filter(isIntendedOnly).map((change) => change.path),
    // One that is absent is outside a sparse checkout.
    skip_worktree: unwatched.flatMap((entry) => (entry.skipWorktree && entryAt(at(entry.path)) ? entry.path : [])),
    assume_unchanged: unwatched.flatMap((entry) => (entry.assumeUnchanged ? entry.path : [])),
    deleted: [],
    files: [],
    links: [],
  };

  const ignored = new Set(status.ignored);
  const isIgnored = (name: string): boolean =>
    ignored.has(name) || foldersAbove(name).some((up) => ignored.has(`${up}/`));
  const repositories = new Set(changes.flatMap((change) => (change.repository ? change.path : [])));
  const names = sortedPaths([...changes.map((change) => change.path), ...hidden, ...largeFiles]);
  const members: Member[] = [];
  for (const name of names.filter((other) => at(other) !== draft)) {
    const entry = hasRealFolders(scope.cwd, name) && !isIgnored(name) ? entryAt(at(name)) : undefined;
    if (entry?.isSymbolicLink()) work.links.push({ path: name, target: fs.readlinkSync(at(name), "base64") });
    else if (entry?.isFile()) {
      work.files.push({ path: name, mode: entry.mode & 0o777 });
      members.push({ name: WORKTREE + name, file: at(name), size: entry.size });
    } else if (!entry || !repositories.has(name)) work.deleted.push(name);
  }
  return {
    work,
    members,
    ignored: status.ignored,
    repositories: changes.flatMap((change) =>
      change.repository && !change.deleted && (change.unstaged || change.untracked) ? change.path : [],
    ),
    largeFiles,
    fingerprint: JSON.stringify([status.head, work, members.map(({ file }) => stampOf(file))]),
  };
}
