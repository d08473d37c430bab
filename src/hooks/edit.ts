import { isCovered, type Standing, standingOf } from "../claims/authorize.ts";
import { literal } from "../claims/claim.ts";
import { nearbyClaims } from "../claims/claim-table.ts";
import { type Asker, type Claimant, claimantOf } from "../claims/claimant.ts";
import { type Conflict, conflictRefusal, findConflict } from "../claims/conflict.ts";
import { noteActivity, requireLease } from "../claims/fence.ts";
import { readPath } from "../claims/resource.ts";
import { at } from "../contract/context.ts";
import { Refusal } from "../contract/refusal.ts";
import { ignoredAmong } from "../git/ignore.ts";
import { locate } from "../git/locate.ts";
import { guardSession } from "../ownership/guard.ts";
import { findRepository, readConfig } from "../ownership/layout.ts";
import { inWorktree, type Repo } from "../ownership/repo.ts";
import { CREATE_SESSION } from "../ownership/select.ts";
import { anyFolding } from "../ownership/session-table.ts";
import type { Reader } from "../store/store.ts";
import type { Route } from "./edit-route.ts";
import { requireFresh } from "./freshness.ts";
import { claimForEditing } from "./take.ts";

/** Passes an edit, having claimed what it needs, or refuses it whole. */
export async function judgeEdit(repo: Repo, routes: readonly Route[]): Promise<void> {
  const needs: { scope: Repo; claimant: Claimant; unclaimed: string[] }[] = [];
  for (const { checkout, owner, names } of routes) {
    if (owner)
      needs.push(
        await judgeInSession(
          { ...inWorktree(repo, checkout.root), here: await locate(at(repo, checkout.root)) },
          names,
        ),
      );
    else await requireUnheld(inWorktree(repo, checkout.root), names);
  }
  if (needs.every(({ unclaimed }) => unclaimed.length === 0)) return;

  await repo.store.write(async (tx) => {
    for (const { claimant, unclaimed } of needs) {
      const [conflict] = await claimForEditing(repo, tx, claimant, unclaimed);
      if (conflict) throw await heldRefusal(tx, claimant, conflict);
    }
  });
  // The last holder may have landed between the first look and the claim.
  for (const { scope, claimant, unclaimed } of needs) await requireFresh(scope, claimant, unclaimed);
}

async function judgeInSession(
  scope: Repo,
  typed: readonly string[],
): Promise<{ scope: Repo; claimant: Claimant; unclaimed: string[] }> {
  const claimant = await claimantOf(scope, await guardSession(scope, undefined, { editing: true }));
  const names = [...new Set(typed.map((name) => readPath(claimant.place, name)))];
  const standings = await scope.store.read((reader) => standingOf(reader, claimant, names, "write"));
  const uncovered = standings.filter((standing) => !isCovered(standing));
  // Each worktree has its own ignored files, and they never meet in a merge.
  const ignored = new Set(
    await ignoredAmong(
      scope,
      uncovered.map(({ path }) => path),
    ),
  );
  const counts = ({ path, shared }: Standing): boolean => !shared && !ignored.has(path);

  if (await noteActivity(scope, claimant))
    await requireLease(
      scope.store,
      claimant,
      names.filter((name) => !ignored.has(name)),
    );
  const conflict = standings.filter(counts).find((standing) => standing.conflict)?.conflict;
  if (conflict) throw await heldRefusal(scope.store, claimant, conflict);
  await requireFresh(
    scope,
    claimant,
    standings.filter(counts).map(({ path }) => path),
  );
  return { scope, claimant, unclaimed: uncovered.filter(counts).map(({ path }) => path) };
}

/** It suggests queueing for the holder's own mode: where that is `write`, a reader may stay, and an exclusive claim never come. */
function heldRefusal(reader: Reader, claimant: Claimant, { wanted, held }: Conflict): Promise<Refusal> {
  return conflictRefusal(reader, claimant, { wanted: { ...wanted, mode: held.mode }, held });
}

/** Outside every session nothing is claimed, but nothing that a session is writing may change. */
export async function requireUnheld(scope: Repo, names: readonly string[]): Promise<void> {
  const folding = await anyFolding(scope.store);
  const find = (asker: Asker, paths: readonly string[]): ReturnType<typeof findConflict> =>
    scope.store.read((reader) =>
      findConflict(
        nearbyClaims(reader),
        asker,
        paths.map((name) => ({ ...literal(name), mode: "write" })),
      ),
    );
  const candidates = names.filter((name) => !/^\.git(\/|$)/.test(name));
  // Most such edits meet no claim at all, and need neither the configuration nor Git.
  if (!(await find({ session_id: "", folding, shared: {} }, candidates))) return;

  const [{ shared = {} }, ignored] = await Promise.all([
    findRepository(scope).then(({ repository }) => readConfig(scope, repository)),
    ignoredAmong(scope, candidates),
  ]);
  const claimant = { session_id: "", folding, shared };
  const conflict = await find(
    claimant,
    candidates.filter((name) => !ignored.includes(name)),
  );
  if (!conflict) return;
  const { code, message, details, next } = await conflictRefusal(scope.store, claimant, conflict);
  throw new Refusal(code, message, {
    details,
    next: [...next, { ...CREATE_SESSION, why: "Or work on other files, in a session of your own" }],
  });
}
