import fs from "node:fs";
import { pipeline } from "node:stream/promises";
import zlib from "node:zlib";
import { Header } from "tar/header";
import { Pax } from "tar/pax";
import { sum } from "../clients/figure.ts";
import type { Context } from "../contract/context.ts";
import { enforceLimit } from "../contract/limits.ts";
import { Refusal } from "../contract/refusal.ts";
import { scanSecrets } from "../secrets/scan.ts";

/** The first `size` bytes of a file. */
export interface Member {
  name: string;
  file: string;
  size: number;
}

const BLOCK = 512;
const CHUNK_BYTES = 64 * 1024;
const BATCH_BYTES = 1024 * 1024;
/** Twice as fast as the default, which pays for the search for credentials. The file is a tenth larger. */
const LEVEL = 3;
/** Longer than any credential's telling part, so that none is missed between two chunks. */
const OVERLAP = 1024;

function headerOf({ name, size }: Member, mtime: Date): Buffer {
  const header = new Header({ path: name, size, mtime, mode: 0o600, uid: 0, gid: 0, type: "File" });
  const block = Buffer.alloc(BLOCK);
  return header.encode(block) ? Buffer.concat([new Pax({ path: name, size }).encode(), block]) : block;
}

export function changedMeanwhile(what: string): Refusal {
  return new Refusal("GIT_STATE_AMBIGUOUS", `${what} changed during the export. Try again once it is at rest`);
}

function* contentOf({ file, size }: Member): Generator<Buffer> {
  const descriptor = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK);
  try {
    for (let left = size; left > 0; ) {
      const chunk = Buffer.allocUnsafe(Math.min(left, CHUNK_BYTES));
      const length = fs.readSync(descriptor, chunk);
      if (length === 0) throw changedMeanwhile(file);
      left -= length;
      yield chunk.subarray(0, length);
    }
  } finally {
    fs.closeSync(descriptor);
  }
}

function* tarOf(members: readonly Member[], mtime: Date, credentials: Set<string>): Generator<Buffer> {
  for (const member of members) {
    yield headerOf(member, mtime);
    let before = "";
    for (const chunk of contentOf(member)) {
      yield chunk;
      const text = before + chunk.toString("latin1");
      // A secret that was allowed in a record still makes the bundle private.
      for (const { kind } of scanSecrets(text.replaceAll("hedgerow-allow-secret", ""))) credentials.add(kind);
      before = text.slice(-OVERLAP);
    }
    yield Buffer.alloc((BLOCK - (member.size % BLOCK)) % BLOCK);
  }
  yield Buffer.alloc(2 * BLOCK);
}

/** Each write to gzip is a trip to another thread, which costs more than a small file's compression. */
function* inBatches(chunks: Iterable<Buffer>): Generator<Buffer> {
  let [batch, length]: [Buffer[], number] = [[], 0];
  for (const chunk of chunks) {
    batch.push(chunk);
    length += chunk.length;
    if (length < BATCH_BYTES) continue;
    yield Buffer.concat(batch);
    [batch, length] = [[], 0];
  }
  yield Buffer.concat(batch);
}

/** Streams a private `.tar.gz` to the disk, and returns the kinds of credential in it. Another thread compresses meanwhile. */
export async function writeArchive(ctx: Context, file: string, members: readonly Member[]): Promise<string[]> {
  enforceLimit("bundle_members", members.length);
  enforceLimit("bundle_unpacked_bytes", sum(members.map(({ size }) => size + 4 * BLOCK)));
  const credentials = new Set<string>();
  await pipeline(
    inBatches(tarOf(members, ctx.now(), credentials)),
    zlib.createGzip({
      level: LEVEL,
      chunkSize: BATCH_BYTES,
      writableHighWaterMark: 4 * BATCH_BYTES,
    } as zlib.ZlibOptions),
    fs.createWriteStream(file, { flags: "wx", mode: 0o600, flush: true }),
    { signal: ctx.signal },
  );
  return [...credentials].sort();
}
