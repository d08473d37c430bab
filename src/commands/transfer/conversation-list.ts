import path from "node:path";
import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { at, type Context } from "../../contract/context.ts";
import { flag, Strings, text, warnings } from "../../contract/fields.ts";
import { Refusal } from "../../contract/refusal.ts";
import { type Cell, fields, note, toned } from "../../contract/view.ts";
import type { Location } from "../../git/locate.ts";
import { currentSession } from "../../ownership/select.ts";
import { requireSessionBranchName } from "../../sessions/branch-name.ts";
import { findBranchUse } from "../../transfer/branch-use.ts";
import { findSelf, Row, readRoster, toRows } from "../../transfer/roster.ts";
import { withRepoAsItIs, withStore } from "../shared/repository.ts";

const Roster = v.object({
  conversations: v.array(Row),
  confidence: v.picklist(["confirmed", "unverified"]),
  branch: v.nullable(v.string()),
  repository: v.nullable(v.string()),
  worktree: v.nullable(v.string()),
  refs: v.nullable(Strings),
  claimed: v.nullable(v.boolean()),
  roster_readable: v.nullable(v.boolean()),
  refs_readable: v.nullable(v.boolean()),
  warnings,
});
type Roster = v.InferOutput<typeof Roster>;

const NO_BRANCH = {
  branch: null,
  repository: null,
  worktree: null,
  refs: null,
  claimed: null,
  roster_readable: null,
  refs_readable: null,
};

async function listLive(
  ctx: Context,
  onlySelf: boolean,
): Promise<Pick<Roster, "conversations" | "confidence" | "warnings">> {
  const roster = await readRoster(ctx);
  const chosen = onlySelf ? [findSelf(ctx.env, roster)] : roster;
  const warnings = new Set<string>();
  const sessionAt = (here: Location): Promise<string | null> =>
    withStore(ctx, here, false, async (repo) => (await currentSession(repo))?.session_id ?? null).catch((error) => {
      // One repository's trouble must not hide the others' conversations.
      warnings.add(`The sessions of ${here.commonDir} are not known: ${error.message}`);
      return null;
    });
  return {
    conversations: await toRows(ctx, chosen, sessionAt),
    confidence: chosen.every(({ isConfirmed }) => isConfirmed) ? "confirmed" : "unverified",
    warnings: [...warnings],
  };
}

function listOnBranch(ctx: Context, branch: string, onlySelf: boolean): Promise<Roster> {
  return withRepoAsItIs(ctx, async (repo) => {
    const repository = repo.here.commonDir;
    const live = await listLive(ctx, onlySelf).catch((error) =>
      error.syscall ? (error as Error) : Promise.reject(error),
    );
    const use = { branch, repository, ...(await findBranchUse(repo, branch)) };
    if (live instanceof Error)
      return { conversations: [], confidence: "unverified", ...use, roster_readable: false, warnings: [live.message] };
    const conversations = live.conversations.filter((row) => row.repository === repository && row.branch === branch);
    return { ...live, conversations, ...use, claimed: use.claimed || conversations.length > 0, roster_readable: true };
  });
}

function statusCell({ status, status_dwell_ms }: Row): Cell {
  if (status === null || status_dwell_ms === null) return status;
  const seconds = Math.floor(status_dwell_ms / 1000);
  const minutes = Math.floor(seconds / 60);
  const dwell = minutes === 0 ? `${seconds}s` : minutes < 60 ? `${minutes}m` : `${Math.floor(minutes / 60)}h`;
  return status === "waiting" ? toned("warn", `${status} ${dwell}`) : `${status} ${dwell}`;
}

export const command = defineCommand({
  summary: "List the conversations that are running on this machine",
  description:
    "From every repository, each with the session that it works in. One that has long been waiting has stalled.",
  effect: "read",
  input: {
    branch: text("branch", "Only those on this branch, with whatever else uses it"),
    repository: text("path", "The repository of that branch. Default: this one"),
    self: flag("Only the conversation that is calling"),
  },
  result: Roster,
  codes: ["NO_REGISTRY", "NO_SELF_IDENTITY", "NO_SELF_ROW", "INVALID_BRANCH"],
  async run(ctx, { branch, repository, self = false }) {
    if (branch !== undefined) {
      const scoped = at(ctx, path.resolve(ctx.cwd, repository ?? "."));
      return listOnBranch(scoped, requireSessionBranchName(branch), self);
    }
    if (repository !== undefined) throw new Refusal("MISSING_ARGUMENT", "--repository needs --branch");
    return { ...(await listLive(ctx, self)), ...NO_BRANCH };
  },
  view: ({ conversations, confidence, branch, claimed, worktree, refs, roster_readable }) => [
    conversations.length === 0 &&
      roster_readable !== false &&
      note(`No conversation is running${branch ? ` on ${branch}` : ""}.`),
    {
      columns: ["conversation", "client", "name", "pid", "status", "branch", "session", "folder"],
      rows: conversations.map((row) => [
        row.conversation_id,
        row.client,
        row.name,
        row.pid,
        statusCell(row),
        row.branch ?? toned("dim", row.unresolved ?? ""),
        row.session_id,
        row.cwd,
      ]),
    },
    confidence === "unverified" &&
      conversations.length > 0 &&
      note("Unverified: a pid may by now belong to another process."),
    branch !== null && fields({ claimed: claimed ? "yes" : "no", worktree, refs: refs?.join(", ") || null }),
  ],
});
