import fs from "node:fs";
import { ifPresent } from "../host/files.ts";
import type { Mount } from "./mounts.ts";

function bind(kind: "read-only" | "writable", source: string, target: string): Mount[] {
  const found = ifPresent(() => fs.statSync(source, { throwIfNoEntry: false }));
  return found ? [{ kind, source, target, isFile: !found.isDirectory() }] : [];
}

/** Nothing, when the source does not exist. */
export function readOnly(source: string, target = source): Mount[] {
  return bind("read-only", source, target);
}

export function writable(source: string, target = source): Mount[] {
  return bind("writable", source, target);
}
