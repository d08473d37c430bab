import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { note, toned } from "../../contract/view.ts";
import { workLockName } from "../../runner/locks.ts";
import { JOIN_TEAM } from "../../store/membership.ts";
import { listHosts } from "../../team/host-table.ts";
import { withRepoAsItIs } from "../shared/repository.ts";

const Host = v.object({
  host: v.string(),
  current: v.boolean(),
  joined_at: v.string(),
  sessions: v.number(),
  claims: v.number(),
  /** Of its open sessions. */
  last_activity: v.nullable(v.string()),
  /** A `work` or a `run` there is connected right now. */
  working: v.boolean(),
});

export const command = defineCommand({
  summary: "List the team's hosts",
  effect: "read",
  input: {},
  result: v.object({ team: v.nullable(v.string()), remote: v.nullable(v.string()), hosts: v.array(Host) }),
  codes: [],
  run: (ctx) =>
    withRepoAsItIs(ctx, ({ store }) =>
      store.read(async (reader) => {
        const hosts = [];
        for (const { clone_id: _clone, ...row } of await listHosts(reader))
          hosts.push({
            ...row,
            current: row.host === reader.host,
            working: await reader.isHeldOnAnyHost(workLockName(row.host)),
          });
        return { team: store.team?.name ?? null, remote: store.team?.remote ?? null, hosts };
      }),
    ),
  view: ({ team, hosts }) => [
    {
      columns: ["host", "sessions", "claims", "active", "note"],
      rows: hosts.map(({ host, current, sessions, claims, last_activity, working }) => [
        current ? toned("strong", `${host} *`) : host,
        sessions,
        claims,
        last_activity === null ? null : { time: last_activity },
        working ? toned("good", "taking tasks") : null,
      ]),
    },
    team === null && note("This clone is in no team, and keeps its state in SQLite."),
    team === null && { commands: [{ ...JOIN_TEAM, why: "Set HEDGEROW_DATABASE_URL, then join one" }] },
  ],
});
