import type { CatalogEntry } from "../catalog-entry.ts";

export const TASK_COMMANDS = {} satisfies Record<string, CatalogEntry>;
