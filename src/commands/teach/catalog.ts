import type { CatalogEntry } from "../catalog-entry.ts";

export const TEACH_COMMANDS = {} satisfies Record<string, CatalogEntry>;
