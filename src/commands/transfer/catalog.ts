import type { CatalogEntry } from "../catalog-entry.ts";

export const TRANSFER_COMMANDS = {} satisfies Record<string, CatalogEntry>;
