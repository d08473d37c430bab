import { EVERY_PATH } from "./history.ts";
import { lossyRecords } from "./records.ts";
import { type GitScope, git, gitLines, gitText } from "./run.ts";

export interface Divergence {
  ahead: number;
  behind: number;
  /** The newest commit that both have, if any. */
  fork: string | undefined;
}

/** How each tip stands to one target, in two calls however many tips there are. */
export async function divergences(
  scope: GitScope,
  target: string,
  tips: readonly string[],
): Promise<Map<string, Divergence>> {
  const ends = [...new Set([target, ...tips])];
  const floor =
    ends.length === 1 ? target : await gitText(scope, ["merge-base", "--octopus", ...ends], { expect: [0, 1] });
  const input = `${[...ends, ...(floor ? [`^${floor}`] : [])].join("\n")}\n`;
  const lines =
    ends.length === 1 ? [] : await gitLines(scope, ["rev-list", "--parents", "--topo-order", "--stdin"], { input });
  const parents = new Map(lines.map((line) => line.split(" ")).map(([sha = "", ...rest]) => [sha, rest]));

  const reachable = (tip: string): Set<string> => {
    const found = new Set(parents.has(tip) ? [tip] : []);
    for (const sha of found) for (const parent of parents.get(sha) ?? []) if (parents.has(parent)) found.add(parent);
    return found;
  };
  const inTarget = reachable(target);
  const newestFirst = [...parents.keys()].filter((sha) => inTarget.has(sha));
  return new Map(
    ends.map((tip) => {
      const inTip = reachable(tip);
      const common = newestFirst.filter((sha) => inTip.has(sha));
      return [
        tip,
        {
          ahead: inTip.size - common.length,
          behind: inTarget.size - common.length,
          fork: common[0] ?? (floor || undefined),
        },
      ];
    }),
  );
}

/** The paths that differ within each pair of commits, in one call. */
export async function pathsWithinPairs(
  scope: GitScope,
  pairs: readonly (readonly [from: string, to: string])[],
): Promise<string[][]> {
  const found: string[][] = [];
  // Each line names a commit and the parent to compare it with. No path is a lone slash, so one starts each answer.
  const input = pairs.map(([from, to]) => `${to} ${from}\n`).join("");
  const output =
    pairs.length === 0
      ? []
      : lossyRecords(
          (
            await git(
              scope,
              ["diff-tree", "--stdin", "--always", "-r", "--format=tformat:/", "--name-only", ...EVERY_PATH],
              {
                input,
              },
            )
          ).stdout,
        );
  for (const record of output) {
    const paths = found.at(-1);
    if (record === "/") found.push([]);
    else paths?.push(paths.length === 0 ? record.replace(/^\n/, "") : record);
  }
  return found;
}
