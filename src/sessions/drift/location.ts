import type { Layout } from "../../ownership/layout.ts";
import { isCopyOf, type Repo } from "../../ownership/repo.ts";
import { sessionsRecordedElsewhere } from "../../ownership/session-table.ts";
import { followMove } from "../relocate.ts";
import type { Drift } from "./drift.ts";

export async function* movedRepository(repo: Repo, layout: Layout): AsyncGenerator<Drift> {
  for (const session of await sessionsRecordedElsewhere(repo.store, repo.here.commonDir)) {
    const { session_id, branch } = session;
    if (!isCopyOf(repo, session)) {
      yield {
        kind: "repository-moved",
        session_id,
        message: `${branch} is recorded in ${session.repository}, where the repository no longer is`,
        fix: () => followMove(repo, layout, session),
      };
    } else if (session.state !== "closed") {
      const next = {
        id: "discard-session",
        why: "Forget it in this copy; the original's worktree is not touched",
        argv: ["session", "discard", session_id],
        destructive: true,
      };
      yield {
        kind: "repository-copied",
        session_id,
        message: `${branch} belongs to ${session.repository}, of which this repository is a copy`,
        next,
      };
    }
  }
}
