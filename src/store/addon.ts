import path from "node:path";
import type { DatabaseSync } from "@photostructure/sqlite";
import { entryAt } from "../host/files.ts";

interface Addon {
  DatabaseSync: typeof DatabaseSync;
}

const PACKAGE = "@photostructure/sqlite";

const BINARY = `node_modules/${PACKAGE}/prebuilds/${process.platform}-${process.arch}/@photostructure+sqlite.glibc.node`;

function findBinary(folder: string): string | undefined {
  if (entryAt(`${folder}/${BINARY}`)) return `${folder}/${BINARY}`;
  return folder === path.dirname(folder) ? undefined : findBinary(path.dirname(folder));
}

/** The package's own loader takes 6 ms to find a binary that loads in under 1, so the usual one is tried first. */
export function loadAddon(): Addon {
  const file = findBinary(import.meta.dirname);
  if (!file || entryAt("/etc/alpine-release"))
    return process.getBuiltinModule("node:module").createRequire(import.meta.filename)(PACKAGE);
  const addon = { exports: {} };
  process.dlopen(addon, file);
  return addon.exports as Addon;
}
