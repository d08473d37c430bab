import path from "node:path";
import { entriesOf, entryAt, removeTree } from "../host/files.ts";
import type { Records } from "./folder.ts";
import { DAY_MS, localDate } from "./size.ts";
import { walk } from "./walk.ts";

/** What is deleted together, or not at all. */
type Unit = string[];

export interface Candidate {
  /** From the project's root. */
  paths: string[];
  files: number;
  bytes: number;
  newest: string;
}

export interface Pruning {
  now: Date;
  days: number;
  write: boolean;
  /** Asked of each regular file. One that is spared keeps its whole unit. */
  spares(file: string): Promise<boolean>;
}

/** A link is neither a folder nor a file here, so none is followed. */
function inside(folder: string, kind: "isDirectory" | "isFile"): string[] {
  const entries = entryAt(folder)?.isDirectory() ? entriesOf(folder) : [];
  return entries.flatMap((entry) => (entry[kind]() ? path.join(folder, entry.name) : [])).sort();
}

function singly(files: readonly string[]): Unit[] {
  return files.map((file) => [file]);
}

function unitsOf(folder: string): Unit[] {
  switch (path.basename(folder)) {
    case "handoff":
      return [];
    case "exports":
      return singly(inside(folder, "isFile"));
    case "runs":
    case "render":
      return singly(inside(folder, "isDirectory"));
    case "hooks":
      return singly(inside(folder, "isDirectory").flatMap((hook) => inside(hook, "isFile")));
    case "pr":
      return inside(folder, "isDirectory").flatMap((child) => {
        const name = path.basename(child);
        return name === "review" ? byPullRequest(inside(child, "isFile")) : name === "poll" ? [] : [[child]];
      });
    default:
      return [[folder]];
  }
}

function byPullRequest(files: readonly string[]): Unit[] {
  const units = new Map<bigint, Unit>();
  for (const file of files) {
    const digits = /\d+/.exec(path.basename(file))?.[0];
    if (!digits) continue;
    const unit = units.get(BigInt(digits)) ?? [];
    unit.push(file);
    units.set(BigInt(digits), unit);
  }
  return [...units.values()];
}

function everythingIn(top: string): string[] {
  return entryAt(top)?.isDirectory() ? [top, ...Array.from(walk(top), ({ file }) => file)] : [top];
}

async function holdsSpared(unit: Unit, { spares }: Pruning): Promise<boolean> {
  for (const file of unit.flatMap(everythingIn)) if (entryAt(file)?.isFile() && (await spares(file))) return true;
  return false;
}

/** Undefined while the unit is too young, or once it has gone. */
function asCandidate(root: string, unit: Unit, { now, days }: Pruning): Candidate | undefined {
  const entries = unit.flatMap(everythingIn).flatMap((file) => entryAt(file) ?? []);
  const files = entries.filter((entry) => !entry.isDirectory());
  const newest = (files.length > 0 ? files : entries).reduce((latest, { mtimeMs }) => Math.max(latest, mtimeMs), 0);
  if (entries.length === 0 || now.getTime() - newest <= days * DAY_MS) return undefined;
  return {
    paths: unit.map((file) => path.relative(root, file)),
    files: files.length,
    bytes: files.reduce((sum, { size }) => sum + size, 0),
    newest: localDate(newest),
  };
}

/** Reading a unit's files takes time, so its age is judged again just before it is deleted. */
export async function pruneTmp({ root, folder }: Records, pruning: Pruning): Promise<Candidate[]> {
  const candidates: Candidate[] = [];
  for (const unit of inside(path.join(folder, "tmp"), "isDirectory").flatMap(unitsOf)) {
    if (!asCandidate(root, unit, pruning) || (await holdsSpared(unit, pruning))) continue;
    const candidate = asCandidate(root, unit, pruning);
    if (!candidate) continue;
    if (pruning.write) for (const file of unit) await removeTree(file);
    candidates.push(candidate);
  }
  return candidates;
}
