import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { PROJECT } from "../support/project.ts";
import { test } from "../support/world.ts";

/** Top to bottom, as in docs/architecture.md. Folders that share a layer may import each other. */
const LAYERS = [
  ["cli", "mcp", "dashboard", "api"],
  ["commands"],
  ["runner", "team", "hooks", "transfer", "teach"],
  ["tasks"],
  ["landing"],
  ["sessions", "records", "skills"],
  ["workspace", "clients", "sandbox"],
  ["changes"],
  ["claims"],
  ["ownership"],
  ["git", "store"],
  ["markdown", "secrets"],
  ["host"],
  ["contract"],
];
const FOLDERS = LAYERS.flat();
const depthOf = (folder) => LAYERS.findIndex((layer) => layer.includes(folder));

test("every source folder has a layer", () => {
  expect(FOLDERS).toEqual(expect.arrayContaining(fs.readdirSync(path.join(PROJECT, "src"))));
});

test("the linter refuses exactly the imports that point up", ({ repo }) => {
  const cases = FOLDERS.flatMap((from) =>
    FOLDERS.flatMap((to) =>
      Object.entries({
        static: `import { a } from "../${to}/a.ts";\nexport const b = a;\n`,
        type: `import type { A } from "../${to}/a.ts";\nexport type B = A;\n`,
        "nested/dynamic": `export const b = import("../../${to}/deep/a.ts");\n`,
      }).map(([form, code]) => ({ file: `src/${from}/${form}-${to}.ts`, code, up: depthOf(to) < depthOf(from) })),
    ),
  );
  repo.write(Object.fromEntries(cases.map(({ file, code }) => [file, code])));
  repo.write({ "biome.json": fs.readFileSync(path.join(PROJECT, "biome.json")) });

  const biome = path.join(PROJECT, "node_modules/.bin/biome");
  const args = ["lint", "--reporter=github", "--max-diagnostics=none"];
  const { stdout, status } = spawnSync(biome, args, { cwd: repo.dir, env: repo.env, encoding: "utf8" });
  const refused = [...stdout.matchAll(/^::error title=lint\/style\/noRestrictedImports,file=.*?(src\/[^,]+)/gm)];
  expect(refused.map(([, file]) => file).sort()).toEqual(cases.flatMap(({ file, up }) => (up ? file : [])).sort());
  expect(status).toBe(1);
});
