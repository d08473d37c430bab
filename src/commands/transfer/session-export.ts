import { defineCommand } from "../../contract/command.ts";
import { flag } from "../../contract/fields.ts";
import { done, fields, line } from "../../contract/view.ts";
import { count, shortSha } from "../../contract/wording.ts";
import { HEAD_CODES } from "../../ownership/guard.ts";
import { WORKTREE_CODES } from "../../ownership/presence.ts";
import { ExportedSession, exportSession } from "../../transfer/session-export.ts";
import { session } from "../shared/inputs.ts";
import { withSession } from "../shared/repository.ts";
import { restoreHint } from "../shared/views.ts";
import { importHint, out } from "./shared.ts";

export const command = defineCommand({
  summary: "Pack a whole session, to go on with it on another machine",
  description:
    "The bundle holds its commits, index, changed and untracked files, claims, task, handoff note and conversations. Ignored files stay behind. Keep it private.",
  effect: "destructive",
  input: { session, out, move: flag("Then put the session in the trash, so that one owner remains") },
  positional: "session",
  result: ExportedSession,
  codes: [
    ...WORKTREE_CODES,
    ...HEAD_CODES,
    "NESTED_REPOSITORY",
    "WORKTREE_IN_USE",
    "WORKTREE_OWNED_BY_OTHER_SESSION",
    "NOT_COORDINATOR",
    "INVALID_TASK_STATE",
    "LEASE_CONFLICT",
    "EXISTS",
    "NOT_A_BUNDLE",
    "WRITE_FAILED",
  ],
  run: (ctx, input) => withSession(ctx, input.session, (repo, selected) => exportSession(repo, selected, input)),
  view: ({ session, moved, bundle, head, changed_paths, claims, task, conversations, handoff, ignored }) => [
    done(`Exported ${session.branch}${moved ? ", and put it in the trash" : ""}`),
    fields({
      bundle,
      head: shortSha(head),
      holds: [
        count(changed_paths, "changed file"),
        count(claims, "claim"),
        count(conversations.length, "conversation"),
      ].join(", "),
      task,
      handoff,
    }),
    { heading: "Ignored files, which stay behind", items: ignored },
    line(),
    importHint("session", bundle),
    moved && restoreHint(session),
  ],
});
