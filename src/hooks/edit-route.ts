import path from "node:path";
import { Refusal } from "../contract/refusal.ts";
import { entryAt, isWithin, realPath } from "../host/files.ts";
import type { Repo } from "../ownership/repo.ts";
import { type Session, sessionDetails } from "../ownership/session.ts";
import { type Checkout, nameIn } from "./checkout.ts";
import { type EditedFile, endedSession } from "./edited-file.ts";
import { settledOwnerOf } from "./owner.ts";

const NOTES = /^\.hedgerow(\/|$)/;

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
  files: readonly EditedFile[],
): Promise<Route[]> {
  const author = home?.commonDir === repo.here.commonDir ? await settledOwnerOf(repo, home) : undefined;
  const routes = new Map<string, Route>();
  for (const { file, checkout } of files) {
    const route = routes.get(checkout.root) ?? {
      checkout,
      owner: author && checkout.root === home?.root ? author : await settledOwnerOf(repo, checkout),
      names: [],
    };
    const name = nameIn(checkout, file);
    const isAtHome = route.owner !== undefined && route.owner.session_id === (author ?? route.owner).session_id;
    if (!isAtHome && NOTES.test(name)) continue;
    if (author && !isAtHome) throw sendHome(author, route, file, name);
    // A shell can follow its worktree into the trash, where nobody would look for new work.
    if (!route.owner && !entryAt(checkout.gitDir)) throw endedSession(checkout.root, checkout.commonDir);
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
    : isWithin(author.worktree, realPath(own_path))
      ? `Edit ${own_path} instead`
      : `${own_path} leads there through a link. Replace the link with a copy, and edit that`;
  return new Refusal(
    isMain ? "PROTECTED_WORKTREE" : "WORKTREE_OWNED_BY_OTHER_SESSION",
    `${file} is in ${place}, and you work in ${author.branch}. ${instead}`,
    {
      details: { ...sessionDetails(author), path: file, own_path },
      next: [{ id: "show-session", why: "See where your session works", argv: ["session", "show", author.branch] }],
    },
  );
}
