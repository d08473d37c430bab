import * as v from "valibot";
import { listWaits, Wait } from "../claims/wait.ts";
import { defineCommand } from "../contract/command.ts";
import { flag, paged, text } from "../contract/fields.ts";
import { LIMITS } from "../contract/limits.ts";
import { line, note, toned } from "../contract/view.ts";
import { some } from "../contract/wording.ts";
import { readLayout } from "../ownership/layout.ts";
import { CREATE_SESSION, currentSession, namedSession } from "../ownership/select.ts";
import { pageOfSessions } from "../ownership/session-table.ts";
import { describeSessions, SessionRow } from "../sessions/overview.ts";
import { pageOf, paging } from "./shared/inputs.ts";
import { withRepo } from "./shared/repository.ts";
import { moreNote } from "./shared/views.ts";

export const command = defineCommand({
  summary: "Show every open session at a glance",
  effect: "read",
  input: {
    session: text("session", "Only this session"),
    follow: flag(
      "Keep it current, with who is stuck, what will conflict and what is ready. In a pipe or with --json, print the result again whenever it changes",
      { flag: "watch", short: "w" },
    ),
    ...paging(LIMITS.status_rows),
  },
  result: v.object({
    repository: v.string(),
    managed_worktree_root: v.string(),
    current_session_id: v.nullable(v.string()),
    sessions: v.array(SessionRow),
    waits: v.array(Wait),
    ...paged,
  }),
  codes: ["INVALID_SESSION_ID", "SESSION_NOT_FOUND"],
  run: (ctx, input) =>
    withRepo(ctx, async (repo) => {
      const { rows, ...page } =
        input.session === undefined
          ? await repo.store.read((reader) => pageOfSessions(reader, false, pageOf(input, LIMITS.status_rows)))
          : { rows: [await namedSession(repo.store, input.session)], total: 1, truncated: false };
      const [layout, sessions, current, waits] = await Promise.all([
        readLayout(repo),
        describeSessions(repo, rows),
        currentSession(repo),
        repo.store.read((reader) => listWaits(repo, reader)),
      ]);
      return {
        repository: layout.repository,
        managed_worktree_root: layout.worktreeRoot,
        current_session_id: current?.session_id ?? null,
        sessions,
        waits,
        ...page,
      };
    }),
  view: ({ sessions, waits, current_session_id, managed_worktree_root, ...page }) => [
    {
      columns: ["branch", "host", "label", "ahead", "behind", "changed", "claims", "active", "note"],
      rows: sessions.map((row) => [
        row.session_id === current_session_id ? toned("strong", `${row.branch} *`) : row.branch,
        row.host === "local" ? null : row.host,
        row.label,
        row.ahead ?? "?",
        row.behind ?? "?",
        row.changed_files ?? "?",
        row.claims,
        { time: row.last_activity },
        row.condition && toned("warn", row.condition),
      ]),
    },
    moreNote(sessions.length, page),
    ...waits.map(({ branch, resources, waiting_for }) =>
      line(toned("warn", "waiting:"), `${branch} needs ${some(resources)}, after ${some(waiting_for)}`),
    ),
    note(`${page.total === 0 ? "No sessions. " : ""}Worktrees go in ${managed_worktree_root}`),
    page.total === 0 && { commands: [CREATE_SESSION] },
  ],
});
