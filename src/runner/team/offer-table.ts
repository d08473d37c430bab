import { expiryFrom } from "../../claims/lease-table.ts";
import type { StoredRefusal } from "../../contract/refusal.ts";
import { insert, type Reader, type Transaction } from "../../store/store.ts";
import type { TaskState } from "../../tasks/lifecycle.ts";
import type { TurnEnd } from "../schedule.ts";

/** All that a host needs to work a task whose file it does not have. */
export interface Terms {
  /** The task's file. */
  text: string;
  /** Its checks, with the coordinator's default applied. */
  verify: string[];
  branch: string;
  sandbox: boolean;
  maxCostUsd?: number;
}

export interface Outcome {
  end: Exclude<TurnEnd, "again">;
  refusal?: StoredRefusal;
  costUsd?: number;
  warnings: string[];
}

/** A task that is ready, for any host to take. */
export interface Offer {
  task: string;
  /** The lowest goes first. */
  priority: number;
  agent: string;
  terms: Terms;
}

/** `taker` names one taking, so that a host that lost the offer and took it again is still told from its earlier self. */
export interface Taken extends Offer {
  taker: string;
}

/** With `home`, only that host may take it for the first `seconds`. */
export function insertOffer(
  tx: Transaction,
  offer: Offer,
  home: { host: string; seconds: number } | undefined,
): Promise<void> {
  const reserved = home ? { host: home.host, expires_at: expiryFrom(tx.now, home.seconds) } : {};
  return insert(tx, "offers", { ...offer, terms: JSON.stringify(offer.terms), ...reserved });
}

export function deleteOffer(tx: Transaction, task: string): Promise<void> {
  return tx.run("DELETE FROM offers WHERE task = ?", task);
}

/** The first that is free, or reserved for this host, or whose taker's lease has run out. */
export async function nextOffer(reader: Reader, agents: readonly string[]): Promise<Offer | undefined> {
  const row = await reader.get<Omit<Offer, "terms"> & { terms: string }>(
    `SELECT task, priority, agent, terms FROM offers
     WHERE outcome IS NULL AND (expires_at IS NULL OR expires_at <= ? OR (taker IS NULL AND host = ?)) AND agent IN (${agents.map(() => "?").join(", ")})
     ORDER BY priority LIMIT 1`,
    await reader.clock(),
    reader.host,
    ...agents,
  );
  return row && { ...row, terms: JSON.parse(row.terms) };
}

/** Takes the offer, or keeps it for longer. */
export function leaseOffer(tx: Transaction, { task, taker }: Taken, seconds: number): Promise<void> {
  return tx.run(
    "UPDATE offers SET taker = ?, host = ?, expires_at = ? WHERE task = ?",
    taker,
    tx.host,
    expiryFrom(tx.now, seconds),
    task,
  );
}

export async function isStillTaken(reader: Reader, { task, taker }: Taken): Promise<boolean> {
  return (await reader.get("SELECT task FROM offers WHERE task = ? AND taker = ?", task, taker)) !== undefined;
}

export function answerOffer(tx: Transaction, { task, taker }: Taken, outcome: Outcome): Promise<void> {
  return tx.run("UPDATE offers SET outcome = ? WHERE task = ? AND taker = ?", JSON.stringify(outcome), task, taker);
}

/** Frees what this host has taken and not answered: all of it, or one taking. */
export function returnOffers(tx: Transaction, taker?: string): Promise<void> {
  return tx.run(
    "UPDATE offers SET taker = NULL, host = NULL, expires_at = NULL WHERE host = ? AND taker = coalesce(?, taker) AND outcome IS NULL",
    tx.host,
    taker ?? null,
  );
}

export interface Progress {
  task: string;
  /** Null until it is taken. */
  host: string | null;
  state: TaskState | null;
  attempt: number | null;
  outcome: Outcome | null;
}

export async function readProgress(reader: Reader): Promise<Progress[]> {
  const rows = await reader.all<Omit<Progress, "outcome"> & { outcome: string | null }>(
    "SELECT task, host, state, attempt, outcome FROM offers LEFT JOIN tasks USING (task) WHERE taker IS NOT NULL",
  );
  return rows.map((row) => ({ ...row, outcome: JSON.parse(row.outcome ?? "null") }));
}

/** Withdraws every offer but those that a host is still working on and that `stays` wants. Returns their tasks. */
export async function withdrawOffers(
  tx: Transaction,
  stays: (offer: Pick<Offer, "task" | "agent" | "terms">) => boolean = () => false,
): Promise<Set<string>> {
  type Row = { task: string; agent: string; terms: string; taker: string | null; outcome: string | null };
  const kept = new Set<string>();
  for (const { task, agent, terms, taker, outcome } of await tx.all<Row>(
    "SELECT task, agent, terms, taker, outcome FROM offers",
  )) {
    if (taker !== null && outcome === null && stays({ task, agent, terms: JSON.parse(terms) })) kept.add(task);
    else await deleteOffer(tx, task);
  }
  return kept;
}
