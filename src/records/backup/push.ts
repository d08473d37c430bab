import { some } from "../../contract/wording.ts";
import { readIndex } from "../../git/index-file.ts";
import { sortedPaths } from "../../git/records.ts";
import { git } from "../../git/run.ts";
import type { TreeChange } from "../../git/trees.ts";
import { withRecordsLock } from "../folder.ts";
import { isBacked } from "../walk.ts";
import { LINK_MODE } from "./local.ts";
import { gatherPayload, type Payload, withNamelessFile } from "./payload.ts";
import { commitAndPush, readOrigin } from "./send.ts";
import { type Backup, emptyTree, resetIndex } from "./store.ts";
import { type Summary, summarise } from "./summary.ts";

export interface Pushed extends Summary {
  /** Null while there has never been a record. */
  commit: string | null;
  committed: boolean;
  pushed: boolean;
  new_folders: string[];
  dropped: string[];
  warnings: string[];
}

export function pushRecords(backup: Backup): Promise<Pushed> {
  return withNamelessFile(async (blobs) => {
    const payload = await withRecordsLock(backup, backup.records, () => gatherPayload(backup, blobs));
    backup.progress("Reaching the records' origin");
    const remote = await readOrigin(backup);
    const indexed = (await readIndex(backup)).map((entry) => entry.path);

    const { commit, changes } = await commitAndPush(backup, payload, remote);
    await resetIndex(backup, commit ?? emptyTree(backup));
    if (changes.length > 0)
      await git(backup, ["gc", "--auto", "--quiet"], { expect: "any", config: { "gc.autoDetach": "false" } });

    const summary = summarise(changes.filter((change) => isBacked(change.path)));
    const known = new Set(payload.committed.map(topName));
    return {
      commit,
      committed: changes.length > 0,
      pushed: commit !== remote,
      new_folders: sortedPaths(summary.added.filter((name) => name.includes("/")).map(topName)).filter(
        (name) => !known.has(name),
      ),
      ...summary,
      dropped: sortedPaths([...indexed, ...payload.committed].filter((name) => !isBacked(topName(name))).map(topName)),
      warnings: warningsOf(payload, changes),
    };
  });
}

function topName(name: string): string {
  return name.split("/", 1)[0] ?? name;
}

function warningsOf({ lines }: Payload, changes: readonly TreeChange[]): string[] {
  const stored = new Set(changes.map((change) => change.path));
  const refused = lines.map((line) => line.slice(line.indexOf("\t") + 1)).filter((name) => !stored.has(name));
  const links = changes.filter(({ after }) => after.mode === LINK_MODE).map((change) => change.path);
  return [
    ...(refused.length > 0 ? [`Git takes no file of these names, so they are not backed up: ${some(refused)}`] : []),
    ...(links.length > 0 ? [`Only the links are backed up, and not what they lead to: ${some(links)}`] : []),
  ];
}
