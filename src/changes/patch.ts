import { type GitScope, git } from "../git/run.ts";
import { PLAIN_DIFF } from "./stats.ts";

export type PatchLimits = Record<"bytes" | "hunks" | "paths", number>;

export interface Patch {
  text: string;
  /** The limit that cut it short. */
  cutAt: keyof PatchLimits | undefined;
}

/** Stops Git as soon as the patch is long enough, so a huge diff costs no more than its limit. */
export async function readPatch(
  scope: GitScope,
  revisions: readonly string[],
  paths: readonly string[],
  limits: PatchLimits,
): Promise<Patch> {
  if (paths.length === 0) return { text: "", cutAt: undefined };
  const chunks: Buffer[] = [];
  let bytes = 0;
  const format = [
    "--patch",
    "--full-index",
    "--indent-heuristic",
    "--unified=3",
    "--inter-hunk-context=0",
    "--src-prefix=a/",
    "--dst-prefix=b/",
  ];
  await git(scope, [...PLAIN_DIFF.args, ...format, ...revisions, "--", ...paths.slice(0, limits.paths)], {
    config: { ...PLAIN_DIFF.config, "core.quotePath": "false" },
    onOutput: (chunk) => {
      chunks.push(chunk);
      bytes += chunk.length;
      return bytes <= limits.bytes;
    },
  });

  const whole = Buffer.concat(chunks);
  const text = (
    bytes > limits.bytes ? whole.subarray(0, whole.lastIndexOf("\n", limits.bytes - 1) + 1) : whole
  ).toString();
  const excessHunk = [...text.matchAll(/\n@@ /g)][limits.hunks];
  if (excessHunk) return { text: text.slice(0, excessHunk.index + 1), cutAt: "hunks" };
  if (bytes > limits.bytes) return { text, cutAt: "bytes" };
  return { text, cutAt: paths.length > limits.paths ? "paths" : undefined };
}
