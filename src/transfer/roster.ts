import path from "node:path";
import pMap from "p-map";
import * as v from "valibot";
import { withThreadState } from "../clients/codex-threads.ts";
import type { LiveConversation } from "../clients/conversations.ts";
import { CLIENT_NAMES, type ClientName } from "../clients/events.ts";
import type { Context, Environment } from "../contract/context.ts";
import { LIST_SESSIONS, Refusal } from "../contract/refusal.ts";
import type { Location } from "../git/locate.ts";
import { parallelism } from "../host/processes.ts";
import { checkoutAt, Unresolved } from "./checkout.ts";
import { ownHome } from "./homes.ts";

const Absent = v.nullable(v.string());

export const Row = v.object({
  conversation_id: Absent,
  client: v.picklist(CLIENT_NAMES),
  session_id: Absent,
  name: Absent,
  pid: v.number(),
  cwd: Absent,
  status: Absent,
  started_at: Absent,
  branch: Absent,
  repository: Absent,
  unresolved: v.nullable(Unresolved),
  status_updated_at: Absent,
  status_dwell_ms: v.nullable(v.number()),
});
export type Row = v.InferOutput<typeof Row>;

export type Listed = LiveConversation & { client: ClientName };

/** Every client's live conversations, oldest first. */
export async function readRoster(ctx: Context): Promise<Listed[]> {
  const homes = CLIENT_NAMES.map((name) => ownHome(ctx, name));
  const rosters = await Promise.all(
    homes.map(async ({ client: { name, conversations }, folder }) => {
      const toListed = async (live: LiveConversation): Promise<Listed> => ({
        ...(name === "codex" ? await withThreadState(conversations, folder, live) : live),
        client: name,
      });
      const roster = await conversations.roster(folder);
      return roster && pMap(roster, toListed, { concurrency: parallelism() });
    }),
  );
  if (rosters.some(Boolean))
    return rosters
      .flatMap((roster) => roster ?? [])
      .sort((a, b) => (a.startedAt ?? 0) - (b.startedAt ?? 0) || a.pid - b.pid);
  const tried = homes.map(({ folder }) => folder);
  throw new Refusal(
    "NO_REGISTRY",
    `No client keeps a list of live conversations in ${tried.join(" or ")}. If yours is elsewhere, set CLAUDE_CONFIG_DIR or CODEX_HOME`,
    { details: { tried }, next: [LIST_SESSIONS] },
  );
}

/** The variables that name the caller, surest first. An id goes stale after `/clear`, and then the pid still holds. */
const IDENTITIES: Record<string, (value: string, live: Listed) => boolean> = {
  CLAUDE_CODE_SESSION_ID: (value, { id }) => id === value,
  CLAUDE_PID: (value, { pid }) => String(pid) === value,
  CLAUDE_CODE_MESSAGING_SOCKET: (value, { pid }) => String(pid) === path.basename(value).match(/\d+/)?.[0],
  CODEX_THREAD_ID: (value, { id }) => id === value,
};

const LIST_ALL = { id: "list-conversations", why: "See all that are running", argv: ["conversation", "list"] };

export function findSelf(env: Environment, roster: readonly Listed[]): Listed {
  const given = Object.entries(IDENTITIES).filter(([name]) => env[name]?.trim());
  if (given.length === 0)
    throw new Refusal("NO_SELF_IDENTITY", `None of ${Object.keys(IDENTITIES).join(", ")} is set`, { next: [LIST_ALL] });
  const [self] = given.flatMap(([name, matches]) => roster.filter((live) => matches(env[name]?.trim() ?? "", live)));
  if (self) return self;
  throw new Refusal("NO_SELF_ROW", `No live conversation matches ${given.map(([name]) => name).join(" or ")}`, {
    next: [LIST_ALL],
  });
}

function isoTime(time: number | undefined): string | null {
  return time === undefined ? null : new Date(time).toISOString();
}

/** `sessionAt` gives the session that owns a checkout, in whichever repository that is. */
export function toRows(
  ctx: Context,
  roster: readonly Listed[],
  sessionAt: (here: Location) => Promise<string | null>,
): Promise<Row[]> {
  const toRow = async (live: Listed): Promise<Row> => {
    const { here, branch, unresolved } = await checkoutAt(ctx, live.cwd);
    const since = live.statusUpdatedAt ?? live.updatedAt;
    return {
      conversation_id: live.id ?? null,
      client: live.client,
      session_id: here ? await sessionAt(here) : null,
      name: live.name ?? null,
      pid: live.pid,
      cwd: live.cwd ?? null,
      status: live.status ?? null,
      started_at: isoTime(live.startedAt),
      branch,
      repository: here?.commonDir ?? null,
      unresolved,
      status_updated_at: isoTime(live.statusUpdatedAt),
      status_dwell_ms: since === undefined ? null : Math.max(0, ctx.now().getTime() - since),
    };
  };
  return pMap(roster, toRow, { concurrency: parallelism() });
}
