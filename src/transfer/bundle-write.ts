import fs from "node:fs";
import path from "node:path";
import * as v from "valibot";
import { stampOf } from "../clients/undo-log.ts";
import type { Context } from "../contract/context.ts";
import { Strings } from "../contract/fields.ts";
import { enforceLimit } from "../contract/limits.ts";
import { Refusal } from "../contract/refusal.ts";
import { entryAt, isWithin, realPath } from "../host/files.ts";
import { hideRecords, type Records } from "../records/folder.ts";
import { isBacked } from "../records/walk.ts";
import { firstFree } from "../sessions/branch-name.ts";
import { type Member, writeArchive } from "./archive-write.ts";
import { MANIFEST } from "./manifest.ts";
import type { Destination, Transfer } from "./transfer.ts";

const EXTENSION = ".tar.gz";

export const Written = v.object({
  bundle: v.string(),
  bytes: v.number(),
  /** The kinds that were found, never the values. */
  credentials: Strings,
});
export type Written = v.InferOutput<typeof Written>;

/** A bundle in the default place gives way to a newer one of its name. */
export function defaultDestination(records: Records, name: string): Destination {
  hideRecords(records);
  const target = path.join(records.folder, "tmp", "exports", name + EXTENSION);
  return { target, replaces: stampOf(target) };
}

/** `retry` is the command without its `--out`. */
export function chosenDestination(ctx: Context, records: Records, out: string, retry: string[]): Destination {
  const typed = path.resolve(ctx.cwd, out);
  const [target, folder] = [realPath(typed), realPath(records.folder)];
  // A push's scan cannot see into a compressed file.
  if (isWithin(folder, target) && isBacked(path.relative(folder, target)))
    throw new Refusal("INVALID_ARGUMENT", "--out lies among the records, which `records push` would upload", {
      next: [{ id: "use-default-file", why: "Write it under .hedgerow/tmp", argv: retry }],
    });
  const isFolder = out.endsWith("/") || entryAt(target)?.isDirectory();
  if (!isFolder && !entryAt(typed)) return { target };
  const stem = isFolder ? path.join(typed, "bundle") : typed.replace(/\.tar\.gz$/, "");
  const isTaken = (other: string): boolean => entryAt(other + EXTENSION) !== undefined;
  const free = (isTaken(stem) ? firstFree(stem, isTaken) : stem) + EXTENSION;
  const next = [{ id: "choose-other-file", why: "Write another file", argv: [...retry, "--out", free] }];
  if (!entryAt(typed)) throw new Refusal("INVALID_ARGUMENT", `--out takes a file, and ${out} is a folder`, { next });
  throw new Refusal("EXISTS", `${typed} already exists`, { details: { path: typed }, next });
}

/** The bundle appears whole or not at all. `check` sees the finished file first. */
export async function writeBundle(
  ctx: Context,
  transfer: Transfer,
  destination: Destination,
  { manifest, members }: { manifest: object; members: readonly Member[] },
  check?: (draft: string) => Promise<void>,
): Promise<Written> {
  const text = Buffer.from(`${JSON.stringify(manifest)}\n`);
  enforceLimit("bundle_manifest_bytes", text.length);
  const file = path.join(transfer.scratch, MANIFEST);
  fs.writeFileSync(file, text);

  const draft = transfer.draft(destination);
  transfer.begin();
  ctx.progress("Writing the bundle");
  const credentials = await writeArchive(ctx, draft, [{ name: MANIFEST, file, size: text.length }, ...members]);
  await check?.(draft);
  transfer.place();
  transfer.keep();
  return { bundle: destination.target, bytes: fs.statSync(destination.target).size, credentials };
}

export function credentialWarning({ credentials }: Written): string[] {
  return credentials.length > 0 ? [`The bundle holds credentials (${credentials.join(", ")}). Keep it private`] : [];
}
