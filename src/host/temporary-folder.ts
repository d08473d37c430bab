import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { entryAt, remove } from "./files.ts";
import { hasEnded, identify } from "./identity.ts";

/** Its name says which process it is for, so there is no moment at which it belongs to nobody. */
const NAME = /^hedgerow-[a-z]+-(\d+)-([\w-]*)\.\w{6}$/;

/** Lends a private folder in the system's temporary one. Those that killed processes left there go first. */
export async function withTemporaryFolder<T>(kind: string, use: (folder: string) => Promise<T>): Promise<T> {
  removeAbandoned();
  const { pid, birth } = identify(process.pid);
  const folder = fs.mkdtempSync(
    path.join(os.tmpdir(), `hedgerow-${kind}-${pid}-${Buffer.from(birth).toString("base64url")}.`),
  );
  try {
    return await use(folder);
  } finally {
    remove(folder);
  }
}

function removeAbandoned(): void {
  try {
    for (const name of fs.readdirSync(os.tmpdir())) {
      const [, pid, birth = ""] = NAME.exec(name) ?? [];
      if (!pid || !hasEnded({ pid: Number(pid), birth: Buffer.from(birth, "base64url").toString() })) continue;
      const folder = path.join(os.tmpdir(), name);
      if (entryAt(folder)?.uid === (process.getuid?.() ?? 0)) remove(folder);
    }
  } catch {
    // A temporary folder may be one that nobody can list, and tidying must not fail the command.
  }
}
