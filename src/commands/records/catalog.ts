import type { CatalogEntry } from "../catalog-entry.ts";

export const RECORD_COMMANDS = {
  "task archive": { section: "Tasks", load: () => import("./task-archive.ts") },
  "task plan-link": { section: "Tasks", load: () => import("./task-plan-link.ts") },
  "task pull-request": { section: "Tasks", load: () => import("./task-pull-request.ts") },
} satisfies Record<string, CatalogEntry>;
