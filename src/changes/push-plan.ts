import * as v from "valibot";
import { type NextAction, Refusal } from "../contract/refusal.ts";
import { HEADS, isAncestor, listRefs, requireBranchName, resolveCommit } from "../git/refs.ts";
import { chooseRemote, fetchBranch, readRemoteBranch } from "../git/remote.ts";
import { gitLines } from "../git/run.ts";
import { readSettings, type Settings } from "../git/settings.ts";
import type { Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";
import { openSessionBy } from "../ownership/session-table.ts";

export const Relation = v.picklist(["no-upstream", "up-to-date", "ahead", "behind", "diverged"]);
type Relation = v.InferOutput<typeof Relation>;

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
  /** The push is to make this branch the upstream. */
  becomesUpstream: boolean;
  /** The ref that follows the branch here, under the usual fetch rule. */
  trackingRef: string | undefined;
}

export function pushAction(
  id: string,
  why: string,
  { remote, branch, becomesUpstream }: Pick<Destination, "remote" | "branch" | "becomesUpstream">,
  ...flags: string[]
): NextAction {
  const upstream = becomesUpstream ? ["--create-upstream"] : [];
  return { id, why, argv: ["push", "--remote", remote, "--branch", branch, ...upstream, ...flags] };
}

/** The flag that keeps a repeated push from taking claims, if the first was not to. */
export function claimFlags({ resources, all_claimed }: PushInput): string[] {
  return resources || all_claimed ? ["--all-claimed"] : [];
}

export function fetchRefOf(session: Session): string {
  return `refs/hedgerow/fetch/${session.session_id}`;
}

export async function chooseDestination(repo: Repo, session: Session, input: PushInput): Promise<Destination> {
  const settings = await readSettings(repo);
  const upstream = upstreamOf(settings, session.branch);
  const remote = chooseRemote(settings, input.remote ?? upstream?.remote);
  const branch = requireBranchName(
    input.branch?.replace(/^refs\/heads\//, "") ?? (upstream?.remote === remote ? upstream.branch : session.branch),
  );

  const why = await whyProtected(repo, session, settings, remote, branch);
  if (why) {
    const own = { remote, branch: session.branch, becomesUpstream: true };
    throw new Refusal("PROTECTED_BRANCH", `${branch} is ${why}, and a session never pushes there`, {
      details: { remote, branch },
      next: [pushAction("push-own-branch", "Push to a branch of the session's own", own, ...claimFlags(input))],
    });
  }
  if (!upstream && !input.create_upstream) {
    const tracked = { remote, branch, becomesUpstream: true };
    throw new Refusal("PUSH_NO_UPSTREAM", `${session.branch} has no upstream yet`, {
      details: { remote, branch, relation: "no-upstream" },
      next: [pushAction("create-upstream", `Push it to ${remote} and track it`, tracked, ...claimFlags(input))],
    });
  }
  const pushesElsewhere = [...settings.keys()].some(
    (key) => key === `remote.${remote}.pushurl` || key.endsWith(".pushinsteadof"),
  );
  const [address = remote] = pushesElsewhere ? await pushUrls(repo, remote) : [];
  const copies = `refs/remotes/${remote}/`;
  return {
    remote,
    branch,
    address,
    becomesUpstream: input.create_upstream === true && (upstream?.remote !== remote || upstream.branch !== branch),
    trackingRef: settings.get(`remote.${remote}.fetch`) === `+${HEADS}*:${copies}*` ? copies + branch : undefined,
  };
}

export function pushUrls(repo: Repo, remote: string): Promise<string[]> {
  return gitLines(repo, ["remote", "get-url", "--push", "--all", "--", remote]);
}

function upstreamOf(settings: Settings, local: string): { remote: string; branch: string } | undefined {
  const [remote, merge] = ["remote", "merge"].map((key) => settings.get(`branch.${local}.${key}`));
  return remote && remote !== "." && merge?.startsWith(HEADS)
    ? { remote, branch: merge.slice(HEADS.length) }
    : undefined;
}

async function whyProtected(
  repo: Repo,
  session: Session,
  settings: Settings,
  remote: string,
  branch: string,
): Promise<string | undefined> {
  if (branch.toLowerCase() === session.target.toLowerCase()) return "the target";
  const followed = upstreamOf(settings, session.target);
  if (followed?.remote === remote && followed.branch === branch) return "the target's upstream";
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
