import { type Block, type Cell, fields, note, toned } from "../../contract/view.ts";
import { shortSha } from "../../contract/wording.ts";
import type { SessionRecord } from "../../ownership/session.ts";

export function sessionFields(session: SessionRecord): Block {
  return fields({
    session: session.session_id,
    label: session.label,
    state: stateCell(session),
    branch: session.branch,
    target: `${session.target} (from ${shortSha(session.base_revision)})`,
    host: session.host === "local" ? null : session.host,
    worktree: session.worktree,
    port: session.state === "closed" ? null : session.port,
    setup: session.setup === "done" ? null : toned("warn", session.setup),
  });
}

export function stateCell({ state, terminal_operation }: SessionRecord): Cell {
  if (state === "closed") return toned("dim", terminal_operation === "discard" ? "discarded" : "closed");
  return toned(state === "active" ? "good" : "warn", state);
}

export function moreNote(shown: number, { total, truncated }: { total: number; truncated: boolean }): Block | false {
  return truncated && note(`${shown} of ${total} shown. Page with --limit and --offset.`);
}

export function restoreHint({ session_id }: SessionRecord): Block {
  return { commands: [{ why: "Bring it back from the trash", argv: ["session", "restore", session_id] }] };
}
