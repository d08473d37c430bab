import fs from "node:fs";
import path from "node:path";

/** Every file below a folder, with its bytes. */
export function contentsOf(folder, skipped = /^$/) {
  const names = fs.readdirSync(folder, { recursive: true }).sort();
  return Object.fromEntries(
    names
      .filter((name) => !skipped.test(name) && fs.lstatSync(path.join(folder, name)).isFile())
      .map((name) => [name, fs.readFileSync(path.join(folder, name), "latin1")]),
  );
}

export function frontmatter(fields = {}) {
  const lines = Object.entries({ title: "A title", description: "About it", ...fields });
  return `---\n${lines.map(([key, value]) => (value === null ? "" : `${key}: ${value}\n`)).join("")}---\n`;
}

/** The same text as other editors and people save it. */
export const SAVED_FORMS = [
  (text) => text,
  (text) => `\uFEFF${text.replace(/^( *)- /gm, "$1* ").replaceAll("\n", "  \r\n")}`,
  (text) => text.replace(/\*\*[^*\n]+:\*\*|^#+ .*|- \w+:/gm, (label) => label.toUpperCase()).trimEnd(),
];

/** The findings of a command, whether it passes or not. */
export async function findingsOf(folder, ...argv) {
  const outcome = await folder
    .run(...argv)
    .catch((error) => (error.code === "CHECKS_FAILED" ? error : Promise.reject(error)));
  const { findings } = outcome.details ?? outcome;
  if (outcome.ok !== (findings.length === 0)) throw new Error("Only findings fail a check, and they always do");
  return findings;
}
