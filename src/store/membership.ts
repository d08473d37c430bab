import path from "node:path";
import * as v from "valibot";
import { type NextAction, Refusal } from "../contract/refusal.ts";
import { readText, remove, replaceFile } from "../host/files.ts";

/** What a clone keeps of the team that it has joined. The database's URL is never part of it. */
const Membership = v.object({
  /** The repository's shared identity. */
  team: v.string(),
  host: v.string(),
  /** Tells this clone from another that chose the same name. */
  clone_id: v.string(),
  /** Through which commits travel. Null for a repository that has none. */
  remote: v.nullable(v.string()),
  /** A join has begun, and whether it took effect is known only to the database. */
  pending: v.boolean(),
});
export type Membership = v.InferOutput<typeof Membership>;

export const JOIN_TEAM: NextAction = {
  id: "join-team",
  why: "Share this clone's state with the team",
  argv: ["team", "join"],
};

function fileIn(folder: string): string {
  return path.join(folder, "team.json");
}

export function readMembership(folder: string): Membership | undefined {
  const text = readText(fileIn(folder));
  try {
    return text === undefined ? undefined : v.parse(Membership, JSON.parse(text));
  } catch {
    throw new Refusal("STORE_UNAVAILABLE", `${fileIn(folder)} is damaged. Put back a copy of it`);
  }
}

export function writeMembership(folder: string, membership: Membership | undefined): void {
  if (membership) replaceFile(fileIn(folder), `${JSON.stringify(membership)}\n`, { flush: true });
  else remove(fileIn(folder));
}
