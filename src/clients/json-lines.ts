import fs from "node:fs";
import * as v from "valibot";
import { LIMITS } from "../contract/limits.ts";
import { entryAt } from "../host/files.ts";

export const NEWLINE = 0x0a;

/** A stream's lines, without those past the limit. `readline` would hold a line of any length in memory. */
async function* linesIn(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let [pieces, length]: [Buffer[], number] = [[], 0];
  for await (const chunk of chunks) {
    for (let start = 0; start < chunk.length; ) {
      const end = chunk.indexOf(NEWLINE, start) + 1 || chunk.length;
      length += end - start;
      if (length > LIMITS.transcript_line_bytes) pieces = [];
      else pieces.push(chunk.subarray(start, end));
      start = end;
      if (chunk[end - 1] !== NEWLINE) continue;
      yield Buffer.concat(pieces);
      [pieces, length] = [[], 0];
    }
  }
  yield Buffer.concat(pieces);
}

/** Undefined for anything that does not fit: the clients' formats are unpublished, and may change. */
export function parseLoosely<T>(schema: v.GenericSchema<unknown, T>, json: Buffer | string): T | undefined {
  try {
    return v.parse(schema, JSON.parse(json.toString().trim()), { abortEarly: true });
  } catch {
    return undefined;
  }
}

/** The lines of a file that fit a schema. A file that is absent has none. */
export async function* readJsonLines<T>(file: string, schema: v.GenericSchema<unknown, T>): AsyncGenerator<T> {
  if (!entryAt(file)?.isFile()) return;
  for await (const line of linesIn(fs.createReadStream(file))) {
    const parsed = parseLoosely(schema, line);
    if (parsed !== undefined) yield parsed;
  }
}

export async function firstOf<T>(items: AsyncIterable<T>): Promise<T | undefined> {
  for await (const item of items) return item;
  return undefined;
}

/** A field that may be absent or have changed its type, without costing its line. */
export function loose<T>(schema: v.GenericSchema<unknown, T>): v.GenericSchema<unknown, T | undefined> {
  return v.fallback(v.optional(schema), undefined);
}

export const Timestamp = v.pipe(
  v.string(),
  v.transform((text) => new Date(text)),
  v.date(),
);
