import type { CatalogEntry } from "../catalog-entry.ts";

export const TEACH_COMMANDS = {
  "teach open": { section: "Lessons", load: () => import("./open.ts") },
  "teach list": { section: "Lessons", load: () => import("./list.ts") },
  "teach lesson": { section: "Lessons", load: () => import("./lesson.ts") },
  "teach render": { section: "Lessons", load: () => import("./render.ts") },
  "teach stylesheet": { section: "Lessons", load: () => import("./stylesheet.ts") },
  "teach nav": { section: "Lessons", load: () => import("./nav.ts") },
} satisfies Record<string, CatalogEntry>;
