import { Strings } from "../../contract/fields.ts";
import type { View } from "../../contract/view.ts";
import type { Summary } from "../../records/backup/summary.ts";

export const BACKUP_CODES = ["NO_RECORDS_HISTORY", "NO_REMOTE", "REMOTE_UNREADABLE", "REMOTE_SHARED"] as const;

export const summary = { added: Strings, changed: Strings, removed: Strings };

export function viewSummary({ added, changed, removed }: Summary): View {
  return Object.entries({ added, changed, removed }).map(([heading, items]) => ({ heading, items }));
}
