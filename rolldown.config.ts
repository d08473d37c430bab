import { createHash } from "node:crypto";
import path from "node:path";
import { defineConfig, type Plugin } from "rolldown";
import { declarations } from "./scripts/declarations.ts";
import { licenceNotices } from "./scripts/licence-notices.ts";
import { capabilities } from "./src/api/index.ts";
import { COMMAND_NAMES } from "./src/commands/catalog.ts";

/** Shapes the program for `src/cli/launcher.ts`: one function, in ASCII, ending in the hash that names its cache. */
const forLauncher: Plugin = {
  name: "for-launcher",
  generateBundle(_options, bundle) {
    for (const chunk of Object.values(bundle)) {
      if (chunk.type !== "chunk") continue;
      const code = chunk.code.replace(
        /[^\0-\x7f]/g,
        (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
      );
      const hash = createHash("sha256").update(code).digest("hex").slice(0, 16);
      chunk.code = `(function (exports, require, module, __filename, __dirname) {${code}\n});\n// build ${hash}\n`;
    }
  },
};

/** The MCP SDK is as large as the whole program, so the program loads the library's server when it needs one. */
const serverApart: Plugin = {
  name: "server-apart",
  resolveId: (source) => (source.endsWith("/mcp/server.ts") ? { id: "./mcp.mjs", external: true } : null),
};

/** The UMD builds that some libraries name as `main` cannot be bundled. */
const resolve = { mainFields: ["module", "main"] };

const ENTRY_POINTS = ["index", "state", "contract", "manifest"];
const LIBRARY_INPUTS = {
  ...Object.fromEntries(ENTRY_POINTS.map((name) => [name, `src/api/${name}.ts`])),
  mcp: "src/mcp/server.ts",
};

function isCore(file: string): boolean {
  const source = path.relative("src", file).replaceAll(path.sep, "/");
  return !/^(\.\.|mcp)\//.test(source) && !Object.values(LIBRARY_INPUTS).includes(`src/${source}`);
}

export default defineConfig([
  // CommonJS starts several milliseconds sooner than an ES module.
  {
    input: "src/cli/main.ts",
    platform: "node",
    resolve,
    transform: { target: "node20.19" },
    plugins: [serverApart, forLauncher, licenceNotices("THIRD-PARTY-NOTICES.txt")],
    output: {
      dir: "dist",
      entryFileNames: "program.cjs",
      format: "cjs",
      codeSplitting: false,
      dynamicImportInCjs: false,
      comments: { jsdoc: false },
    },
  },
  {
    input: "src/cli/launcher.ts",
    platform: "node",
    transform: { define: { COMMAND_NAMES: JSON.stringify(COMMAND_NAMES.toSorted((a, b) => b.length - a.length)) } },
    output: { file: "dist/hedgerow.cjs", format: "cjs" },
  },
  // `require` loads these ES modules too, so both kinds of caller share one copy.
  {
    input: LIBRARY_INPUTS,
    platform: "node",
    resolve,
    transform: { target: "node20.19", define: { CONTRACT_JSON: JSON.stringify(JSON.stringify(await capabilities())) } },
    checks: { ineffectiveDynamicImport: false },
    preserveEntrySignatures: "allow-extension",
    plugins: [declarations(ENTRY_POINTS), licenceNotices("THIRD-PARTY-NOTICES-library.txt")],
    output: {
      dir: "dist",
      // A sandbox sees only `dist`, without the package.json that would say what a `.js` file is.
      entryFileNames: "[name].mjs",
      chunkFileNames: "[name].mjs",
      // The core is one file, so that an upgrade cannot mix two versions in a running process. It is evaluated on demand.
      codeSplitting: { groups: [{ name: "core", test: isCore }] },
      strictExecutionOrder: true,
      comments: { jsdoc: false },
    },
  },
]);
