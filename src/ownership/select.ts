import path from "node:path";
import { isId } from "../contract/ids.ts";
import { LIST_SESSIONS, type NextAction, Refusal } from "../contract/refusal.ts";
import { didYouMean } from "../contract/wording.ts";
import type { Reader } from "../store/store.ts";
import type { Repo } from "./repo.ts";
import { type Session, sessionDetails } from "./session.ts";
import { openSessionBy, openSessions, sessionByBranch, sessionById, sessionsByLabel } from "./session-table.ts";

export const SELECTION_CODES = ["NO_CURRENT_SESSION", "INVALID_SESSION_ID", "SESSION_NOT_FOUND"] as const;

export const CREATE_SESSION: NextAction = {
  id: "create-session",
  why: "Start a session with a worktree of its own",
  argv: ["session", "create"],
};

export function inspectAction({ session_id }: Session): NextAction {
  return { id: "inspect-session", why: "See the session's state", argv: ["session", "inspect", session_id] };
}

export function previewAction({ session_id }: Session): NextAction {
  return {
    id: "preview-discard",
    why: "See what discarding the session would keep",
    argv: ["session", "discard", session_id, "--preview"],
  };
}

export function restoreAction({ session_id }: Session): NextAction {
  return { id: "restore-session", why: "Bring it back from the trash", argv: ["session", "restore", session_id] };
}

/** The session that owns the worktree in which the command was started. */
export async function currentSession({ here, store }: Repo, reader: Reader = store): Promise<Session | undefined> {
  return here.gitDir === here.commonDir ? undefined : openSessionBy(reader, "admin_name", path.basename(here.gitDir));
}

/** A shell follows its worktree into the trash, where the folder above is named by the session's id. */
export async function trashedSession({ here, store }: Repo): Promise<Session | undefined> {
  const name = path.basename(path.dirname(here.worktree ?? ""));
  const session = isId(name) ? await sessionById(store, name) : undefined;
  return session?.state === "closed" ? session : undefined;
}

/** The session with that id or branch, else the current one. */
export async function selectSession(repo: Repo, selector: string | undefined): Promise<Session> {
  const session =
    selector === undefined
      ? ((await currentSession(repo)) ?? (await trashedSession(repo)))
      : await namedSession(repo.store, selector);
  if (session) return session;
  throw noCurrentSession(repo);
}

export function noCurrentSession({ here }: Repo): Refusal {
  const adopt = { id: "adopt-worktree", why: "Make this worktree a session", argv: ["session", "create", "--adopt"] };
  return new Refusal(
    "NO_CURRENT_SESSION",
    `No session owns ${here.worktree ?? here.folder}. Run this in a session's worktree, or name one with --session`,
    {
      next: [LIST_SESSIONS, here.gitDir === here.commonDir ? CREATE_SESSION : adopt],
    },
  );
}

export async function namedSession(reader: Reader, selector: string): Promise<Session> {
  const session =
    (isId(selector) ? await sessionById(reader, selector.toLowerCase()) : undefined) ??
    (await sessionByBranch(reader, selector));
  if (session) return session;
  if (isId(selector)) throw sessionNotFound(selector);

  const labelled = await sessionsByLabel(reader, selector);
  const open = labelled.filter(({ state }) => state !== "closed");
  const [only, another] = open.length > 0 ? open : labelled;
  if (only && !another) {
    throw new Refusal(
      "INVALID_SESSION_ID",
      `"${selector}" is a label, not an identity. That session's branch is ${only.branch}`,
      {
        details: { session_label_match: "unique", session_id_hint: only.session_id },
        next: [{ id: "show-session", why: "Name it by id or branch", argv: ["session", "show", only.session_id] }],
      },
    );
  }
  const branches = (await openSessions(reader)).map(({ branch }) => branch);
  const message = only
    ? `"${selector}" is the label of several sessions. Name one by id or branch`
    : `No session has the id or branch "${selector}"${didYouMean(selector, branches)}`;
  throw new Refusal("INVALID_SESSION_ID", message, {
    details: { session_label_match: only ? "ambiguous" : "none" },
    next: [LIST_SESSIONS],
  });
}

function sessionNotFound(sessionId: string): Refusal {
  return new Refusal("SESSION_NOT_FOUND", `No session has the id ${sessionId}`, {
    details: { session_id: sessionId },
    next: [{ ...LIST_SESSIONS, argv: ["session", "list", "--all"] }],
  });
}

/** Reads a session again, as it is now. */
export async function reloadSession<S extends Session>(reader: Reader, known: S): Promise<S> {
  const session = await sessionById(reader, known.session_id);
  if (session) return { ...known, ...session };
  throw sessionNotFound(known.session_id);
}

export function requireActive<S extends Session>(session: S): S {
  if (session.state === "active") return session;
  if (session.purged)
    throw new Refusal(
      "SESSION_NOT_ACTIVE",
      `The session on ${session.branch} has ended, and was purged from the trash`,
      {
        details: sessionDetails(session),
        next: [CREATE_SESSION],
      },
    );
  const condition = { new: "is still being set up", closing: "is being retired", closed: "has ended" }[session.state];
  throw new Refusal("SESSION_NOT_ACTIVE", `The session on ${session.branch} ${condition}`, {
    details: sessionDetails(session),
    next: [session.state === "closed" ? restoreAction(session) : inspectAction(session)],
  });
}
