import fs from "node:fs";
import path from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import * as v from "valibot";
import type { Context } from "../contract/context.ts";
import { Strings } from "../contract/fields.ts";
import { entryAt, ifPresent, remove } from "../host/files.ts";
import type { Records } from "../records/folder.ts";
import { CONTENTS, type Course, chromeIn } from "./chrome.ts";
import { contentsPage, coursesPage, type Listed } from "./contents.ts";
import { type Lesson, type Outcome, readLesson, writeLesson } from "./lesson.ts";
import { type Link, type Page, pageAt } from "./links.ts";
import { readMission } from "./mission.ts";
import { isStamped, stampedPage } from "./page.ts";
import { orphanedPages, readReference } from "./reference.ts";
import type { Fault } from "./regions.ts";
import { clearDrafts, save } from "./save.ts";
import { writeStylesheets } from "./stylesheet.ts";
import { fromRoot, lessonFiles, sentenceCase, teachFolder, type Workspace, workspacesIn } from "./workspaces.ts";

export const Built = v.object({
  workspaces: Strings,
  lessons: v.number(),
  reference: v.number(),
  changed: v.number(),
  removed: Strings,
  skipped: v.array(v.object({ file: v.string(), reason: v.string(), missing: v.optional(v.string()) })),
  unresolved: v.array(v.object({ file: v.string(), lesson: v.string() })),
});
type Built = v.InferOutput<typeof Built>;

interface Run {
  ctx: Context;
  records: Records;
  built: Built;
}

/** Writes the pages of the `chosen` workspaces, and the list of all. Needs the lessons' lock. */
export async function buildSite(ctx: Context, records: Records, chosen: readonly Workspace[]): Promise<Built> {
  const workspaces = chosen.map(({ folder }) => folder);
  const built: Built = { workspaces, lessons: 0, reference: 0, changed: 0, removed: [], skipped: [], unresolved: [] };
  const run = { ctx, records, built };
  const listed = workspacesIn(records).map((workspace): Listed => {
    const hasPages = workspaces.includes(workspace.folder) || fs.existsSync(path.join(workspace.dir, CONTENTS.name));
    return { workspace, mission: readMission(workspace), href: hasPages ? homeOf(workspace) : undefined };
  });
  const courses = listed.flatMap(({ href, mission }) => (href ? { href, title: mission.label } : []));
  for (const one of listed) if (workspaces.includes(one.workspace.folder)) await buildCourse(run, one, courses);
  writeGenerated(run, path.join(teachFolder(records), CONTENTS.name), coursesPage(listed));
  return built;
}

function homeOf({ folder }: Workspace): string {
  return `${encodeURIComponent(folder)}/${CONTENTS.href}`;
}

async function buildCourse(run: Run, listed: Listed, courses: Link[]): Promise<void> {
  const { workspace, mission } = listed;
  const lessons = await readLessons(run, workspace);
  const reference = readReference(workspace);
  const cssFile = writeStylesheets(workspace).course;
  const css = new TextDecoder().decode(ifPresent(() => fs.readFileSync(cssFile)));
  const course: Course = { label: mission.label, css, lessons, reference, home: homeOf(workspace), courses };
  const fileOf = ({ folder, name }: Page): string => path.join(workspace.dir, folder, name);

  clearDrafts(path.join(workspace.dir, "lessons"));
  const lessonChrome = chromeIn("lessons", course);
  for (const lesson of lessons) {
    await pause(run);
    const { content } = lesson;
    if ("reason" in content) skip(run, fileOf(lesson), content);
    else if (tally(run, fileOf(lesson), writeLesson(fileOf(lesson), content, lessonChrome(lesson)))) {
      const file = fromRoot(run.records, fileOf(lesson));
      run.built.lessons++;
      for (const number of content.unresolved) run.built.unresolved.push({ file, lesson: number });
    }
  }

  // First, since on some filesystems an old page and a new one whose names differ only in case are one file.
  for (const file of orphanedPages(workspace)) {
    remove(file);
    run.built.removed.push(fromRoot(run.records, file));
  }
  const referenceChrome = chromeIn("reference", course);
  for (const page of reference) {
    await pause(run);
    const text = stampedPage(`${page.title} · ${course.label}`, referenceChrome(page), page.content);
    if (writeGenerated(run, fileOf(page), text)) run.built.reference++;
  }
  writeGenerated(run, fileOf(CONTENTS), contentsPage(listed, course));
}

async function readLessons(run: Run, workspace: Workspace): Promise<(Page & Pick<Lesson, "content">)[]> {
  const files = lessonFiles(workspace);
  // Reversed, so that of two lessons with one number the first is the target.
  const targets = new Map(files.toReversed().map(({ digits, name }) => [digits, encodeURIComponent(name)]));
  const lessons = [];
  for (const { name, digits, slug } of files) {
    await pause(run);
    const { title, content } = readLesson(path.join(workspace.dir, "lessons", name), { own: digits, targets });
    lessons.push({ ...pageAt("lessons", name, title ?? sentenceCase(slug), digits), content });
  }
  return lessons;
}

/** Lets Ctrl-C and a server's other calls in between two files. */
function pause({ ctx }: Run): Promise<void> {
  return nextTurn(undefined, { signal: ctx.signal });
}

function writeGenerated(run: Run, file: string, text: string): boolean {
  if (!entryAt(file) || isStamped(file)) return tally(run, file, save(file, text));
  skip(run, file, { reason: "nav did not write it. Move it away to get the generated page" });
  return false;
}

/** True when the file is now current. */
function tally(run: Run, file: string, outcome: Outcome): boolean {
  if (outcome === "saved") run.built.changed++;
  if (outcome === "dropped") skip(run, file, { reason: "it was saved while nav ran. Run nav again" });
  return outcome !== "dropped";
}

function skip({ records, built }: Run, file: string, fault: Fault): void {
  built.skipped.push({ file: fromRoot(records, file), ...fault });
}
