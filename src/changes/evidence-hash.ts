import fs from "node:fs";
import path from "node:path";
import { readStatus } from "../git/status.ts";
import { createHash, hashFile } from "../host/digest.ts";
import { entryAt, realPath } from "../host/files.ts";
import { inWorktree, type Repo } from "../ownership/repo.ts";

/** A hash of `facts` and of what lies at each of `paths` in the worktree that `scope` is in. */
export async function evidenceHash(scope: Repo, facts: unknown, paths: readonly string[]): Promise<string> {
  const hash = createHash("sha256").update(JSON.stringify(facts));
  for (const relative of paths) hash.update(`\0${await fingerprint(scope, path.join(scope.cwd, relative))}`);
  return hash.digest("hex");
}

async function fingerprint(scope: Repo, file: string): Promise<string> {
  const entry = entryAt(file);
  // A deleted file whose folder became a link is not whatever the link leads to.
  if (!entry || realPath(path.dirname(file)) !== path.dirname(file)) return "absent";
  if (entry.isSymbolicLink()) return `link ${fs.readlinkSync(file, "hex")}`;
  if (entry.isFile()) return `file ${entry.mode & 0o100} ${await hashFile(file, createHash("sha256"))}`;
  if (scope.confined || !entryAt(path.join(file, ".git"))) return "other";
  const nested = inWorktree(scope, file);
  const { head, changes } = await readStatus(nested);
  return evidenceHash(
    nested,
    [head, changes.map(({ record }) => record)],
    changes.map((change) => change.path),
  );
}
