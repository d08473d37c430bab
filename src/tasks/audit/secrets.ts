import { readBlobs } from "../../git/blobs.ts";
import { ownPathsOfMerge } from "../../git/history.ts";
import { type GitScope, git } from "../../git/run.ts";
import { diffTrees, type TreeEntry } from "../../git/trees.ts";
import { scanSecrets } from "../../secrets/scan.ts";
import type { Work } from "../work.ts";

export interface AddedSecret {
  commit: string;
  /** Null for the commit's message. */
  path: string | null;
  line: number;
  kind: string;
}

/** A larger file is scanned in pieces of about this size. */
const PIECE_BYTES = 8 * 1024 * 1024;

interface Found {
  kind: string;
  line: number;
  /** The whole line, by which a secret that was already there is known. It never leaves this file. */
  text: string;
}

function isFile({ mode }: TreeEntry): boolean {
  return mode.startsWith("100");
}

function scan(text: string, linesBefore = 0): Found[] {
  const hits = scanSecrets(text);
  const lines = hits.length === 0 ? [] : text.split("\n");
  return hits.map(({ kind, line }) => ({ kind, line: linesBefore + line, text: lines[line - 1]?.trim() ?? "" }));
}

async function scanBlobs(scope: GitScope, ids: readonly string[]): Promise<Map<string, Found[]>> {
  const found = new Map<string, Found[]>();
  const distinct = [...new Set(ids)];
  await readBlobs(scope, distinct, (index) => {
    const hits: Found[] = [];
    found.set(distinct[index] ?? "", hits);
    let [pending, linesBefore] = ["", 0];
    return {
      write(bytes) {
        pending += bytes.toString("latin1");
        if (pending.length < PIECE_BYTES) return;
        const piece = pending.slice(0, pending.lastIndexOf("\n") + 1 || undefined);
        hits.push(...scan(piece, linesBefore));
        linesBefore += piece.split("\n").length - 1;
        pending = pending.slice(piece.length);
      },
      end: () => hits.push(...scan(pending, linesBefore)),
    };
  });
  return found;
}

/** Every commit counts, because a secret that a later one removes still lands in the history. */
export async function findAddedSecrets(scope: GitScope, { commits }: Work): Promise<AddedSecret[]> {
  if (commits.length === 0) return [];
  const changes = [];
  for (const { sha, parents } of commits) {
    const own = parents.length > 1 && new Set(await ownPathsOfMerge(scope, parents, sha));
    const [parent] = parents;
    const all = await diffTrees(scope, parent ?? (await emptyTree(scope)), sha);
    changes.push(
      ...all
        .filter(({ path, after }) => isFile(after) && (!own || own.has(path)))
        .map((change) => ({ ...change, sha })),
    );
  }
  const found = await scanBlobs(scope, [...changes.map(({ after }) => after.sha), ...commits.map(({ sha }) => sha)]);
  const suspect = changes.filter(({ after }) => found.get(after.sha)?.length);
  const before = await scanBlobs(
    scope,
    suspect.flatMap(({ before }) => (isFile(before) ? before.sha : [])),
  );
  return [
    ...suspect.flatMap((change) => {
      const known = new Set(before.get(change.before.sha)?.map(({ text }) => text));
      const added = found.get(change.after.sha)?.filter(({ text }) => !known.has(text)) ?? [];
      return added.map(({ kind, line }) => ({ commit: change.sha, path: change.path, line, kind }));
    }),
    ...commits.flatMap(({ sha }) =>
      (found.get(sha) ?? []).map(({ kind, line }) => ({ commit: sha, path: null, line, kind })),
    ),
  ];
}

async function emptyTree(scope: GitScope): Promise<string> {
  return (await git(scope, ["mktree"], { input: "" })).stdout.toString().trim();
}
