import path from "node:path";
import { git, gitLines } from "../git/run.ts";
import { inWorktree, type Repo } from "../ownership/repo.ts";
import type { FileChange } from "./file-change.ts";
import { linesOf, withoutParagraph, withParagraph } from "./text-lines.ts";

const NOTE = "# Hedgerow's hooks";

function withoutExclude(text: string, name: string): string {
  const lines = linesOf(text);
  const at = lines.findIndex((line, index) => line.trim() === NOTE && lines[index + 1]?.trim() === `/${name}`);
  return at < 0 ? text : withoutParagraph(lines, at, at + 1);
}

/** The hook files hold this machine's paths, so they are kept out of commits. `tracked` are those for which it is too late. */
export async function planExcludes(
  repo: Repo,
  repository: string,
  names: readonly string[],
  removing: boolean,
): Promise<{ change: FileChange; tracked: string[] }> {
  const file = path.join(repo.here.commonDir, "info", "exclude");
  if (removing) return { change: { file, rewrite: (text) => names.reduce(withoutExclude, text) }, tracked: [] };
  const main = inWorktree(repo, repository);
  const visible: string[] = [];
  for (const name of names) {
    const { status } = await git(main, ["check-ignore", "--quiet", "--no-index", name], { expect: [0, 1, 128] });
    if (status !== 0) visible.push(name);
  }
  const tracked = await gitLines(main, ["ls-files", "--", ...names]);
  const exclude = (text: string, name: string): string =>
    withoutExclude(text, name) === text ? withParagraph(text, [NOTE, `/${name}`]) : text;
  return { change: { file, rewrite: (text) => visible.reduce(exclude, text) }, tracked };
}
