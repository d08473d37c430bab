import path from "node:path";
import { entryAt } from "../host/files.ts";
import { BASE_CSS, COURSE_CSS } from "./assets.ts";
import { save } from "./save.ts";
import type { Workspace } from "./workspaces.ts";

export interface Stylesheets {
  base: string;
  course: string;
  written: string[];
}

/** `base.css` is Hedgerow's. `course.css` is the user's, so one that exists is replaced only when forced. */
export function writeStylesheets({ dir }: Workspace, force = false): Stylesheets {
  const [base, course] = [path.join(dir, "assets", "base.css"), path.join(dir, "assets", "course.css")];
  const files = { [base]: BASE_CSS, ...((force || !entryAt(course)) && { [course]: COURSE_CSS }) };
  for (const [file, css] of Object.entries(files)) save(file, css);
  return { base, course, written: Object.keys(files) };
}
