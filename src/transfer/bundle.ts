import fs from "node:fs";
import path from "node:path";
import * as v from "valibot";
import { stampOf } from "../clients/undo-log.ts";
import type { Context } from "../contract/context.ts";
import { explainIssue } from "../contract/input.ts";
import { enforceLimit } from "../contract/limits.ts";
import { Refusal } from "../contract/refusal.ts";
import { entryAt, realPath } from "../host/files.ts";
import { notABundle, readArchive, type Sink } from "./archive-read.ts";
import { FORMAT, MANIFEST } from "./manifest.ts";

/** A bundle that was read to its end, with nothing written. */
export interface Bundle<Manifest = unknown> {
  file: string;
  stamp: string | undefined;
  manifest: Manifest;
  /** Each file's size, by name. */
  members: ReadonlyMap<string, number>;
  folders: readonly string[];
}

function readManifest<M>(file: string, kind: string, schema: v.GenericSchema<unknown, M>, text: string): M {
  let json: { format?: unknown; session?: unknown } | null;
  try {
    json = JSON.parse(text.trim());
  } catch {
    throw notABundle(file, `its ${MANIFEST} is not JSON`);
  }
  if (json?.format !== FORMAT) throw notABundle(file, `its format is not ${FORMAT}. A newer Hedgerow may read it`);
  const holds = json.session ? "session" : "conversation";
  if (holds !== kind)
    throw new Refusal("NOT_A_BUNDLE", `${file} holds a ${holds}, not a ${kind}`, {
      next: [{ id: `import-${holds}`, why: `Import the ${holds}`, argv: [holds, "import", file] }],
    });
  const parsed = v.safeParse(schema, json, { abortEarly: true });
  if (parsed.success) return parsed.output;
  const [issue] = parsed.issues;
  const fault = issue.input === undefined ? "is missing" : explainIssue(issue).slice(0, 200);
  throw notABundle(file, `${v.getDotPath(issue)} in its ${MANIFEST} ${fault}`);
}

export async function inspectBundle<M>(
  ctx: Context,
  given: string,
  kind: "conversation" | "session",
  schema: v.GenericSchema<unknown, M>,
): Promise<Bundle<M>> {
  const file = realPath(path.resolve(ctx.cwd, given));
  if (!entryAt(file)?.isFile())
    throw new Refusal("NOT_A_BUNDLE", `There is no file at ${file}`, {
      next: [{ id: "read-help", why: "See how to call it", argv: [kind, "import", "--help"] }],
    });
  const stamp = stampOf(file);
  const members = new Map<string, number>();
  const folders: string[] = [];
  const manifest: Buffer[] = [];
  let nameBytes = 0;
  ctx.progress("Checking the bundle");
  await readArchive(ctx, file, ({ name, size, isFolder }) => {
    // The names are held in memory, as the manifest is.
    nameBytes += name.length;
    enforceLimit("bundle_manifest_bytes", nameBytes);
    if (isFolder) return void folders.push(name);
    if (members.has(name)) throw notABundle(file, `it holds ${name} twice`);
    members.set(name, size);
    if (name !== MANIFEST) return undefined;
    enforceLimit("bundle_manifest_bytes", size);
    return { write: (chunk) => void manifest.push(chunk) };
  });
  if (!members.has(MANIFEST)) throw notABundle(file, `it has no ${MANIFEST}`);
  return {
    file,
    stamp,
    members,
    folders,
    manifest: readManifest(file, kind, schema, Buffer.concat(manifest).toString()),
  };
}

/** Refuses a bundle that lacks one of the `needed` members, or holds one that is neither among those nor `optional`. */
export function requireMembers(
  bundle: Bundle,
  needed: readonly string[],
  optional: readonly string[],
  folders: readonly string[],
): void {
  const missing = needed.find((name) => !bundle.members.has(name));
  if (missing) throw notABundle(bundle.file, `it lacks ${missing}`);
  const known = new Set([MANIFEST, ...needed, ...optional]);
  const stranger =
    [...bundle.members.keys()].find((name) => !known.has(name)) ??
    bundle.folders.find((name) => !folders.some((folder) => `${name}/`.startsWith(folder)));
  if (stranger) throw notABundle(bundle.file, `${stranger} does not belong in it`);
}

/** Reads the bundle again, handing each of the named members to a sink. */
export async function readMembers(ctx: Context, bundle: Bundle, sinks: ReadonlyMap<string, () => Sink>): Promise<void> {
  if (sinks.size === 0) return;
  await readArchive(ctx, bundle.file, ({ name, isFolder }) => (isFolder ? undefined : sinks.get(name)?.()));
  if (stampOf(bundle.file) !== bundle.stamp) throw notABundle(bundle.file, "it changed while it was being read");
}

/** A new file, which by default only its owner can read. */
export function fileSink(file: string, { flush = false, mode = 0o600 } = {}): Sink {
  const descriptor = fs.openSync(file, "wx", mode);
  return {
    write: (chunk) => fs.writeFileSync(descriptor, chunk),
    close() {
      if (flush) fs.fsyncSync(descriptor);
      fs.closeSync(descriptor);
    },
  };
}
