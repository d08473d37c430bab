import path from "node:path";
import type { WantedClaim } from "../claims/claim.ts";
import type { Mode } from "../claims/modes.ts";
import { newId } from "../contract/ids.ts";
import { atMostOne } from "../contract/input.ts";
import { enforceLimit } from "../contract/limits.ts";
import { Refusal } from "../contract/refusal.ts";
import { HEADS, listRefs } from "../git/refs.ts";
import { isOn, type Settings } from "../git/settings.ts";
import { canMoveInto, entryAt, isWithin, realPath } from "../host/files.ts";
import { type Layout, readLayout } from "../ownership/layout.ts";
import { inRepository, type Repo } from "../ownership/repo.ts";
import { CREATE_SESSION } from "../ownership/select.ts";
import type { Folding, Session } from "../ownership/session.ts";
import { openBranches, openSessionBy } from "../ownership/session-table.ts";
import type { Reader, Transaction } from "../store/store.ts";
import { needsSetup } from "../workspace/setup.ts";
import type { ReadySpare } from "../workspace/spares.ts";
import { findAdopted, forkPoint } from "./adoption.ts";
import { branchNames, requireFreeName, requireSessionBranchName } from "./branch-name.ts";
import {
  exactPlace,
  isPlaceTaken,
  placeTaken,
  requireOutsideWorktrees,
  requireSafePlace,
  slugOf,
  uniqueName,
} from "./placement.ts";
import { findBase, findTarget, ORIGIN_HEAD } from "./starting-point.ts";

export interface CreateInput {
  branch?: string;
  label?: string;
  base?: string;
  target?: string;
  fetch?: boolean;
  adopt?: boolean;
  worktree?: string;
  worktree_root?: string;
  claims?: readonly string[];
  mode?: Mode;
}

/** What a session that was begun on another machine brings. Each step is part of the create, and is undone with it. */
export interface Arrival {
  claims: WantedClaim[];
  /** Brings its commits in, once its branch, place and claims are known to be free. */
  fetch(repo: Repo): Promise<void>;
  fill(repo: Repo, session: Session): Promise<void>;
  record(tx: Transaction, session: Session): Promise<void>;
}

export interface CreatePlan {
  session: Session;
  layout: Layout;
  /** What does not exist yet. Only this is ever removed when the create fails. */
  makes: { branch: boolean; worktree: boolean };
  /** The worktree to take instead of making one. */
  spare?: ReadySpare;
  arrival?: Arrival;
  /** The commit to check out. */
  head: string;
  /** The caller named the worktree's path. */
  exact: boolean;
  /** The same command without its branch and place, for a refusal to build on. */
  retry: string[];
}

export async function planCreate(repo: Repo, input: CreateInput): Promise<CreatePlan> {
  atMostOne({ "--worktree": input.worktree, "--worktree-root": input.worktree_root });
  atMostOne({ "--base": input.base, "--fetch": input.fetch, "--adopt": input.adopt });
  enforceLimit("label_characters", input.label?.length ?? 0);
  const named = input.branch === undefined ? undefined : requireSessionBranchName(input.branch);
  const [layout, refs] = await Promise.all([readLayout(repo), listRefs(inRepository(repo), [HEADS, ORIGIN_HEAD])]);
  const start = await findTarget(repo, layout, refs, input.target);

  const session_id = newId(repo);
  const adopted = input.adopt ? await findAdopted(repo, refs, { branch: named, worktree: input.worktree }) : undefined;
  const branch = adopted?.branch ?? named ?? `session-${session_id.slice(-8)}`;
  if (start.protectedBranches.includes(branch)) {
    const role = branch === start.target ? "the target" : "the repository's default or checked-out branch";
    throw new Refusal("PROTECTED_BRANCH", `${branch} is ${role}, which no session may own`, {
      details: { branch },
      next: [CREATE_SESSION],
    });
  }
  const retry = retryOf(input);
  if (!adopted) await requireFreeName(repo.store, branch, branchNames(refs), retry);
  if (adopted?.existing) requireOutsideWorktrees(repo, adopted.existing.worktree);

  const place = adopted?.existing
    ? placeOfExisting(layout, adopted.existing.worktree)
    : placeOfNew(repo, layout, branch, input);
  const base_revision = adopted
    ? await forkPoint(repo, adopted.tip, start.tip)
    : await findBase(repo, layout, start, input);
  const now = repo.now().toISOString();
  const session: Session = {
    session_id,
    label: input.label ?? null,
    repository: layout.repository,
    ...place,
    branch,
    target: start.target,
    base_revision,
    port: 0,
    setup: needsSetup(layout.repository, layout.config) ? "pending" : "done",
    state: "new",
    created_at: now,
    updated_at: now,
    terminal_operation: null,
    host: repo.store.host,
    common_dir: repo.here.commonDir,
    admin_name: adopted?.existing ? path.basename(adopted.existing.adminDir) : uniqueName(branch, session_id),
    folding: foldingOf(repo, layout.settings),
    claim_set_generation: 0,
    claim_count: 0,
  };
  return {
    session,
    layout,
    makes: { branch: !adopted, worktree: !adopted?.existing },
    head: adopted?.tip ?? base_revision,
    exact: input.worktree !== undefined,
    retry,
  };
}

