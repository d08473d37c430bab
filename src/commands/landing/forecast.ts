import { defineCommand } from "../../contract/command.ts";
import { text } from "../../contract/fields.ts";
import { type Cell, done, toned } from "../../contract/view.ts";
import { count, some } from "../../contract/wording.ts";
import { Forecast, forecast } from "../../landing/forecast.ts";
import { readLayout } from "../../ownership/layout.ts";
import { namedSession } from "../../ownership/select.ts";
import { openSessions } from "../../ownership/session-table.ts";
import { withRepo } from "../shared/repository.ts";

export const command = defineCommand({
  summary: "Find the merge conflicts that are coming, uncommitted work included",
  description:
    "Sessions are compared with each other and with their target. An overlap is a file that both sides changed and that merges cleanly.",
  effect: "read",
  input: { session: text("session", "Only the pairs that this session is in") },
  result: Forecast,
  codes: ["INVALID_SESSION_ID", "SESSION_NOT_FOUND"],
  run: (ctx, input) =>
    withRepo(ctx, async (repo) => {
      const only = input.session === undefined ? undefined : await namedSession(repo.store, input.session);
      return forecast(repo, await readLayout(repo), await openSessions(repo.store), only);
    }),
  view: ({ conflicts, overlaps, sessions }) => {
    const rows = (kind: Cell, meetings: Forecast["conflicts"]): Cell[][] =>
      meetings.map(({ branches, paths }) => [kind, branches.join(" and "), some(paths)]);
    const behind = conflicts.find(({ with_target }) => with_target)?.branches[0];
    return [
      conflicts.length === 0 && done(`No conflicts among ${count(sessions, "session")}`),
      { rows: [...rows(toned("bad", "conflict"), conflicts), ...rows(toned("warn", "overlap"), overlaps)] },
      behind !== undefined && {
        commands: [{ why: "Resolve a conflict with the target now", argv: ["session", "sync", behind, "--resolve"] }],
      },
    ];
  },
});
