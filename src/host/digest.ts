import type { Hash } from "node:crypto";
import fs from "node:fs";
import { setImmediate as letOthersRun } from "node:timers/promises";

const buffer = Buffer.allocUnsafe(256 * 1024);

/** Node's crypto takes 2 ms to load, and a plain import would charge that to every command. */
export function createHash(algorithm: "sha1" | "sha256"): Hash {
  return process.getBuiltinModule("node:crypto").createHash(algorithm);
}

/** Feeds a file to `hash` and returns the digest. Plain reads are several times faster than a stream on small files. */
export async function hashFile(file: string, hash: Hash): Promise<string> {
  const descriptor = fs.openSync(file, "r");
  try {
    for (let length = -1; length !== 0; ) {
      length = fs.readSync(descriptor, buffer);
      hash.update(buffer.subarray(0, length));
      if (length > 0) await letOthersRun();
    }
  } finally {
    fs.closeSync(descriptor);
  }
  return hash.digest("hex");
}
