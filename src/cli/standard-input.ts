import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { enforceLimit } from "../contract/limits.ts";

/** Plain reads, because setting up `process.stdin` would add a tenth to the time of every hook. A terminal gives nothing. */
export async function readStandardInput(): Promise<string> {
  if (fs.fstatSync(0).isCharacterDevice()) return "";
  const chunks: Buffer[] = [];
  for (let total = 0, length = -1; length !== 0; ) {
    const chunk = Buffer.allocUnsafe(64 * 1024);
    try {
      length = fs.readSync(0, chunk);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error;
      await sleep(1);
      continue;
    }
    total += length;
    enforceLimit("standard_input_bytes", total);
    chunks.push(chunk.subarray(0, length));
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}
