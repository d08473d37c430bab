import path from "node:path";
import type { Context } from "../contract/context.ts";
import { type NextAction, Refusal } from "../contract/refusal.ts";
import { didYouMean } from "../contract/wording.ts";
import { entriesOf, entryAt, realPath } from "../host/files.ts";
import { folderNamesIn } from "../markdown/files.ts";
import { type Records, recordsLockFile } from "../records/folder.ts";
import { withLock } from "../store/lock.ts";

export const MISSION = "MISSION.md";
export const RESOURCES = "RESOURCES.md";
export const GLOSSARY = "GLOSSARY.md";

/** One course's folder. */
export interface Workspace {
  /** The folder's name, NN-<topic>. */
  folder: string;
  topic: string;
  dir: string;
}

/** A workspace, lesson or learning record, whose name starts with its number. */
export interface Numbered {
  name: string;
  digits: string;
  slug: string;
}

const HOW_TO_OPEN: NextAction = {
  id: "open-course",
  why: "See how to start a course",
  argv: ["teach", "open", "--help"],
};
const LIST_COURSES: NextAction = { id: "list-courses", why: "See the courses", argv: ["teach", "list"] };

export function teachFolder({ folder }: Records): string {
  return path.join(folder, "teach");
}

/** A path as results give it. */
export function fromRoot({ root }: Records, file: string): string {
  return path.relative(root, file).replaceAll(path.sep, "/");
}

/** A lock of its own, so that a long `nav` holds up no other record. */
export function withTeachLock<T>(ctx: Context, records: Records, work: () => T | Promise<T>): Promise<T> {
  return withLock(ctx, { file: recordsLockFile(records, "teach"), what: "the lessons" }, async () => work());
}

/** The names that fit `pattern`, whose groups are the digits and the slug, in the order of their numbers. */
function numbered(names: readonly string[], pattern: RegExp): Numbered[] {
  return names
    .toSorted()
    .flatMap((name) => {
      const [, digits, slug] = pattern.exec(name) ?? [];
      return digits && slug ? { name, digits, slug } : [];
    })
    .sort((a, b) => Number(a.digits) - Number(b.digits));
}

function numberAfter(taken: readonly Numbered[], width: number): string {
  return String(BigInt(taken.at(-1)?.digits ?? 0) + 1n).padStart(width, "0");
}

function numberedFiles({ dir }: Workspace, folder: string, pattern: RegExp): Numbered[] {
  const names = entriesOf(path.join(dir, folder)).flatMap((entry) => (entry.isDirectory() ? [] : entry.name));
  return numbered(names, pattern);
}

export function lessonFiles(workspace: Workspace): Numbered[] {
  return numberedFiles(workspace, "lessons", /^(\d{4,})-(.+)\.html$/is);
}

/** Pages among the lessons that are no lesson by their name, or that share a number with an earlier one. */
export function misnamedLessons(workspace: Workspace): string[] {
  const folder = path.join(workspace.dir, "lessons");
  const firsts = lessonFiles(workspace).filter(({ digits }, at, all) => digits !== all[at - 1]?.digits);
  const named = new Set(firsts.map(({ name }) => name));
  return entriesOf(folder).flatMap(({ name }) =>
    /^[^.].*\.html?$/i.test(name) && !named.has(name) ? path.join(folder, name) : [],
  );
}

export function recordFiles(workspace: Workspace): Numbered[] {
  return numberedFiles(workspace, "learning-records", /^(\d{4,})-(.+)\.md$/is);
}

export function nextLessonFile(workspace: Workspace, slug: string): string {
  return path.join(workspace.dir, "lessons", `${numberAfter(lessonFiles(workspace), 4)}-${slug}.html`);
}

function numberedFolders(records: Records): Numbered[] {
  return numbered(folderNamesIn(teachFolder(records)), /^(\d{2,})-(.+)$/s);
}

export function nextOrdinal(records: Records): string {
  return numberAfter(numberedFolders(records), 2);
}

export function workspacesIn(records: Records): Workspace[] {
  const teach = teachFolder(records);
  return numberedFolders(records).map(({ name, slug }) => ({ folder: name, topic: slug, dir: path.join(teach, name) }));
}

/** The workspace that `selector` names, or all of them. */
export function selectWorkspaces(records: Records, selector: string | undefined): Workspace[] {
  if (selector !== undefined) return [selectWorkspace(records, selector)];
  const teach = teachFolder(records);
  if (entryAt(realPath(teach))?.isDirectory()) return workspacesIn(records);
  throw new Refusal("NO_TEACH", `There are no courses yet: ${teach} is no folder`, {
    details: { tried: [teach] },
    next: [HOW_TO_OPEN],
  });
}

export function selectWorkspace(records: Records, selector: string): Workspace {
  const all = selectWorkspaces(records, undefined);
  // A shell completes a folder's name with a slash.
  const wanted = selector.replace(/\/$/, "");
  const matches = all.filter(({ folder, topic }) => [folder, topic].some((name) => sameName(name, wanted)));
  const match = matches.find(({ folder }) => folder === wanted) ?? (matches.length === 1 ? matches[0] : undefined);
  if (match) return match;

  const folders = (matches.length > 0 ? matches : all).map(({ folder }) => folder);
  if (matches.length > 0)
    throw new Refusal("AMBIGUOUS", `${selector} names ${folders.join(" and ")}. Give the folder's name`, {
      details: { folders },
      next: [LIST_COURSES],
    });
  const topics = all.map(({ topic }) => topic);
  const held = `${teachFolder(records)}, which holds ${folders.join(", ") || "none"}`;
  throw new Refusal("NO_WORKSPACE", `No course is named ${selector} in ${held}${didYouMean(wanted, topics)}`, {
    details: { folders },
    next: [LIST_COURSES, HOW_TO_OPEN],
  });
}

export function sameName(one: string, other: string): boolean {
  return one.toLowerCase() === other.toLowerCase();
}

export function sentenceCase(slug: string): string {
  return slug.replaceAll("-", " ").replace(/^./u, (first) => first.toUpperCase());
}
