import { createRequire } from "node:module";
import path from "node:path";
import type { DatabaseSync } from "@photostructure/sqlite";
import { entryAt } from "../host/files.ts";

interface Addon {
  DatabaseSync: typeof DatabaseSync;
}

const PACKAGE = "@photostructure/sqlite";

/** The package's own loader takes 6 ms to find a binary that loads in under 1, so the usual one is tried first. */
export function loadAddon(): Addon {
  const require = createRequire(import.meta.filename);
  const prebuild = path.join(
    PACKAGE,
    "prebuilds",
    `${process.platform}-${process.arch}`,
    "@photostructure+sqlite.glibc.node",
  );
  const file = require.resolve
    .paths(PACKAGE)
    ?.map((folder) => path.join(folder, prebuild))
    .find(entryAt);
  return file && !entryAt("/etc/alpine-release") ? require(file) : require(PACKAGE);
}
