import type { CatalogEntry } from "../catalog-entry.ts";

export const RECORD_COMMANDS = {
  "task archive": { section: "Tasks", load: () => import("./task-archive.ts") },
  "task plan-link": { section: "Tasks", load: () => import("./task-plan-link.ts") },
  "task pull-request": { section: "Tasks", load: () => import("./task-pull-request.ts") },

  "records validate": { section: "Records", load: () => import("./validate.ts") },
  "records migrate": { section: "Records", load: () => import("./migrate.ts") },
  "records ordinal": { section: "Records", load: () => import("./ordinal.ts") },
  "records size": { section: "Records", load: () => import("./size.ts") },
  "records prune-tmp": { section: "Records", load: () => import("./prune-tmp.ts") },
  "records init": { section: "Records", load: () => import("./init.ts") },
  "records push": { section: "Records", load: () => import("./push.ts") },
  "records pull": { section: "Records", load: () => import("./pull.ts") },
  "skills audit": { section: "Records", load: () => import("./skills-audit.ts") },
} satisfies Record<string, CatalogEntry>;
