import fs from "node:fs";
import path from "node:path";
import { entryAt, isWithin, readText } from "../host/files.ts";

export type Controller = "memory" | "pids";
export type ResourceLimits = Partial<Record<Controller, number>>;

/** Where cgroup v2 is mounted, and this process's place in it. */
export interface Hierarchy {
  root: string;
  own: string;
}

function ownHierarchy(): Hierarchy | undefined {
  const root = readText("/proc/self/mounts")?.match(/^\S+ (\S+) cgroup2 /m)?.[1];
  const own = readText("/proc/self/cgroup")?.match(/^0::(.*)/m)?.[1];
  return root && own ? { root, own } : undefined;
}

function mayWrite(file: string): boolean {
  try {
    return fs.accessSync(file, fs.constants.W_OK) === undefined;
  } catch {
    return false;
  }
}

/** The nearest cgroup above this process that the user manages and that hands the controllers down. */
export function findCgroupParent(controllers: readonly Controller[], hierarchy = ownHierarchy()): string | undefined {
  if (!hierarchy) return undefined;
  for (
    let folder = path.join(hierarchy.root, hierarchy.own);
    isWithin(hierarchy.root, folder);
    folder = path.dirname(folder)
  ) {
    const handedDown = readText(path.join(folder, "cgroup.subtree_control"))?.split(/\s/) ?? [];
    if (
      controllers.every((controller) => handedDown.includes(controller)) &&
      [folder, path.join(folder, "cgroup.procs")].every(mayWrite)
    )
      return folder;
  }
  return undefined;
}

export function makeCgroup(folder: string, { memory, pids }: ResourceLimits): void {
  fs.mkdirSync(folder);
  if (pids !== undefined) fs.writeFileSync(path.join(folder, "pids.max"), String(pids));
  if (memory === undefined) return;
  fs.writeFileSync(path.join(folder, "memory.max"), String(memory));
  // Otherwise the limit only moves the excess into swap.
  if (entryAt(path.join(folder, "memory.swap.max"))) fs.writeFileSync(path.join(folder, "memory.swap.max"), "0");
}
