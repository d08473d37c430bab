import * as v from "valibot";
import { Refusal } from "../contract/refusal.ts";
import { HEADS, isAncestor, listRefs, requireBranchName, resolveCommit } from "../git/refs.ts";
import { chooseRemote, fetchBranch, readRemoteBranch } from "../git/remote.ts";
import { gitText } from "../git/run.ts";
import { readSettings } from "../git/settings.ts";
import type { Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";
import { openSessionBy } from "../ownership/session-table.ts";

export const Relation = v.picklist(["no-upstream", "up-to-date", "ahead", "behind", "diverged"]);
export type Relation = v.InferOutput<typeof Relation>;

export interface PushInput {
  remote?: string;
  branch?: string;
  create_upstream?: boolean;
  force?: boolean;
  resources?: readonly string[];
  all_claimed?: boolean;
}

export interface Destination {
  remote: string;
  branch: string;
  /** What to ask about the branch: the remote, or its push URL when it has one. */
  address: string;
  isUpstream: boolean;
}

export function fetchRefOf(session: Session): string {
  return `refs/hedgerow/fetch/${session.session_id}`;
}

export async function chooseDestination(repo: Repo, session: Session, input: PushInput): Promise<Destination> {
  const settings = await readSettings(repo);
  const [tracked, merge] = ["remote", "merge"].map((key) => settings.get(`branch.${session.branch}.${key}`));
  const upstream =
    tracked && tracked !== "." && merge?.startsWith(HEADS)
      ? { remote: tracked, branch: merge.slice(HEADS.length) }
      : undefined;
  const remote = chooseRemote(settings, input.remote ?? upstream?.remote);
  const branch = requireBranchName(
    input.branch?.replace(HEADS, "") ?? (upstream?.remote === remote ? upstream.branch : session.branch),
  );

  const why = await whyProtected(repo, session, remote, branch);
  const pushOwn = {
    id: "push-own-branch",
    why: "Push to a branch of the session's own",
    argv: ["push", "--remote", remote, "--branch", session.branch, "--create-upstream"],
  };
  if (why)
    throw new Refusal("PROTECTED_BRANCH", `${branch} is ${why}, and a session never pushes there`, {
      details: { remote, branch },
      next: [pushOwn],
    });
  if (!upstream && !input.create_upstream) {
    throw new Refusal("PUSH_NO_UPSTREAM", `${session.branch} has no upstream yet`, {
      details: { remote, branch, relation: "no-upstream" },
      next: [
        {
          id: "create-upstream",
          why: `Push it to ${remote} and track it`,
          argv: ["push", "--remote", remote, "--branch", branch, "--create-upstream"],
        },
      ],
    });
  }
  const pushesElsewhere = [...settings.keys()].some(
    (key) => key === `remote.${remote}.pushurl` || key.endsWith(".pushinsteadof"),
  );
  const address = pushesElsewhere ? await gitText(repo, ["remote", "get-url", "--push", "--", remote]) : remote;
  return { remote, branch, address, isUpstream: upstream?.remote === remote && upstream.branch === branch };
}

async function whyProtected(repo: Repo, session: Session, remote: string, branch: string): Promise<string | undefined> {
  if (branch.toLowerCase() === session.target.toLowerCase()) return "the target";
  if (branch === session.branch) return undefined;
  if (await openSessionBy(repo.store, "branch", branch)) return "another session's branch";
  if (await openSessionBy(repo.store, "target", branch)) return "another session's target";
  const [remoteHead] = await listRefs(repo, [`refs/remotes/${remote}/HEAD`]);
  return remoteHead?.pointsAt === `refs/remotes/${remote}/${branch}` ? `the default branch of ${remote}` : undefined;
}

/** Asks the remote itself, and fetches the branch if its history is not here. */
export async function observeRemote(
  repo: Repo,
  session: Session,
  { address, branch }: Destination,
  source: string,
): Promise<{ observed: string | null; relation: Relation }> {
  const listed = await readRemoteBranch(repo, address, branch);
  if (listed === null) return { observed: null, relation: "no-upstream" };
  const observed =
    (await resolveCommit(repo, listed)) ?? (await fetchBranch(repo, address, branch, fetchRefOf(session)));
  if (observed === source) return { observed, relation: "up-to-date" };
  if (await isAncestor(repo, observed, source)) return { observed, relation: "ahead" };
  return { observed, relation: (await isAncestor(repo, source, observed)) ? "behind" : "diverged" };
}
