import type { CatalogEntry } from "../catalog-entry.ts";

export const TRANSFER_COMMANDS = {
  "session export": { section: "Transfer", load: () => import("./session-export.ts") },
  "session import": { section: "Transfer", load: () => import("./session-import.ts") },
  "conversation list": { section: "Transfer", load: () => import("./conversation-list.ts") },
  "conversation export": { section: "Transfer", load: () => import("./conversation-export.ts") },
  "conversation import": { section: "Transfer", load: () => import("./conversation-import.ts") },
} satisfies Record<string, CatalogEntry>;
