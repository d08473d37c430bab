import type { Environment } from "../contract/context.ts";
import { git, gitText } from "../git/run.ts";
import { isOn } from "../git/settings.ts";
import type { Merger } from "./shared-merge.ts";

export interface Authored {
  message: string;
  /** The variables that give a new commit the same author. */
  author?: Environment;
}

/** A commit that will be kept: with the user's identity, and signed if they sign. */
export function makeCommit(
  { repo, layout }: Merger,
  tree: string,
  parents: readonly string[],
  { message, author }: Authored,
): Promise<string> {
  const signing = isOn(layout.settings, "commit.gpgsign") ? ["-S"] : [];
  return gitText(repo, ["commit-tree", ...signing, ...parents.flatMap((parent) => ["-p", parent]), tree], {
    input: `${message.trimEnd()}\n`,
    env: author,
    config: { "i18n.commitEncoding": "UTF-8" },
  });
}

export interface OwnCommit extends Authored {
  sha: string;
  parent: string | undefined;
}

/** The commits of `tip` that `known` lacks, oldest first and without merges. */
export async function ownCommits(
  { repo }: Merger,
  tip: string,
  known: string,
  filters: readonly string[] = [],
): Promise<OwnCommit[]> {
  const format = ["--format=%H%n%P%n%an%n%ae%n%ad%n%B", "--date=raw", "-z", "--encoding=UTF-8", "--no-show-signature"];
  const { stdout } = await git(repo, [
    "log",
    "--reverse",
    "--topo-order",
    "--no-merges",
    "--right-only",
    ...filters,
    ...format,
    `${known}...${tip}`,
    "--",
  ]);
  return stdout
    .toString()
    .split("\0")
    .filter(Boolean)
    .map((record) => {
      const [sha = "", parent, GIT_AUTHOR_NAME, GIT_AUTHOR_EMAIL, GIT_AUTHOR_DATE, ...body] = record.split("\n");
      return {
        sha,
        parent: parent || undefined,
        message: body.join("\n"),
        author: { GIT_AUTHOR_NAME, GIT_AUTHOR_EMAIL, GIT_AUTHOR_DATE },
      };
    });
}
