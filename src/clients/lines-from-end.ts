import fs from "node:fs";
import type * as v from "valibot";
import { LIMITS } from "../contract/limits.ts";
import { sum } from "./figure.ts";
import { NEWLINE, parseLoosely } from "./json-lines.ts";

const CHUNK_BYTES = 1024 * 1024;

/** A file in chunks, last first. Each is only valid until the next. */
async function* chunksFromEnd(file: string): AsyncGenerator<{ chunk: Buffer; start: number }> {
  const handle = await fs.promises.open(file);
  try {
    const { size } = await handle.stat();
    const buffer = Buffer.allocUnsafe(Math.min(size, CHUNK_BYTES));
    for (let end = size; end > 0; end -= buffer.length) {
      const start = Math.max(0, end - buffer.length);
      const { bytesRead } = await handle.read(buffer, 0, end - start, start);
      yield { chunk: buffer.subarray(0, bytesRead), start };
    }
  } finally {
    await handle.close();
  }
}

/** A file's length through its final newline. A client may be in the middle of writing what follows. */
export async function lengthOfWholeLines(file: string): Promise<number> {
  for await (const { chunk, start } of chunksFromEnd(file))
    if (chunk.includes(NEWLINE)) return start + chunk.lastIndexOf(NEWLINE) + 1;
  return 0;
}

/** Runs of whole lines, last first, without a line that is past the limit. */
async function* blocksFromEnd(file: string): AsyncGenerator<Buffer> {
  /** The end of the line that is being read, unless that line is to be dropped. */
  let pieces: Buffer[] | undefined;
  for await (const { chunk } of chunksFromEnd(file)) {
    const [first, last] = [chunk.indexOf(NEWLINE) + 1, chunk.lastIndexOf(NEWLINE) + 1];
    pieces?.unshift(Buffer.from(chunk.subarray(last)));
    if (sum(pieces?.map(({ length }) => length) ?? []) > LIMITS.transcript_line_bytes) pieces = undefined;
    if (first === 0) continue;
    yield Buffer.concat(pieces ?? []);
    yield chunk.subarray(first, last);
    pieces = [Buffer.from(chunk.subarray(0, first))];
  }
  yield Buffer.concat(pieces ?? []);
}

/** The whole lines that fit a schema, last first. Only those that hold `marker` are parsed, so gigabytes take moments. */
export async function* linesFromEnd<T>(
  file: string,
  marker: string,
  schema: v.GenericSchema<unknown, T>,
): AsyncGenerator<T> {
  for await (let block of blocksFromEnd(file)) {
    for (let at = block.lastIndexOf(marker); at >= 0; at = block.lastIndexOf(marker)) {
      const start = block.lastIndexOf(NEWLINE, at) + 1;
      const parsed = parseLoosely(schema, block.subarray(start, block.indexOf(NEWLINE, at)));
      if (parsed !== undefined) yield parsed;
      block = block.subarray(0, start);
    }
  }
}
