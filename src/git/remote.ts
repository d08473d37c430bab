import { Refusal } from "../contract/refusal.ts";
import { didYouMean } from "../contract/wording.ts";
import { redact } from "./environment.ts";
import { HEADS, PATIENT_LOCKS, resolveCommit } from "./refs.ts";
import { describeEnd, type GitResult, type GitScope, git, outputDetails } from "./run.ts";
import { type Settings, subsections } from "./settings.ts";

/** The named remote, else the only one, else `origin`. */
export function chooseRemote(settings: Settings, named?: string): string {
  const remotes = subsections(settings, "remote", "url");
  const remote = named ?? (remotes.length === 1 ? remotes[0] : undefined) ?? "origin";
  if (remotes.includes(remote)) return remote;
  const known =
    remotes.length === 0
      ? ": this repository has none"
      : didYouMean(remote, remotes) || `. The remotes are ${remotes.join(", ")}`;
  throw new Refusal("INVALID_REMOTE", `There is no remote named ${redact(remote)}${known}`, { details: { remotes } });
}

function unreadable(remote: string, result: GitResult): Refusal {
  return new Refusal("FETCH_FAILED", `Reading ${redact(remote)} ${describeEnd(result)}`, {
    details: outputDetails(result),
  });
}

async function listRemote(scope: GitScope, remote: string, ref: string): Promise<string[][]> {
  const result = await git(scope, ["ls-remote", "--symref", "--", remote, ref], { expect: "any" });
  if (result.status !== 0) throw unreadable(remote, result);
  // The pattern also matches longer names that end in it.
  return result.stdout
    .toString()
    .split("\n")
    .map((line) => line.split("\t"))
    .filter(([, name]) => name === ref);
}

/** The commit that a remote's branch is at right now, or null when it has no such branch. */
export function readRemoteBranch(scope: GitScope, remote: string, branch: string): Promise<string | null> {
  return readRemoteRef(scope, remote, HEADS + branch);
}

export async function readRemoteRef(scope: GitScope, remote: string, ref: string): Promise<string | null> {
  return (await listRemote(scope, remote, ref)).at(-1)?.[0] ?? null;
}

export async function readRemoteDefault(scope: GitScope, remote: string): Promise<string> {
  const prefix = `ref: ${HEADS}`;
  const head = (await listRemote(scope, remote, "HEAD")).find(([value]) => value?.startsWith(prefix))?.[0];
  if (head) return head.slice(prefix.length);
  throw new Refusal("FETCH_FAILED", `${remote} has no default branch`);
}

/** Fetches one branch into one ref, and changes no other. */
export function fetchBranch(
  scope: GitScope,
  remote: string,
  branch: string,
  into = `refs/remotes/${remote}/${branch}`,
): Promise<string> {
  return fetchRef(scope, remote, HEADS + branch, into);
}

export async function fetchRef(scope: GitScope, remote: string, ref: string, into: string): Promise<string> {
  const quietly = [
    "--quiet",
    "--no-tags",
    "--no-prune",
    "--no-write-fetch-head",
    "--no-recurse-submodules",
    "--no-auto-gc",
    "--refmap=",
  ];
  const fetch = (): Promise<GitResult> =>
    git(scope, ["fetch", ...quietly, "--", remote, `+${ref}:${into}`], {
      expect: "any",
      config: PATIENT_LOCKS,
    });
  const before = await resolveCommit(scope, into);
  let result = await fetch();
  // Of several fetches into one ref, Git fails all but the first to finish.
  if (result.status !== 0 && (await resolveCommit(scope, into)) !== before) result = await fetch();
  const sha = result.status === 0 ? await resolveCommit(scope, into) : undefined;
  if (!sha) throw unreadable(remote, result);
  return sha;
}
