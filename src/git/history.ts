import { mergeInMemory } from "./merge.ts";
import { lossyRecords, records, sortedPaths } from "./records.ts";
import { type GitScope, git } from "./run.ts";

export interface LoggedCommit {
  sha: string;
  tree: string;
  parents: string[];
  subject: string;
  /** Empty for a merge, unless `--diff-merges` is among the revisions. */
  paths: string[];
}

/** Keeps the user's configuration from changing which paths a diff names, and their order. */
export const EVERY_PATH = [
  "-z",
  "--no-renames",
  "--no-relative",
  "--no-ext-diff",
  "--no-color",
  "-O/dev/null",
  "--ignore-submodules=none",
];

/** A subject in another encoding is no reason to refuse. */
function pathInLog(record: string): string {
  return record.startsWith("/") ? "" : record.replace(/^\n/, "");
}

/** Commits with the paths that each changes, newest first. */
export async function readLog(
  scope: GitScope,
  revisions: readonly string[],
  options: { lenient?: boolean } = {},
): Promise<LoggedCommit[]> {
  // No path starts with a slash, so one marks each commit's header.
  const args = [
    "log",
    "--format=/%H %T %P/%s",
    "--name-only",
    "--root",
    "--no-show-signature",
    "--encoding=UTF-8",
    ...EVERY_PATH,
    ...revisions,
    "--",
  ];
  const { stdout } = await git(scope, args);
  const commits: LoggedCommit[] = [];
  let afterHeader = false;
  for (const record of options.lenient ? lossyRecords(stdout) : records(stdout, pathInLog)) {
    const isHeader = record.startsWith("/");
    if (isHeader) {
      const idsEnd = record.indexOf("/", 1);
      const [sha = "", tree = "", ...parents] = record.slice(1, idsEnd).trim().split(" ");
      commits.push({ sha, tree, parents, subject: record.slice(idsEnd + 1), paths: [] });
    } else {
      commits.at(-1)?.paths.push(afterHeader ? record.replace(/^\n/, "") : record);
    }
    afterHeader = isHeader;
  }
  return commits;
}

/** The paths that differ between a tree and another, or the index. */
export async function pathsBetween(scope: GitScope, from: string, to: string | typeof INDEX): Promise<string[]> {
  const compare = to === INDEX ? ["diff-index", "--cached", from] : ["diff-tree", "-r", from, to];
  return records((await git(scope, [...compare, "--name-only", ...EVERY_PATH, "--"])).stdout);
}

export const INDEX = Symbol("the index");

/** What a merge's author changed by hand: the paths that are neither the automatic result nor as they were brought in. */
export async function ownPathsOfMerge(
  scope: GitScope,
  parents: readonly string[],
  result: string | typeof INDEX,
): Promise<string[]> {
  const [ours = "", ...theirs] = parents;
  const automatic = theirs.length === 1 ? (await mergeInMemory(scope, ours, theirs[0] ?? "")).tree : ours;
  const [edited = [], ...others] = await Promise.all(
    [automatic, ...theirs].map((tree) => pathsBetween(scope, tree, result)),
  );
  const differing = others.map((paths) => new Set(paths));
  return edited.filter((path) => differing.every((paths) => paths.has(path)));
}

/** Every path that any of the commits changes, also when a later one changes it back. */
export async function pathsOfCommits(scope: GitScope, commits: readonly LoggedCommit[]): Promise<string[]> {
  const paths: string[][] = [];
  for (const commit of commits)
    paths.push(commit.parents.length > 1 ? await ownPathsOfMerge(scope, commit.parents, commit.sha) : commit.paths);
  return sortedPaths(paths.flat());
}
