import path from "node:path";
import { enforceLimit } from "../contract/limits.ts";
import { Refusal } from "../contract/refusal.ts";
import type { Location } from "../git/locate.ts";
import { entryAt, isWithin, realPath } from "../host/files.ts";
import type { Resource } from "./claim.ts";
import { hasWildcard } from "./pattern.ts";

export const PATH_CODES = ["INVALID_CLAIM_RESOURCE", "CLAIM_PATH_TRAVERSAL", "CLAIM_SYMLINK_ESCAPE"] as const;

/** What a typed path is read against. */
export interface Place {
  worktree: string;
  /** The caller's folder, or the same folder in `worktree` when the caller is in another. */
  folder: string;
}

export function placeIn(worktree: string, here: Location): Place {
  return { worktree, folder: path.join(worktree, here.worktree ? path.relative(here.worktree, here.folder) : "") };
}

/** Reads a resource as a person types it: a file, a folder or a pattern. */
export function readResource(place: Place, typed: string): Resource & { guessed: boolean } {
  const isFolder = namesFolder(typed);
  const { resource: lexical, kind } = asTyped(place, typed);
  if (kind === "pattern") {
    enforceLimit("pattern_characters", lexical.length);
    const segments = lexical.split("/");
    const rest = segments.splice(segments.findIndex(hasWildcard));
    return { resource: path.posix.join(throughLinks(place, segments.join("/"), typed), ...rest), kind, guessed: false };
  }
  const resource = isFolder ? throughLinks(place, lexical, typed) : throughLinkedFolders(place, lexical, typed);
  const entry = entryAt(path.join(place.worktree, resource));
  if (entry) return { resource, kind: isFolder || entry.isDirectory() ? "tree" : "file", guessed: false };
  return { resource, kind: isFolder || path.extname(resource).length < 2 ? "tree" : "file", guessed: !isFolder };
}

/** The names that a held claim may have: as typed, since links can change under a claim, and as a claim would be read now. */
export function readNames(place: Place, typed: string): Resource[] {
  const names = [asTyped(place, typed)];
  try {
    return [...names, readResource(place, typed)];
  } catch (error) {
    // What could no longer be claimed must still be possible to release.
    if (error instanceof Refusal) return names;
    throw error;
  }
}

function namesFolder(typed: string): boolean {
  return /(^|\/)\.{0,2}$/.test(typed.replaceAll(path.sep, "/"));
}

/** What the spelling alone says, before any link is followed. */
function asTyped(place: Place, typed: string): Resource {
  const lexical = lexicalPath(place, typed);
  if (!hasWildcard(typed) || !hasWildcard(lexical)) return { resource: lexical, kind: "file" };
  const meansContents = namesFolder(typed) && path.posix.basename(lexical) !== "**";
  return { resource: meansContents ? `${lexical}/**` : lexical, kind: "pattern" };
}

/** Reads one path, with no wildcards. A path that is `known` to Git keeps its spelling, even behind a new link. */
export function readPath(place: Place, typed: string, known?: ReadonlySet<string>): string {
  const lexical = lexicalPath(place, typed);
  return known?.has(lexical) ? lexical : throughLinkedFolders(place, lexical, typed);
}

/** How the caller would type a resource, for a suggested command. */
export function spell(place: Place, resource: string): string {
  return place.folder === place.worktree
    ? resource
    : path.relative(place.folder, path.join(place.worktree, resource)) || ".";
}

function lexicalPath(place: Place, typed: string): string {
  enforceLimit("path_characters", typed.length);
  if (typed === "" || typed.includes("\0") || !typed.isWellFormed())
    throw invalid(typed, typed === "" ? "is empty" : "is not a possible file name");
  const absolute = path.resolve(place.folder, typed);
  if (isWithin(place.worktree, absolute)) return relativeTo(place, absolute, typed);
  // The worktree may have been reached by another name, such as /tmp for /private/tmp.
  for (let start = absolute; start !== path.dirname(start); start = path.dirname(start)) {
    if (entryAt(start) && realPath(start) === place.worktree)
      return relativeTo(place, path.join(place.worktree, path.relative(start, absolute)), typed);
  }
  throw new Refusal("CLAIM_PATH_TRAVERSAL", `${typed} is outside the worktree ${place.worktree}`, {
    details: { resource: typed, worktree: place.worktree },
  });
}

/** A link in the last place is an entry like any other. */
function throughLinkedFolders(place: Place, lexical: string, typed: string): string {
  return path.posix.join(throughLinks(place, path.posix.dirname(lexical), typed), path.posix.basename(lexical));
}

function throughLinks(place: Place, folder: string, typed: string): string {
  if (folder === "" || folder === ".") return ".";
  const real = realPath(path.join(place.worktree, folder));
  if (isWithin(place.worktree, real)) return relativeTo(place, real, typed);
  throw new Refusal("CLAIM_SYMLINK_ESCAPE", `${typed} leaves the worktree through a link, to ${real}`, {
    details: { resource: typed, real_path: real },
  });
}

function relativeTo(place: Place, absolute: string, typed: string): string {
  const relative = path.relative(place.worktree, absolute).replaceAll(path.sep, "/");
  if (/(^|\/)\.git(\/|$)/i.test(relative)) throw invalid(typed, "is inside .git");
  return relative || ".";
}

function invalid(typed: string, problem: string): Refusal {
  return new Refusal("INVALID_CLAIM_RESOURCE", `The path "${typed}" ${problem}`, { details: { resource: typed } });
}

/** A note for a name that looks like a shell's alternatives but is no file. */
export function bracesWarning(place: Place, { resource }: Resource): string[] {
  const looksExpandable = /\{[^{},]*,[^{}]*\}/.test(resource) && !entryAt(path.join(place.worktree, resource));
  return looksExpandable
    ? [`${resource} was taken literally: braces are not wildcards. Name each alternative on its own`]
    : [];
}
