import type { CatalogEntry } from "../catalog-entry.ts";

export const RECORD_COMMANDS = {} satisfies Record<string, CatalogEntry>;
