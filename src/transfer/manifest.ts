import * as v from "valibot";
import { Claim } from "../claims/claim.ts";
import { CLIENT_NAMES } from "../clients/events.ts";
import { loose } from "../clients/json-lines.ts";
import { isConversationId } from "../clients/transcripts.ts";
import { LIMITS } from "../contract/limits.ts";
import { isBranchName } from "../git/refs.ts";
import { TravellingTask } from "../tasks/travel.ts";
import { isPlainPath } from "./archive-read.ts";

// Bundles are kept for years and opened by later releases: a field may be added here, but never changes its meaning.

export const FORMAT = 1;
export const MANIFEST = "manifest.json";
export const HANDOFF = "handoff.md";
export const COMMITS = "commits.bundle";
export const WORKTREE = "worktree/";

const Sha = v.pipe(v.string(), v.regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/, "must be an object id"));
/** Only looked up, to say whether this machine is behind. */
const Advisory = v.nullish(v.pipe(v.string(), v.regex(/^[0-9a-f]{4,64}$/, "must be an object id")), null);
const Branch = v.pipe(v.string(), v.check(isBranchName, "must be a branch's name"));

/** With the spellings that macOS and Windows take for `.git`. */
function isGitFolder(part: string): boolean {
  return /^(\.git|git~1)[. ]*(:|$)/i.test(part.replace(/\p{Cf}/gu, ""));
}

const RepositoryPath = v.pipe(
  v.string(),
  v.maxLength(LIMITS.path_characters),
  v.check((name) => isPlainPath(name) && !name.split("/").some(isGitFolder), "must be a path inside the worktree"),
);

/** What both kinds of bundle say of where they come from. */
const Source = v.object({
  format: v.literal(FORMAT),
  origin: v.nullish(v.string(), null),
  head: Advisory,
  records_head: Advisory,
  handoff: v.nullish(v.string(), null),
});
export type Source = v.InferOutput<typeof Source>;

const ConversationEntry = v.object({
  conversation_id: v.pipe(v.string(), v.check(isConversationId, "must be one plain path segment")),
  client: v.nullish(v.picklist(CLIENT_NAMES), "claude"),
  file_name: v.nullish(v.string(), ""),
  live: loose(v.boolean()),
});
export type ConversationEntry = v.InferOutput<typeof ConversationEntry>;

export const ConversationManifest = v.object({ ...Source.entries, ...ConversationEntry.entries });

/** A worktree's uncommitted state, as its difference from HEAD. */
const Work = v.object({
  /** In `update-index --index-info`'s terms. Mode 000000 removes the path. */
  index: v.array(
    v.object({
      path: RepositoryPath,
      stage: v.picklist([0, 1, 2, 3]),
      mode: v.picklist(["000000", "100644", "100755", "120000", "160000"]),
      sha: Sha,
    }),
  ),
  intent_to_add: v.array(RepositoryPath),
  skip_worktree: v.array(RepositoryPath),
  assume_unchanged: v.array(RepositoryPath),
  deleted: v.array(RepositoryPath),
  /** Each has a member under `worktree/`. */
  files: v.array(
    v.object({ path: RepositoryPath, mode: v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(0o777)) }),
  ),
  /** The target is in Base64, since it need not be text. */
  links: v.array(
    v.object({
      path: RepositoryPath,
      target: v.pipe(
        v.string(),
        v.check((target) => !Buffer.from(target, "base64").includes(0), "must not hold a NUL character"),
      ),
    }),
  ),
});
export type Work = v.InferOutput<typeof Work>;

export const SessionManifest = v.object({
  ...Source.entries,
  head: Sha,
  branch: Branch,
  session: v.object({
    session_id: v.string(),
    label: v.nullable(v.string()),
    target: Branch,
    base_revision: Sha,
    confinement: v.nullable(v.picklist(["inherited", "none"])),
    claims: v.pipe(
      v.array(
        v.object({ ...v.pick(Claim, ["kind", "mode"]).entries, resource: v.union([v.literal("."), RepositoryPath]) }),
      ),
      v.maxLength(LIMITS.claims_per_session),
      v.everyItem(({ kind, resource }) => kind !== "pattern" || resource.length <= LIMITS.pattern_characters),
    ),
  }),
  work: Work,
  task: v.nullish(TravellingTask, null),
  conversations: v.array(v.object({ ...ConversationEntry.entries, sandboxed: v.boolean() })),
});
export type SessionManifest = v.InferOutput<typeof SessionManifest>;

/** Where a session's bundle keeps a conversation's members. */
export function prefixOf({ client }: ConversationEntry): string {
  return `conversations/${client}/`;
}
