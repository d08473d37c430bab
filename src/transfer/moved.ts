import fs from "node:fs";
import * as v from "valibot";
import { parseLoosely } from "../clients/json-lines.ts";
import type { Context } from "../contract/context.ts";
import { enforceLimit } from "../contract/limits.ts";
import { Refusal } from "../contract/refusal.ts";
import { notABundle, readArchive } from "./archive-read.ts";
import { MANIFEST } from "./manifest.ts";

const Moved = v.object({ moved: v.literal(true) });

/** Setting up the streams would take far longer, for each of thousands of logs. */
function isGzip(file: string): boolean {
  const [descriptor, start] = [fs.openSync(file, "r"), Buffer.alloc(2)];
  try {
    fs.readSync(descriptor, start);
    return start.readUInt16BE() === 0x1f8b;
  } finally {
    fs.closeSync(descriptor);
  }
}

/**
 * Whether a file, under any name, may be the bundle of `session export --move`, and so the only copy of its work.
 * An export puts the manifest first, so nothing after it is read.
 */
export async function mayBeMovedBundle(ctx: Context, file: string): Promise<boolean> {
  if (file.endsWith(".moved.tar.gz")) return true;
  const manifest: Buffer[] = [];
  try {
    if (!isGzip(file)) return false;
    await readArchive(ctx, file, ({ name, size }) => {
      if (name !== MANIFEST || manifest.length > 0) throw notABundle(file, `${name} is not its manifest`);
      enforceLimit("bundle_manifest_bytes", size);
      return { write: (chunk) => void manifest.push(chunk) };
    });
  } catch (error) {
    ctx.signal.throwIfAborted();
    // What cannot be read cannot be ruled out.
    if (!(error instanceof Refusal)) return true;
  }
  return parseLoosely(Moved, Buffer.concat(manifest)) !== undefined;
}
