import { newId } from "../contract/ids.ts";
import { Refusal } from "../contract/refusal.ts";
import { readRemoteRef } from "../git/remote.ts";
import { describeEnd, git, gitText, outputDetails } from "../git/run.ts";
import { sha256Of } from "../host/sha256.ts";
import type { Repo } from "../ownership/repo.ts";

/** On the remote. Its commit is the repository's identity, which a fork or another copy of a template does not share. */
const IDENTITY_REF = "refs/hedgerow/team";
const LENGTH = 24;

const NOBODY = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "Hedgerow"],
    [`GIT_${role}_EMAIL`, "hedgerow@localhost"],
  ]),
);

export function teamNamed(name: string): string {
  return sha256Of(name).slice(0, LENGTH);
}

/** The first clone to join gives the remote an identity, and of several at once, one succeeds. */
export async function teamOfRemote(scope: Repo, remote: string): Promise<string> {
  const known = await readRemoteRef(scope, remote, IDENTITY_REF);
  if (known) return known.slice(0, LENGTH);
  const tree = await gitText(scope, ["mktree"], { input: "" });
  const commit = await gitText(scope, ["commit-tree", "--no-gpg-sign", "-m", `Hedgerow team ${newId(scope)}`, tree], {
    env: NOBODY,
  });
  const push = [
    "push",
    "--quiet",
    "--no-verify",
    `--force-with-lease=${IDENTITY_REF}:`,
    "--",
    remote,
    `${commit}:${IDENTITY_REF}`,
  ];
  const result = await git(scope, push, { expect: "any" });
  const given = result.status === 0 ? commit : await readRemoteRef(scope, remote, IDENTITY_REF);
  if (given) return given.slice(0, LENGTH);
  throw new Refusal(
    "PUSH_FAILED",
    `${remote} did not take ${IDENTITY_REF}: git push ${describeEnd(result)}. Name the team with --team instead`,
    {
      details: outputDetails(result),
    },
  );
}
