import * as v from "valibot";
import { asRefusal, type NextAction, Refusal } from "../contract/refusal.ts";
import { shortSha } from "../contract/wording.ts";
import { listBranchCopies, resolveCommit } from "../git/refs.ts";
import { inRepository, type Repo } from "../ownership/repo.ts";
import { type Records, recordsOf } from "../records/folder.ts";
import { type CreatePlan, planCreate } from "../sessions/create-plan.ts";
import { requireCoordinator } from "../tasks/roles.ts";
import { requireRoomForTask } from "../tasks/travel.ts";
import { type Bundle, inspectBundle, requireMembers } from "./bundle.ts";
import {
  type ConversationsPlan,
  findIncoming,
  type Incoming,
  planConversations,
  requireNotLive,
} from "./conversation-plan.ts";
import { ownHome, sandboxHome } from "./homes.ts";
import { COMMITS, HANDOFF, prefixOf, SessionManifest, WORKTREE } from "./manifest.ts";
import { requireSameRepository } from "./source.ts";
import { settleAbandoned } from "./transfer.ts";

export interface ImportInput {
  bundle: string;
  branch?: string;
  target?: string;
  without_task?: boolean;
}

export interface ImportPlan {
  bundle: Bundle<SessionManifest>;
  records: Records;
  create: CreatePlan;
  conversations: ConversationsPlan;
  /** Imports the same work as an ordinary session. */
  withoutTask: NextAction;
}

const ManifestWithoutTask = v.object({ ...SessionManifest.entries, task: v.fallback(v.null(), null) });

function findConversations(repo: Repo, bundle: Bundle<SessionManifest>): Incoming[] {
  const { conversations, work } = bundle.manifest;
  const all = conversations.map((entry) => {
    const home = entry.sandboxed ? sandboxHome(repo, entry.client, repo.here.commonDir) : ownHome(repo, entry.client);
    return findIncoming(bundle, entry, home, prefixOf(entry));
  });
  requireMembers(
    bundle,
    [COMMITS, ...work.files.map(({ path }) => WORKTREE + path), ...all.map(({ member }) => member)],
    [HANDOFF, ...all.flatMap(({ companions }) => companions)],
    [WORKTREE, "conversations/"],
  );
  return all;
}

async function requireBase(repo: Repo, { branch, session }: SessionManifest, retry: string[]): Promise<void> {
  if (await resolveCommit(inRepository(repo), session.base_revision)) return;
  throw new Refusal(
    "INVALID_BASE_REF",
    `${branch} starts from commit ${shortSha(session.base_revision)} of ${session.target}, which is not here. Push ${session.target} on the other machine, and run \`git fetch\` on this one`,
    {
      details: { base_revision: session.base_revision, target: session.target },
      next: [{ id: "import-again", why: "Import it once that commit is here", argv: retry }],
    },
  );
}

function retryOf({ bundle, branch, target, without_task }: ImportInput): string[] {
  const valued = Object.entries({ branch, target }).flatMap(([flag, value]) => (value ? `--${flag}=${value}` : []));
  return ["session", "import", bundle, ...valued, ...(without_task ? ["--without-task"] : [])];
}

/** The ways on that a create offers would start an empty session. */
function asImportRefusal(refusal: Refusal, retry: string[]): Refusal {
  const next = refusal.next.flatMap((action) => {
    if (action.id === "choose-other-branch") return { ...action, argv: [...retry, ...action.argv.slice(-2)] };
    return action.argv[1] === "create" ? [] : action;
  });
  const hints: Record<string, string> = { INVALID_BASE_REF: "--target", PROTECTED_BRANCH: "--branch" };
  const flag = hints[refusal.code];
  return new Refusal(
    refusal.code,
    flag ? `${refusal.message.replace(/[^?]$/, "$&.")} Name another with ${flag}` : refusal.message,
    {
      details: refusal.details,
      next,
    },
  );
}

/** Makes every check that needs no write. */
export async function planImport(repo: Repo, input: ImportInput): Promise<ImportPlan> {
  const records = await recordsOf(repo);
  settleAbandoned(records);
  const schema = input.without_task ? ManifestWithoutTask : SessionManifest;
  const bundle = await inspectBundle<SessionManifest>(repo, input.bundle, "session", schema);
  const { manifest } = bundle;
  const incoming = findConversations(repo, bundle);
  await requireSameRepository(repo, records, manifest);
  const retry = retryOf({ ...input, bundle: bundle.file });
  await requireBase(repo, manifest, retry);
  const withoutTask = {
    id: "import-without-task",
    why: "Import its work as an ordinary session",
    argv: [...retry, "--without-task"],
  };
  if (manifest.task) {
    await requireCoordinator(repo);
    await requireRoomForTask(repo.store, manifest.task, withoutTask);
  }

  const { label, target, base_revision } = manifest.session;
  // A run's review branch may exist only where the run was. The next dispatch sets the target anyway.
  const isOfTask = manifest.task !== null || input.without_task;
  const isRetargeted = isOfTask && (await listBranchCopies(inRepository(repo), target)).length === 0;
  const create = await planCreate(repo, {
    branch: input.branch ?? manifest.branch,
    target: input.target ?? (isRetargeted ? undefined : target),
    base: base_revision,
    ...(label !== null && { label }),
  }).catch((error) =>
    Promise.reject(asImportRefusal(asRefusal(error), retryOf({ ...input, bundle: bundle.file, branch: undefined }))),
  );
  const conversations = await planConversations(repo, bundle, incoming, create.session.worktree);
  await requireNotLive(conversations);
  return { bundle, records, create: { ...create, retry }, conversations, withoutTask };
}
