import fs from "node:fs";

// The build puts each file's text in place of its call (scripts/assets.ts), so every call must keep this form.

export const BASE_CSS = [
  "/* Written by `hedgerow teach`, which replaces it. Put your own styles in course.css. */\n",
  fs.readFileSync(new URL("../contract/tokens.css", import.meta.url), "utf8"),
  fs.readFileSync(new URL("./browser/prose.css", import.meta.url), "utf8"),
  fs.readFileSync(new URL("./browser/quiz.css", import.meta.url), "utf8"),
  fs.readFileSync(new URL("./browser/chrome.css", import.meta.url), "utf8"),
  fs.readFileSync(new URL("./browser/contents.css", import.meta.url), "utf8"),
].join("\n");

export const COURSE_CSS = fs.readFileSync(new URL("./browser/course.css", import.meta.url), "utf8");
export const STEPPER_CSS = fs.readFileSync(new URL("./browser/stepper.css", import.meta.url), "utf8");
export const BEFORE_PAINT_JS = fs.readFileSync(new URL("./browser/before-paint.js", import.meta.url), "utf8");
export const BEHAVIOUR_JS = fs.readFileSync(new URL("./browser/behaviour.js", import.meta.url), "utf8");
export const FAVICON_SVG = fs.readFileSync(new URL("./browser/favicon.svg", import.meta.url), "utf8");
