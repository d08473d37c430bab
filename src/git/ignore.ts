import path from "node:path";
import { entryAt } from "../host/files.ts";
import { foldersAbove, lossyRecords, nulSeparated } from "./records.ts";
import { type GitScope, git } from "./run.ts";

/** The paths that are ignored and not tracked. They need not exist. One in a submodule goes by that submodule's rules. */
export async function ignoredAmong(scope: GitScope, names: readonly string[]): Promise<string[]> {
  // Git gives up, with 128, at the first path inside a submodule.
  return (await checkIgnore(scope, names, [0, 1, 128])) ?? ignoredAroundSubmodules(scope, names);
}

async function checkIgnore(scope: GitScope, names: readonly string[], expect: number[]): Promise<string[] | undefined> {
  if (names.length === 0) return [];
  // The prefix keeps a leading colon from being read as pathspec magic.
  const input = nulSeparated(names.map((name) => `./${name}`));
  const { status, stdout } = await git(scope, ["check-ignore", "-z", "--stdin"], { input, expect });
  return status === 128 ? undefined : lossyRecords(stdout).map((name) => name.slice(2));
}

async function ignoredAroundSubmodules(scope: GitScope, names: readonly string[]): Promise<string[]> {
  const entries = lossyRecords((await git(scope, ["ls-files", "-z", "--stage"])).stdout);
  const submodules = new Map<string, string[]>(
    entries.filter((entry) => entry.startsWith("160000")).map((entry) => [entry.slice(entry.indexOf("\t") + 1), []]),
  );
  const own: string[] = [];
  for (const name of names) {
    const submodule = foldersAbove(name).find((folder) => submodules.has(folder));
    if (submodule) submodules.get(submodule)?.push(name.slice(submodule.length + 1));
    else own.push(name);
  }
  const ignored = (await checkIgnore(scope, own, [0, 1])) ?? [];
  for (const [submodule, inside] of submodules) {
    const cwd = path.join(scope.cwd, submodule);
    if (entryAt(path.join(cwd, ".git")))
      for (const name of await ignoredAmong({ ...scope, cwd }, inside)) ignored.push(`${submodule}/${name}`);
  }
  return ignored;
}