function retryOf({ label, base, target, mode, fetch, claims = [] }: CreateInput): string[] {
  const valued = [...Object.entries({ label, base, target, mode }), ...claims.map((claim) => ["claim", claim])];
  const flags = valued.flatMap(([flag, value]) => (value === undefined ? [] : `--${flag}=${value}`));
  return ["session", "create", ...flags, ...(fetch ? ["--fetch"] : [])];
}

type Place = Pick<Session, "worktree" | "worktree_root">;

function placeOfNew(repo: Repo, { repository, worktreeRoot }: Layout, branch: string, input: CreateInput): Place {
  const root =
    input.worktree_root === undefined ? worktreeRoot : realPath(path.resolve(repo.here.folder, input.worktree_root));
  const worktree =
    input.worktree === undefined ? path.join(root, slugOf(branch)) : exactPlace(repo, repository, root, input.worktree);
  requireSafePlace(repo, repository, worktree);
  return isWithin(root, worktree)
    ? { worktree, worktree_root: root }
    : { worktree, worktree_root: path.dirname(worktree) };
}

/** The trash must be on the worktree's own filesystem, and should not be in the main checkout, where `git clean` would empty it. */
function placeOfExisting({ repository, worktreeRoot }: Layout, worktree: string): Place {
  const parent = path.dirname(worktree);
  const useRoot =
    isWithin(worktreeRoot, parent) || (isWithin(repository, parent) && canMoveInto(worktreeRoot, worktree));
  return { worktree, worktree_root: useRoot ? worktreeRoot : parent };
}

/** Git's record of what the filesystem folds, or failing that the filesystem's own answer. */
function foldingOf({ here }: Repo, settings: Settings): Folding {
  const foldsCase = isOn(settings, "core.ignorecase") || entryAt(path.join(here.commonDir, "Head")) !== undefined;
  if (isOn(settings, "core.precomposeunicode")) return foldsCase ? "case+unicode" : "unicode";
  return foldsCase ? "case" : "none";
}

/** The last checks, under the store's write lock. Returns the session with its final place. */
export async function reservePlace(reader: Reader, plan: CreatePlan): Promise<Session> {
  const { session, makes, exact, retry } = plan;
  const { branch, worktree } = session;
  const branches = await openBranches(reader);
  enforceLimit("open_sessions", branches.length + 1);
  await requireFreeName(reader, branch, branches, retry);

  const taken = (place: string): Refusal =>
    placeTaken(place, plan.layout.worktreeRoot, [...retry, "--branch", branch, ...(makes.branch ? [] : ["--adopt"])]);
  const neighbour = await openSessionBy(reader, "worktree", worktree);
  if (!makes.worktree) {
    if (neighbour || (await openSessionBy(reader, "admin_name", session.admin_name))) throw taken(worktree);
    return session;
  }
  // "fix/a" and "fix-a" have one slug.
  const place = neighbour && !exact ? `${worktree}-${session.session_id.slice(-4)}` : worktree;
  if (await isPlaceTaken(reader, place)) throw taken(place);
  return { ...session, worktree: place };
}
