import type { Environment } from "../contract/context.ts";
import { enforceLimit } from "../contract/limits.ts";
import { lossyRecords, records } from "./records.ts";
import { type GitScope, git } from "./run.ts";

export interface Change {
  path: string;
  staged: boolean;
  unstaged: boolean;
  untracked: boolean;
  /** Tracked, and gone from the worktree. */
  deleted: boolean;
  /** A merge left it for someone to resolve. */
  conflicted?: boolean;
  /** A submodule or an untracked repository. */
  repository: boolean;
  /** The entry in HEAD, as `update-index --index-info` takes it. */
  headEntry?: string;
  /** All that Git says of it: states, modes and object ids. */
  record: string;
}

export interface Status {
  head: string | undefined;
  branch: string | undefined;
  /** A path that was removed from the index but is still on disk comes twice. */
  changes: Change[];
  /** Only when asked for. An ignored folder comes once, with a trailing slash. */
  ignored: string[];
}

export interface StatusOptions {
  ignored?: boolean;
  /** Leave out changes inside submodules, which no commit here can hold. */
  committable?: boolean;
  /** For callers that only count or show the paths: accept any name and any number. */
  lenient?: boolean;
  env?: Environment;
}

const FIELDS_BEFORE_PATH: Record<string, number> = { "1": 8, u: 10, "?": 1, "!": 1, "#": 2 };

function pathOf(record: string): string {
  return record.split(" ").slice(FIELDS_BEFORE_PATH[record.charAt(0)]).join(" ");
}

export async function readStatus(scope: GitScope, options: StatusOptions = {}): Promise<Status> {
  const { stdout } = await git(
    scope,
    [
      "status",
      "--porcelain=v2",
      "-z",
      "--branch",
      "--no-ahead-behind",
      "--no-renames",
      "--untracked-files=all",
      `--ignore-submodules=${options.committable ? "dirty" : "none"}`,
      `--ignored=${options.ignored ? "matching" : "no"}`,
    ],
    { env: options.env },
  );
  const status: Status = { head: undefined, branch: undefined, changes: [], ignored: [] };
  for (const record of options.lenient ? lossyRecords(stdout) : records(stdout, pathOf)) {
    const value = pathOf(record);
    if (record.startsWith("# branch.oid ")) status.head = value === "(initial)" ? undefined : value;
    else if (record.startsWith("# branch.head ")) status.branch = value === "(detached)" ? undefined : value;
    else if (record.startsWith("!")) status.ignored.push(value);
    else if (!record.startsWith("#")) status.changes.push(parseChange(record, value));
  }
  if (!options.lenient) enforceLimit("changed_paths", status.changes.length);
  return status;
}

function parseChange(record: string, path: string): Change {
  if (record.startsWith("?")) {
    const repository = path.endsWith("/");
    return {
      path: repository ? path.slice(0, -1) : path,
      staged: false,
      unstaged: false,
      untracked: true,
      deleted: false,
      repository,
      record,
    };
  }
  const [type, states = "", submodule = "", ...columns] = record.split(" ", 10);
  const conflicted = type === "u";
  return {
    path,
    staged: states[0] !== ".",
    unstaged: states[1] !== ".",
    untracked: false,
    deleted: conflicted ? columns[3] === "000000" : states[1] === "D",
    conflicted,
    repository: submodule.startsWith("S"),
    headEntry: conflicted ? `${columns[1]} ${columns[5]}` : `${columns[0]} ${columns[3]}`,
    record,
  };
}
