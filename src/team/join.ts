import os from "node:os";
import * as v from "valibot";
import { warnings } from "../contract/fields.ts";
import { newId } from "../contract/ids.ts";
import { Refusal } from "../contract/refusal.ts";
import { chooseRemote } from "../git/remote.ts";
import { subsections } from "../git/settings.ts";
import { type Layout, readLayout } from "../ownership/layout.ts";
import { namedLock } from "../ownership/locks.ts";
import { inWorktree, type Repo, statePath } from "../ownership/repo.ts";
import { logEvent } from "../store/events.ts";
import { withLock } from "../store/lock.ts";
import { type Membership, readMembership, writeMembership } from "../store/membership.ts";
import { MIGRATIONS } from "../store/migrations.ts";
import { Outage } from "../store/postgres/connection.ts";
import { openTeamStore } from "../store/postgres/store.ts";
import type { Reader, Store } from "../store/store.ts";
import { copyState, TASK_TABLES } from "./copy-state.ts";
import { hostNamed, insertHost } from "./host-table.ts";
import { teamNamed, teamOfRemote } from "./identity.ts";
import { requireCompatible, requireQuiet } from "./join-checks.ts";

export const Joined = v.object({
  team: v.string(),
  host: v.string(),
  remote: v.nullable(v.string()),
  moved: v.object({ sessions: v.number(), claims: v.number(), tasks: v.number(), events: v.number() }),
  idempotent: v.boolean(),
  warnings,
});
export type Joined = v.InferOutput<typeof Joined>;

export interface JoinInput {
  host?: string;
  team?: string;
  remote?: string;
  leave_tasks?: boolean;
}

const TERMS = ["host", "team", "remote"] as const;

/** `repo.store` is the local one. After a kill the clone is `pending`, and joining again finds out how far it got. */
export function joinTeam(caller: Repo, url: string, input: JoinInput): Promise<Joined> {
  const folder = statePath(caller.here.commonDir);
  return withLock(caller, namedLock(caller, "join", "joining the team"), async (repo) => {
    const layout = await readLayout(repo);
    const earlier = readMembership(folder);
    const membership = earlier ?? (await chooseMembership(repo, layout, input));
    const { store } = await openTeamStore(repo, url, membership, membership.pending, MIGRATIONS);
    try {
      // The local write lock keeps that store still while it is copied.
      const counts = membership.pending
        ? await repo.store.write((local) => moveIn(local, store, folder, membership, layout, input))
        : undefined;
      const { sessions = 0, claims = 0, tasks = 0, events = 0 } = counts ?? {};
      const { team, host, remote } = membership;
      return {
        team,
        host,
        remote,
        moved: { sessions, claims, tasks, events },
        idempotent: counts === undefined,
        warnings: [
          ...(remote === null ? ["This repository has no remote, so its commits cannot reach another host"] : []),
          ...unapplied(membership, input),
        ],
      };
    } finally {
      store.close();
    }
  });
}

function unapplied(membership: Membership, input: JoinInput): string[] {
  const asked = { ...input, team: input.team && teamNamed(input.team) };
  const flags = TERMS.filter((term) => asked[term] !== undefined && asked[term] !== membership[term]);
  return flags.length > 0
    ? [
        `A clone keeps the terms on which it first joined, so ${flags.map((flag) => `--${flag}`).join(" and ")} had no effect`,
      ]
    : [];
}

async function chooseMembership(repo: Repo, { settings, repository }: Layout, input: JoinInput): Promise<Membership> {
  const isAlone =
    input.team !== undefined && input.remote === undefined && subsections(settings, "remote", "url").length === 0;
  const remote = isAlone ? null : chooseRemote(settings, input.remote);
  const team =
    input.team === undefined ? await teamOfRemote(inWorktree(repo, repository), remote ?? "") : teamNamed(input.team);
  const clone_id = newId(repo);
  return {
    team,
    host: input.host ?? `${os.hostname().replace(/\W+/g, "-")}-${clone_id.slice(-4)}`,
    clone_id,
    remote,
    pending: true,
  };
}

async function moveIn(
  local: Reader,
  team: Store,
  folder: string,
  membership: Membership,
  { config }: Layout,
  input: JoinInput,
): Promise<Record<string, number> | undefined> {
  const { host, clone_id } = membership;
  const argv = ["team", "join", ...TERMS.flatMap((flag) => (input[flag] ? `--${flag}=${input[flag]}` : []))];
  const leaveTasks = input.leave_tasks ?? false;
  writeMembership(folder, membership);
  const counts = await team
    .write(async (tx) => {
      const known = await hostNamed(tx, host);
      if (known?.clone_id === clone_id) return undefined;
      if (known) throw new Refusal("EXISTS", `Another clone has joined as ${host}. Choose another name with --host`);
      await requireQuiet(local);
      await requireCompatible(local, tx, { shared: config.shared ?? {}, leaveTasks, argv });
      await insertHost(tx, clone_id);
      const copied = await copyState(local, tx, leaveTasks ? TASK_TABLES : []);
      await logEvent(tx, null, "team.joined", { host });
      return copied;
    })
    .catch((error) => {
      // Only after an outage can it be unknown whether the state arrived.
      if (!(error instanceof Outage)) writeMembership(folder, undefined);
      throw error;
    });
  writeMembership(folder, { ...membership, pending: false });
  return counts;
}
