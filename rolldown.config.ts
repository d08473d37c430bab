import { defineConfig, type Plugin } from "rolldown";
import { inlineAssets } from "./scripts/assets.ts";
import { dashboardPage } from "./scripts/dashboard-build.ts";
import { declarations } from "./scripts/declarations.ts";
import { licenceNotices, packageFolderOf } from "./scripts/licence-notices.ts";
import { packProgram } from "./scripts/pack-program.ts";
import { capabilities } from "./src/api/index.ts";
import { COMMAND_NAMES } from "./src/commands/catalog.ts";

/** Otherwise each chunk that imports `fs` would copy every property of it. */
const builtinsAsTheyAre: Plugin = {
  name: "builtins-as-they-are",
  transform: {
    filter: { id: /\.ts$/ },
    handler: (code) =>
      code.replace(/^import (\w+) from ("node:.+");$/gm, "const $1 = /* @__PURE__ */ process.getBuiltinModule($2);"),
  },
};

/** On Node 20, `pg` makes a `Response` to see whether it runs on Cloudflare, which loads all of `fetch` in 25 ms. */
const pgOnNode: Plugin = {
  name: "pg-on-node",
  transform: {
    filter: { id: /pg[\\/]lib[\\/]stream\.js$/ },
    handler: (code) => code.replace("if (isCloudflareRuntime())", "if (false)"),
  },
};

function libraryChunk(file: string): string | undefined {
  return packageFolderOf(file)
    ?.replace(/.*node_modules/, "npm")
    .replace(/\W+/g, "-");
}

const LIBRARY_ENTRIES = ["index", "state", "manifest"];

export default defineConfig([
  {
    input: {
      main: "src/cli/main.ts",
      ...Object.fromEntries(LIBRARY_ENTRIES.map((name) => [name, `src/api/${name}.ts`])),
    },
    platform: "node",
    // The UMD builds that some libraries name as `main` cannot be bundled.
    resolve: { mainFields: ["module", "main"] },
    transform: { target: "node20.19" },
    checks: { ineffectiveDynamicImport: false },
    preserveEntrySignatures: "allow-extension",
    plugins: [
      inlineAssets,
      pgOnNode,
      builtinsAsTheyAre,
      declarations([...LIBRARY_ENTRIES, "contract"]),
      licenceNotices("THIRD-PARTY-NOTICES.txt"),
      packProgram(LIBRARY_ENTRIES),
    ],
    output: {
      dir: "dist",
      format: "cjs",
      exports: "named",
      esModule: false,
      strict: false,
      entryFileNames: "[name]",
      chunkFileNames: "[name]",
      // Modules that the same commands use share a chunk, and each library has its own.
      codeSplitting: {
        includeDependenciesRecursively: false,
        groups: [{ debugName: "libraries", name: libraryChunk }],
      },
      dynamicImportInCjs: false,
      generatedCode: { symbols: false },
      comments: { jsdoc: false },
    },
  },
  // CommonJS starts several milliseconds sooner than an ES module.
  {
    input: "src/cli/launcher.ts",
    platform: "node",
    transform: { define: { COMMAND_NAMES: JSON.stringify(COMMAND_NAMES.toSorted((a, b) => b.length - a.length)) } },
    plugins: [builtinsAsTheyAre],
    output: { file: "dist/hedgerow.cjs", format: "cjs", comments: false },
  },
  // `require` loads these ES modules too, so both kinds of caller share one copy.
  {
    input: { loader: "src/api/loader.ts", contract: "src/api/contract.ts" },
    platform: "node",
    transform: { define: { CONTRACT_JSON: JSON.stringify(JSON.stringify(await capabilities())) } },
    plugins: [builtinsAsTheyAre],
    // A sandbox sees only `dist`, without the package.json that would say what a `.js` file is.
    output: { dir: "dist", entryFileNames: "[name].mjs" },
  },
  dashboardPage,
]);
