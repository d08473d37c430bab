import { readText } from "../host/files.ts";
import type { FileChange } from "./file-change.ts";

/**
 * What `init` found in a file that cannot be told from the file afterwards, such as that `"hooks": {}` was already
 * there. It lets `--remove` give back the same bytes without keeping a copy of settings that may hold keys.
 */
export interface Quirks {
  note(file: string, quirk: string): void;
  /** True if it was noted by an earlier run. It is forgotten after this one. */
  take(file: string, quirk: string): boolean;
  /** Saves them. It comes after the changes that note or take any. */
  change: FileChange;
}

export function openQuirks(record: string): Quirks {
  const earlier = new Set(readText(record)?.split("\n").filter(Boolean));
  const kept = new Set(earlier);
  return {
    note: (file, quirk) => void kept.add(JSON.stringify([file, quirk])),
    take(file, quirk) {
      const line = JSON.stringify([file, quirk]);
      kept.delete(line);
      return earlier.has(line);
    },
    change: { file: record, rewrite: () => [...kept].map((line) => `${line}\n`).join("") },
  };
}
