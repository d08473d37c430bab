import { Refusal } from "../contract/refusal.ts";
import { type GitScope, git, gitLines, gitText } from "./run.ts";

export const HEADS = "refs/heads/";

export interface Ref {
  name: string;
  sha: string;
  /** The ref that a symbolic one points at, or "". */
  pointsAt: string;
}

/** The refs that match the patterns or lie below them. */
export async function listRefs(
  scope: GitScope,
  patterns: readonly string[],
  filters: readonly string[] = [],
): Promise<Ref[]> {
  const lines = await gitLines(scope, [
    "for-each-ref",
    "--format=%(refname) %(objectname) %(symref)",
    ...filters,
    ...patterns,
  ]);
  return lines.map((line) => {
    const [name = "", sha = "", pointsAt = ""] = line.split(" ");
    return { name, sha, pointsAt };
  });
}

export async function resolveCommit(scope: GitScope, revision: string): Promise<string | undefined> {
  const resolve = async (name: string): Promise<string | undefined> =>
    (
      await gitText(scope, ["rev-parse", "--verify", "--quiet", "--end-of-options", name], { expect: [0, 1, 128] })
    ).match(/^[0-9a-f]+$/)?.[0];
  // A suffix would become part of the text that `:/` searches for.
  return resolve(revision.startsWith(":/") ? revision : `${revision}^{commit}`);
}

export async function requireCommit(scope: GitScope, revision: string, flag: string): Promise<string> {
  const sha = await resolveCommit(scope, revision);
  if (sha) return sha;
  throw new Refusal("INVALID_REVISION", `${flag} ${revision} does not name a commit`, { details: { revision } });
}

export async function isAncestor(scope: GitScope, ancestor: string, descendant: string): Promise<boolean> {
  return (await git(scope, ["merge-base", "--is-ancestor", ancestor, descendant], { expect: [0, 1] })).status === 0;
}

/** The rules of `git check-ref-format --branch`, without its expansion of `@{-1}` and the cost of a call. */
export function isBranchName(name: string): boolean {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: Git forbids exactly these.
  const forbidden = /[\x00-\x20\x7f~^:?*[\\]|\.\.|@\{|^-|\.$|^(HEAD|@)$/;
  return (
    !forbidden.test(name) &&
    name.split("/").every((part) => part !== "" && !part.startsWith(".") && !part.endsWith(".lock"))
  );
}

export function requireBranchName(name: string): string {
  if (isBranchName(name) && !name.startsWith("refs/")) return name;
  throw new Refusal("INVALID_BRANCH", `"${name}" cannot be the name of a branch`, { details: { branch: name } });
}

/** `from` is the value that the ref must have: null for none, undefined for any. A null `to` deletes it. */
export interface RefUpdate {
  name: string;
  from?: string | null;
  to: string | null;
}

/** Other sessions take the same shared lock files for moments, and Git's own patience is a second at most. */
export const PATIENT_LOCKS = {
  "core.packedRefsTimeout": "10000",
  "core.filesRefLockTimeout": "2000",
  "reftable.lockTimeout": "10000",
};

/** Applies all the updates or none. */
export async function updateRefs(scope: GitScope, reason: string, updates: readonly RefUpdate[]): Promise<void> {
  if (updates.length === 0) return;
  const commands = updates.map(({ name, from, to }) => {
    if (to === null) return `delete ${name}\0${from ?? ""}\0`;
    return from === null ? `create ${name}\0${to}\0` : `update ${name}\0${to}\0${from ?? ""}\0`;
  });
  await git(scope, ["update-ref", "-m", reason, "-z", "--stdin"], {
    input: commands.join(""),
    userCode: true,
    config: PATIENT_LOCKS,
  });
}

export async function deleteRefsUnder(scope: GitScope, prefix: string): Promise<void> {
  await updateRefs(
    scope,
    "hedgerow: drop",
    (await listRefs(scope, [prefix])).map(({ name }) => ({ name, to: null })),
  );
}

/** A branch wherever it is known: locally first, then under each remote. */
export async function listBranchCopies(
  scope: GitScope,
  branch: string,
  filters: readonly string[] = [],
): Promise<Ref[]> {
  return copiesOf(await listRefs(scope, copyPatterns(branch), filters), branch);
}

export function copyPatterns(branch: string): string[] {
  return [HEADS + branch, `refs/remotes/*/${branch}`];
}

function copiesOf(refs: readonly Ref[], branch: string): Ref[] {
  return refs.filter(({ name }) => name.replace(/^refs\/(heads|remotes\/[^/]+)\//, "") === branch);
}

/** The local branch, else origin's copy, else any remote's. */
export function preferredCopy(refs: readonly Ref[], branch: string): Ref | undefined {
  const named = (wanted: string): Ref | undefined => refs.find(({ name }) => name === wanted);
  return named(HEADS + branch) ?? named(`refs/remotes/origin/${branch}`) ?? copiesOf(refs, branch)[0];
}
