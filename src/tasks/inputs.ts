import path from "node:path";
import { withinBounds } from "../claims/fence.ts";
import { coveredByAny, hasWildcard } from "../claims/pattern.ts";
import { EVERY_PATH } from "../git/history.ts";
import { foldersAbove, records, sortedPaths } from "../git/records.ts";
import { git } from "../git/run.ts";
import { createHash, hashFile } from "../host/digest.ts";
import { entryAt, isWithin, realPath } from "../host/files.ts";
import { inRepository, type Repo } from "../ownership/repo.ts";
import type { Folding, Session } from "../ownership/session.ts";
import type { Attempt, Input } from "./attempt.ts";
import { boundsOf, resourcesOf, type TaskSpec } from "./plan/spec.ts";

// A task's inputs: its frozen files, its method's file and the repository's instructions to agents.

const INSTRUCTION_FILES = ["AGENTS.md", "AGENTS.override.md", "CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md"];

/** The part of a pattern before its first wildcard. */
function literalStart(pattern: string): string {
  const segments = pattern.split("/");
  return hasWildcard(pattern) ? segments.slice(0, segments.findIndex(hasWildcard)).join("/") || "." : pattern;
}

/** Clients also read the instructions in each folder on the way to a file. */
function instructionsFor({ scope, method }: TaskSpec): string[] {
  const folders = new Set([
    ".",
    ...(scope ?? []).map(literalStart).flatMap((start) => [start, ...foldersAbove(start)]),
  ]);
  const files = [...folders].flatMap((folder) => INSTRUCTION_FILES.map((name) => path.posix.join(folder, name)));
  const mayBeFile = method !== null && /^[^\s/*?][^\n*?]{0,500}$/.test(method) && !method.split("/").includes("..");
  return mayBeFile ? [...files, path.posix.normalize(method)] : files;
}

async function digestInCheckout(repository: string, name: string): Promise<string | undefined> {
  const file = realPath(path.join(repository, name));
  return isWithin(repository, file) && entryAt(file)?.isFile() ? hashFile(file, createHash("sha256")) : undefined;
}

export async function hashInputs(repo: Repo, session: Session, spec: TaskSpec, base: string): Promise<Input[]> {
  const names = [...spec.frozen, ...instructionsFor(spec)];
  const isInput = coveredByAny(resourcesOf(names), session.folding);
  const starts = [...new Set(names.map(literalStart))];
  const { stdout } = await git(inRepository(repo), [
    "--literal-pathspecs",
    "ls-tree",
    "-r",
    "-z",
    base,
    "--",
    ...starts,
  ]);
  const inputs = records(stdout)
    .map((entry): Input => {
      const [, digest = "", name = ""] = /^\S+ \S+ (\S+)\t(.*)$/s.exec(entry) ?? [];
      return { path: name, digest, from: "base" };
    })
    .filter((input) => isInput(input.path));
  const tracked = new Set(inputs.map((input) => input.path));
  for (const name of names.filter((name) => !tracked.has(name))) {
    const digest = await digestInCheckout(session.repository, name);
    if (digest) inputs.push({ path: name, digest, from: "checkout" });
  }
  return inputs;
}

/** Those of the paths that are inputs. A task may change instructions that are in its own scope. */
export function inputsAmong(spec: TaskSpec, folding: Folding, paths: readonly string[]): string[] {
  const isInput = coveredByAny(resourcesOf([...spec.frozen, ...instructionsFor(spec)]), folding);
  const isItsOwn = withinBounds(boundsOf(spec), folding);
  return paths.filter((name) => isInput(name) && !isItsOwn(name));
}

/** The inputs that changed outside the worktree: frozen ones on the target, and those that only the main checkout has. */
export async function inputsChangedElsewhere(
  repo: Repo,
  { repository, folding }: Session,
  { plan, base, inputs }: Attempt,
  tip: string,
): Promise<string[]> {
  const changed: string[] = [];
  for (const input of inputs)
    if (input.from === "checkout" && (await digestInCheckout(repository, input.path)) !== input.digest)
      changed.push(input.path);
  if (plan.frozen.length === 0 || tip === base) return changed;
  const { stdout } = await git(inRepository(repo), ["diff", "--name-only", ...EVERY_PATH, `${base}...${tip}`, "--"]);
  return sortedPaths([...changed, ...records(stdout).filter(coveredByAny(resourcesOf(plan.frozen), folding))]);
}
