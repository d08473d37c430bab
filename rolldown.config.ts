import { createHash } from "node:crypto";
import { defineConfig, type Plugin } from "rolldown";
import { licenceNotices } from "./scripts/licence-notices.ts";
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

// CommonJS starts several milliseconds sooner than an ES module.
export default defineConfig([
  {
    input: "src/cli/main.ts",
    platform: "node",
    // The UMD builds that some libraries name as `main` cannot be bundled.
    resolve: { mainFields: ["module", "main"] },
    transform: { target: "node20.19" },
    plugins: [forLauncher, licenceNotices],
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
]);
