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
