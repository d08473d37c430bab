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
  if (!Number.isSafeInteger(Number(highest) + 1))
    throw new Refusal("LIMIT_EXCEEDED", `${folder} holds the number ${highest}, which is too large to count on from`);

  const key = fold(folder, "case+unicode");
  return repo.store.write(async (tx) => {
    const last = await tx.get<{ number: number }>("SELECT number FROM reserved_numbers WHERE folder = ?", key);
    const number = Math.max(last?.number ?? 0, Number(highest)) + 1;
    await tx.run(
      "INSERT INTO reserved_numbers (folder, number) VALUES (?, ?) ON CONFLICT (folder) DO UPDATE SET number = excluded.number",
      key,
      number,
    );
    await logEvent(tx, from.sessionId, "number.reserved", { folder, number });
    return { folder, number, padded: String(number).padStart(highest.length, "0") };
  });
}
