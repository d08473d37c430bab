import { acquirePaths, isCovered, standingOf } from "../claims/authorize.ts";
import type { Claimant } from "../claims/claimant.ts";
import type { Conflict } from "../claims/conflict.ts";
import type { Repo } from "../ownership/repo.ts";
import { reloadSession, requireActive } from "../ownership/select.ts";
import type { Transaction } from "../store/store.ts";

/** Claims each path that is free: exclusively, or for `write` while another session reads it. Returns the conflicts of the others. */
export async function claimForEditing(
  repo: Repo,
  tx: Transaction,
  claimant: Claimant,
  paths: readonly string[],
): Promise<Conflict[]> {
  const needed = (await standingOf(tx, claimant, paths, "write")).filter((standing) => !isCovered(standing));
  const free = await standingOf(
    tx,
    claimant,
    needed.filter(({ conflict }) => !conflict).map(({ path }) => path),
    "exclusive-write",
  );
  for (const mode of ["exclusive-write", "write"] as const) {
    const names = free
      .filter(({ conflict }) => (conflict !== undefined) === (mode === "write"))
      .map(({ path }) => path);
    if (names.length > 0) await acquirePaths(repo, tx, requireActive(await reloadSession(tx, claimant)), names, mode);
  }
  return needed.flatMap(({ conflict }) => conflict ?? []);
}
