import fs from "node:fs";

// The build puts each file's text in place of its call (scripts/assets.ts), so every call must keep this form.

export const STYLES = [
  fs.readFileSync(new URL("../contract/tokens.css", import.meta.url), "utf8"),
  fs.readFileSync(new URL("./page/frame.css", import.meta.url), "utf8"),
  fs.readFileSync(new URL("./page/sessions.css", import.meta.url), "utf8"),
  fs.readFileSync(new URL("./page/pictures.css", import.meta.url), "utf8"),
].join("\n");

export const ICON = fs.readFileSync(new URL("../teach/browser/favicon.svg", import.meta.url), "utf8");

/** Where the build puts the page's script, from the launcher's folder. */
export const SCRIPT_FILE = "dashboard/page.js";
