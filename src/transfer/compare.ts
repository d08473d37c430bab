import fs from "node:fs";
import type { Context } from "../contract/context.ts";
import { entryAt } from "../host/files.ts";
import type { Sink } from "./archive-read.ts";
import { type Bundle, readMembers } from "./bundle.ts";

/** `extends`: the local file is a strict prefix of the member. `behind`: the member is one of the local file. */
export type Relation = "same" | "extends" | "behind" | "differs";

function comparingSink(file: string, onDifference: () => void): Sink {
  const descriptor = fs.openSync(file, "r");
  return {
    write(chunk) {
      const local = Buffer.allocUnsafe(chunk.length);
      const length = fs.readSync(descriptor, local);
      if (local.compare(chunk, 0, length, 0, length) !== 0) onDifference();
    },
    close: () => fs.closeSync(descriptor),
  };
}

/** How each member stands to the local file that it is paired with. */
export async function compareMembers(
  ctx: Context,
  bundle: Bundle,
  files: ReadonlyMap<string, string>,
): Promise<Map<string, Relation>> {
  const relations = new Map<string, Relation>();
  const sinks = new Map<string, () => Sink>();
  for (const [name, file] of files) {
    const [local, size = 0] = [entryAt(file), bundle.members.get(name)];
    if (!local?.isFile()) {
      relations.set(name, "differs");
      continue;
    }
    relations.set(name, local.size === size ? "same" : local.size < size ? "extends" : "behind");
    sinks.set(name, () => comparingSink(file, () => relations.set(name, "differs")));
  }
  await readMembers(ctx, bundle, sinks);
  return relations;
}
