import path from "node:path";
import { fold } from "../claims/pattern.ts";
import { Refusal } from "../contract/refusal.ts";
import { lossyRecords } from "../git/records.ts";
import { listBranchCopies } from "../git/refs.ts";
import { git } from "../git/run.ts";
import { entriesOf } from "../host/files.ts";
import { inRepository, type Repo } from "../ownership/repo.ts";
import { openSessions } from "../ownership/session-table.ts";
import { logEvent } from "../store/events.ts";
import type { Store } from "../store/store.ts";

/** The digits in "0007_users.sql", "V7__users.sql" or "adr-0007.md". */
function numberIn(name: string): string | undefined {
  return name.match(/^(?:v|[a-z]+[-_])?(\d+)/i)?.[1];
}

export interface Reservation {
  folder: string;
  number: number;
  /** With the leading zeros that the folder's other names have. */
  padded: string;
}

/** A number above any in the folder, in any worktree or on the target, and above any given before. */
export async function reserveNumber(
  repo: Repo,
  folder: string,
  from: { target: string; repository: string; sessionId: string | null },
): Promise<Reservation> {
  const scope = inRepository(repo);
  const worktrees = [
    from.repository,
    repo.here.worktree ?? from.repository,
    ...(await openSessions(repo.store)).map(({ worktree }) => worktree),
  ];
  const onDisk = worktrees.flatMap((worktree) => entriesOf(path.join(worktree, folder)).map(({ name }) => name));
  // Read after the worktrees, so that a file that lands meanwhile is seen in one or the other.
  const trees = (await listBranchCopies(scope, from.target)).map(({ sha }) => `${sha}:${folder === "." ? "" : folder}`);
  const listings = await Promise.all(
    trees.map((tree) => git(scope, ["ls-tree", "-z", "--name-only", "--full-tree", tree], { expect: [0, 128] })),
  );
  const taken = [...onDisk, ...listings.flatMap(({ stdout }) => lossyRecords(stdout))].flatMap(
    (name) => numberIn(name) ?? [],
  );
  const highest = taken.reduce((best, digits) => (Number(digits) >= Number(best) ? digits : best), "0");
  const number = await reserveAbove(repo.store, folder, Number(highest), from.sessionId);
  return { folder, number, padded: String(number).padStart(highest.length, "0") };
}

/** The number that `reserveAbove` would give now. */
export async function nextAbove(store: Pick<Store, "get">, folder: string, highest: number): Promise<number> {
  if (!Number.isSafeInteger(highest + 1))
    throw new Refusal("LIMIT_EXCEEDED", `${folder} holds the number ${highest}, which is too large to count on from`);
  const last = await store.get<{ number: number }>(
    "SELECT number FROM reserved_numbers WHERE folder = ?",
    keyOf(folder),
  );
  return Math.max(last?.number ?? 0, highest) + 1;
}

/** Takes a number above `highest`, and above any that was given for the folder before. */
export function reserveAbove(store: Store, folder: string, highest: number, sessionId: string | null): Promise<number> {
  return store.write(async (tx) => {
    const number = await nextAbove(tx, folder, highest);
    await tx.run(
      "INSERT INTO reserved_numbers (folder, number) VALUES (?, ?) ON CONFLICT (folder) DO UPDATE SET number = excluded.number",
      keyOf(folder),
      number,
    );
    await logEvent(tx, sessionId, "number.reserved", { folder, number });
    return number;
  });
}

function keyOf(folder: string): string {
  return fold(folder, "case+unicode");
}
