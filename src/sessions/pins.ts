import path from "node:path";
import { GITLINK_MODE, readIndex, withScratchIndex } from "../git/index-file.ts";
import { clearAbandoned } from "../git/lock-files.ts";
import { HEADS, listRefs, type RefUpdate, updateRefs } from "../git/refs.ts";
import { gitLines, gitText } from "../git/run.ts";
import { loggedHeads, missingAdminFiles } from "../git/worktrees.ts";
import { entriesOf, entryAt, readText } from "../host/files.ts";
import { inRepository, type Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";
import type { Observation } from "./observe.ts";
import { pinPrefix } from "./trash-entry.ts";

/**
 * Gives a ref to every object that only the session keeps alive, so that `git gc` spares it:
 * `head` and `index`, and one named by its id for anything that neither reaches.
 */
export async function pinSession(repo: Repo, seen: Observation, head: string | null, isPlain: boolean): Promise<void> {
  const { session, tip, presence } = seen;
  const adminDir =
    presence.adminDir && missingAdminFiles(presence.adminDir).every((file) => file === "gitdir")
      ? presence.adminDir
      : undefined;
  const scope = inRepository(repo, adminDir);
  const logged = [...(adminDir && head ? ["HEAD"] : []), ...(tip ? [HEADS + session.branch] : [])];
  const [visited, unwalkable, index, held] = await Promise.all([
    reflogTips(scope, logged),
    presence.adminDir && !logged.includes("HEAD")
      ? existingObjects(
          scope,
          loggedHeads(presence.adminDir).map(({ sha }) => sha),
        )
      : [],
    presence.adminDir && !isPlain ? pinnableIndex(scope, presence.adminDir) : undefined,
    presence.adminDir ? objectsHeldBy(scope, presence.adminDir, seen.operation !== undefined || !isPlain) : [],
  ]);
  const main = tip ?? head;
  const others = new Set([...visited, ...unwalkable, ...held, head].filter((sha) => sha !== null && sha !== main));
  const pins: [string, string | null | undefined][] = [
    ["head", main],
    ["index", index],
    ...[...others].map((sha): [string, string | null] => [`${sha}`, sha]),
  ];
  await updateRefs(
    inRepository(repo),
    "hedgerow: keep",
    pins.flatMap(([name, sha]): RefUpdate[] => (sha ? [{ name: pinPrefix(session) + name, to: sha }] : [])),
  );
}

/** A Git that was killed while it wrote pins leaves lock files, whose names no intent could know. */
export function clearPinLocks({ here }: Repo, session: Session): Promise<void> {
  const folder = path.join(here.commonDir, pinPrefix(session));
  const locks = entriesOf(folder).filter(({ name }) => name.endsWith(".lock"));
  return clearAbandoned(
    locks.map(({ name }) => path.join(folder, name)),
    [here.commonDir],
  );
}

/** The commits in the reflogs, without those that are another's parent. */
async function reflogTips(scope: Repo, refs: readonly string[]): Promise<string[]> {
  if (refs.length === 0) return [];
  const commits = (
    await gitLines(scope, ["log", "--walk-reflogs", "--no-show-signature", "--format=%H %P", ...refs, "--"])
  ).map((line) => line.split(" "));
  const parents = new Set(commits.flatMap(([, ...rest]) => rest));
  return commits.map(([sha = ""]) => sha).filter((sha) => !parents.has(sha));
}

/** The index as a tree. A conflicted one has none, so its blobs get a tree of their own. A corrupt one is only kept as a file. */
function pinnableIndex(scope: Repo, adminDir: string): Promise<string | undefined> {
  return withScratchIndex(path.join(adminDir, "index"), async (env) => {
    const tree = await gitText(scope, ["write-tree"], { env, expect: [0, 128] });
    if (tree) return tree;
    const entries = await readIndex(scope, { env }).catch(() => []);
    const blobs = new Set(
      entries.filter(({ mode }) => mode !== GITLINK_MODE && mode !== "040000").map(({ sha }) => sha),
    );
    return blobs.size === 0
      ? undefined
      : gitText(scope, ["mktree", "--missing"], {
          input: [...blobs].map((sha) => `100644 blob ${sha}\t${sha}\n`).join(""),
        });
  });
}

const STATE_REFS = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD", "MERGE_AUTOSTASH", "AUTO_MERGE"];
const STATE_FOLDERS = ["rebase-merge", "rebase-apply", "sequencer"];

/** What the worktree's own refs name, and a stopped rebase or merge, whose autostash holds uncommitted work. */
async function objectsHeldBy(scope: Repo, adminDir: string, mayBeStopped: boolean): Promise<string[]> {
  const hasOwnRefs = entryAt(path.join(adminDir, "reftable")) || entriesOf(path.join(adminDir, "refs")).length > 0;
  const own = hasOwnRefs
    ? (await listRefs(scope, ["refs/worktree", "refs/bisect", "refs/rewritten"])).map(({ sha }) => sha)
    : [];
  if (!mayBeStopped) return own;
  const files = STATE_FOLDERS.flatMap((folder) =>
    entriesOf(path.join(adminDir, folder)).map(({ name }) => path.join(adminDir, folder, name)),
  );
  const mentioned = [...files, path.join(adminDir, "MERGE_HEAD")].flatMap(
    (file) => readText(file)?.match(/\b[0-9a-f]{40,64}\b/g) ?? [],
  );
  return [...own, ...(await existingObjects(scope, [...STATE_REFS, ...mentioned]))];
}

async function existingObjects(scope: Repo, names: readonly string[]): Promise<string[]> {
  if (names.length === 0) return [];
  const found = await gitLines(scope, ["cat-file", "--batch-check=%(objectname)"], {
    input: `${[...new Set(names)].join("\n")}\n`,
  });
  return found.filter((line) => /^[0-9a-f]+$/.test(line));
}
