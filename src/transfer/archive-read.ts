import fs from "node:fs";
import { pipeline } from "node:stream/promises";
import zlib from "node:zlib";
import { Parser } from "tar/parse";
import type { ReadEntry } from "tar/read-entry";
import type { Context } from "../contract/context.ts";
import { enforceLimit } from "../contract/limits.ts";
import { Refusal } from "../contract/refusal.ts";

const CHUNK_BYTES = 256 * 1024;
/** More than any tar's padding, or the extended headers of any one member. */
const SLACK_BYTES = 2 * 1024 * 1024;

export interface Sink {
  write(chunk: Buffer): void;
  /** Also called when the reading fails. */
  close?(): void;
}

export interface Entry {
  /** Relative, and free of `..`. */
  name: string;
  size: number;
  isFolder: boolean;
}

export function notABundle(file: string, cause: string): Refusal {
  return new Refusal("NOT_A_BUNDLE", `${file} is not a bundle that Hedgerow can import: ${cause}`, {
    details: { bundle: file },
    next: [
      { id: "export-again", why: "Copy it again, or export a new one. See how", argv: ["session", "export", "--help"] },
    ],
  });
}

export function isPlainPath(name: string): boolean {
  return !name.includes("\0") && name.split("/").every((part) => part !== "" && part !== "." && part !== "..");
}

/** Undefined for the archive's own top folder. */
function checked(file: string, { path, type, size }: ReadEntry): Entry | undefined {
  enforceLimit("path_characters", path.length);
  const isFolder = type === "Directory";
  if (!isFolder && type !== "File" && type !== "OldFile") throw notABundle(file, `${path} is a ${type}, not a file`);
  if (isFolder && /^\.\/?$/.test(path)) return undefined;
  const name = path.replace(/^\.\//, "").replace(/\/$/, "");
  if (!isPlainPath(name)) throw notABundle(file, `the member ${path} leaves its folder`);
  if (!Number.isSafeInteger(size) || size < 0) throw notABundle(file, `the member ${path} has no size`);
  return { name, size, isFolder };
}

/** Streams a `.tar.gz` from an untrusted hand. `visit` says where each member's bytes go, if anywhere. */
export async function readArchive(
  ctx: Context,
  file: string,
  visit: (entry: Entry) => Sink | undefined,
): Promise<void> {
  const seen = { members: 0, declared: 0, unpacked: 0, idle: 0, end: false };
  let sink: Sink | undefined;
  const closeSink = (): void => {
    const open = sink;
    sink = undefined;
    open?.close?.();
  };
  const onReadEntry = (member: ReadEntry): void => {
    const entry = checked(file, member);
    enforceLimit("bundle_members", ++seen.members);
    seen.declared += entry?.size ?? 0;
    enforceLimit("bundle_unpacked_bytes", seen.declared);
    seen.idle = 0;
    sink = entry && visit(entry);
    member.on("end", closeSink).on("data", (chunk) => {
      seen.idle = 0;
      sink?.write(chunk);
    });
  };
  // Every handler runs within `write`, so what it throws ends the reading.
  const parser = new Parser({ strict: true, onReadEntry })
    .on("ignoredEntry", ({ path }: ReadEntry) => {
      throw notABundle(file, `${path} is not a file`);
    })
    .on("error", ({ message }: Error) => {
      throw notABundle(file, `it is not a whole tar archive (${message})`);
    })
    .on("eof", () => {
      seen.end = true;
    });
  // An empty block first, or the parser would unpack a second layer of compression by itself, past every limit.
  parser.write(Buffer.alloc(512));

  const feed = async (chunks: AsyncIterable<Buffer>): Promise<void> => {
    for await (const chunk of chunks) {
      seen.unpacked += chunk.length;
      seen.idle += chunk.length;
      enforceLimit("bundle_unpacked_bytes", seen.unpacked);
      if (!seen.end) parser.write(chunk);
      if (seen.idle > SLACK_BYTES) throw notABundle(file, "it holds data that belongs to no member");
    }
  };
  let failure: unknown;
  try {
    await pipeline(
      fs.createReadStream(file, { highWaterMark: CHUNK_BYTES }),
      zlib.createGunzip({ chunkSize: CHUNK_BYTES }),
      // The pipeline would report the streams that it aborts, and not why.
      (chunks) =>
        feed(chunks).catch((error) => {
          failure = error;
          throw error;
        }),
      { signal: ctx.signal },
    );
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw code?.startsWith("Z_") ? notABundle(file, `it is not whole gzip data (${message})`) : (failure ?? error);
  } finally {
    closeSink();
  }
  if (!seen.end) throw notABundle(file, "it is not a whole tar archive");
}
