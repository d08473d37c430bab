import path from "node:path";
import { Refusal } from "../contract/refusal.ts";
import { entryAt } from "../host/files.ts";
import type { Repo } from "../ownership/repo.ts";
import { CREATE_SESSION } from "../ownership/select.ts";
import { type Session, sessionDetails } from "../ownership/session.ts";
import { openSessionBy } from "../ownership/session-table.ts";
import { type Checkout, nameIn } from "./checkout.ts";

const NOTES = /^\.hedgerow(\/|$)/;

export async function ownerOf({ store }: Repo, { gitDir, commonDir }: Checkout): Promise<Session | undefined> {
  return gitDir === commonDir ? undefined : openSessionBy(store, "admin_name", path.basename(gitDir));
}

/** The paths of one edit that lie in one checkout, and the session to judge them as. */
export interface Route {
  checkout: Checkout;
  owner: Session | undefined;
  names: string[];
}

/** Sorts an edit's files by checkout, refusing any that an agent in a session aims outside its own. */
export async function routeEdit(
  repo: Repo,
  home: Checkout | undefined,
  files: readonly { file: string; checkout: Checkout }[],
): Promise<Route[]> {
  const author = home?.commonDir === repo.here.commonDir ? await ownerOf(repo, home) : undefined;
  const routes = new Map<string, Route>();
  for (const { file, checkout } of files) {
    const route = routes.get(checkout.root) ?? { checkout, owner: await ownerOf(repo, checkout), names: [] };
    const name = nameIn(checkout, file);
    const isAtHome = route.owner !== undefined && route.owner.session_id === (author ?? route.owner).session_id;
    if (!isAtHome && NOTES.test(name)) continue;
    if (author && !isAtHome) throw sendHome(author, route, file, name);
    if (!route.owner && !entryAt(checkout.gitDir)) throw endedSession(checkout);
    route.names.push(name);
    routes.set(checkout.root, route);
  }
  return [...routes.values()];
}

function sendHome(author: Session, { checkout, owner }: Route, file: string, name: string): Refusal {
  const isMain = checkout.gitDir === checkout.commonDir;
  const place = isMain ? "the main checkout" : owner ? `the worktree of ${owner.branch}` : "another worktree";
  const own_path = path.join(author.worktree, name);
  const instead = /^\.git(\/|$)/.test(name)
    ? "Git's own files are shared by every session"
    : `Edit ${own_path} instead`;
  return new Refusal(
    isMain ? "PROTECTED_WORKTREE" : "WORKTREE_OWNED_BY_OTHER_SESSION",
    `${file} is in ${place}, and you work in ${author.branch}. ${instead}`,
    {
      details: { ...sessionDetails(author), path: file, own_path },
      next: [{ id: "show-session", why: "See where your session works", argv: ["session", "show", author.branch] }],
    },
  );
}

/** A shell can follow its worktree into the trash, where nobody would look for new work. */
function endedSession({ root }: Checkout): Refusal {
  return new Refusal("SESSION_NOT_ACTIVE", `${root} is no longer a worktree: its session has ended`, {
    next: [CREATE_SESSION, { id: "list-trash", why: "Or find it, to restore it", argv: ["trash", "list"] }],
  });
}
