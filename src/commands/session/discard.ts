import { defineCommand } from "../../contract/command.ts";
import { flag } from "../../contract/fields.ts";
import { done, line, note } from "../../contract/view.ts";
import { shortSha } from "../../contract/wording.ts";
import { Discarded, discardSession } from "../../sessions/discard.ts";
import { namedSession } from "../shared/inputs.ts";
import { withSession } from "../shared/repository.ts";
import { restoreHint } from "../shared/views.ts";
import { keptRefsView } from "./views.ts";

export const command = defineCommand({
  summary: "Abandon a session's work, into the trash",
  effect: "destructive",
  input: {
    session: namedSession,
    preview: flag("List what is at stake, and change nothing"),
    force: flag("Allow it from inside another session's worktree"),
  },
  positional: "session",
  result: Discarded,
  codes: ["INVALID_SESSION_ID", "SESSION_NOT_FOUND", "SESSION_NOT_ACTIVE", "WORKTREE_OWNED_BY_OTHER_SESSION"],
  run: (ctx, input) => withSession(ctx, input.session, (repo, selected) => discardSession(repo, selected, input)),
  view: ({ session, preview, idempotent, commits, files, kept, kept_refs, claims }) =>
    idempotent
      ? [note(`${session.branch} had already ended.`)]
      : [
          preview
            ? line(`Discarding ${session.branch} would move its worktree and branch to the trash.`)
            : done(`Discarded ${session.branch}`),
          { heading: "Commits", items: commits.map(({ sha, subject }) => `${shortSha(sha)} ${subject}`) },
          { heading: "Uncommitted files", items: files },
          { heading: "Ignored files", items: kept },
          keptRefsView(kept_refs),
          { heading: preview ? "Claims" : "Released claims", items: claims.map(({ resource }) => resource) },
          !preview && line(),
          !preview && restoreHint(session),
        ],
});
