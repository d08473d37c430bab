import fs from "node:fs";
import path from "node:path";
import { newId } from "../contract/ids.ts";
import { entriesOf, removeTree } from "../host/files.ts";
import { isHeld, type Lock, withLock } from "../store/lock.ts";
import { sandboxPath } from "./confinement.ts";
import { namedLock } from "./locks.ts";
import type { Repo } from "./repo.ts";

/** Lends a sandbox a folder that holds nothing of value. Those that killed processes left go first. */
export async function withPassingFolder<T>(repo: Repo, work: (folder: string) => Promise<T>): Promise<T> {
  const parent = sandboxPath(repo.here.commonDir, "passing");
  const lockOf = (name: string): Lock => ({ ...namedLock(repo, `passing-${name}`), singleUse: true });
  for (const { name } of entriesOf(parent)) if (!isHeld(lockOf(name))) await removeTree(path.join(parent, name));

  const name = newId(repo);
  return withLock(repo, lockOf(name), () => {
    const folder = path.join(parent, name);
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    return work(folder).finally(() => removeTree(folder));
  });
}
