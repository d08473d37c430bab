import fs from "node:fs";
import { pathToFileURL } from "node:url";
import { PROJECT } from "../support/project.ts";
import { frontmatter } from "../support/records.ts";

export const TEACH = ".hedgerow/teach";

export const region = (name) => `<!-- hedgerow:teach:${name} --><!-- /hedgerow:teach:${name} -->`;

export function lesson(content) {
  const head = `<head><meta charset="utf-8"><title>A lesson</title>${region("style")}</head>`;
  return `<!doctype html>\n<html>${head}\n<body>${region("header")}${content}${region("footnav")}${region("scripts")}</body></html>\n`;
}

/** Writes a workspace, and returns its folder. */
export function course(repo, files = {}, folder = "01-git") {
  const workspace = repo.at(TEACH, folder);
  workspace.write({ "MISSION.md": frontmatter({ title: "Git inside" }), ...files });
  return workspace;
}

export function exampleCourse(repo) {
  fs.cpSync(`${PROJECT}/examples/course`, repo.path(TEACH), { recursive: true });
  return repo.at(TEACH, "01-file-claims");
}

export function withEmptyRegions(page) {
  return page.replace(/(<!-- hedgerow:teach:(\w+) -->).*?(<!-- \/hedgerow:teach:\2 -->)/gs, "$1$3");
}

export function mainOf(page) {
  return /<main>(.*)<\/main>/s.exec(page)[1];
}

export function urlOf(folder, file) {
  return pathToFileURL(folder.path(file)).href;
}
