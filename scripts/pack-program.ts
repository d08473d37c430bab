import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import type { OutputChunk, Plugin } from "rolldown";
import { FIRST_LINE_BYTES, PROGRAM_FILE, type ProgramIndex } from "../src/host/program.ts";

/** Joins the chunks into the one file that `src/host/program.ts` reads, and gives each of `libraryEntries` an ES module. */
export const packProgram = (libraryEntries: readonly string[]): Plugin => ({
  name: "pack-program",
  generateBundle({ dir = "." }, bundle) {
    // A running process can go on reading a deleted program, but not an overwritten one.
    fs.rmSync(path.join(dir, PROGRAM_FILE), { force: true });
    const chunks = Object.values(bundle).filter((output) => output.type === "chunk");
    this.emitFile({ type: "asset", fileName: PROGRAM_FILE, source: pack(chunks) });
    for (const { fileName, isEntry, exports } of chunks) {
      delete bundle[fileName];
      if (!isEntry || !libraryEntries.includes(fileName)) continue;
      const source = `import { load } from "./loader.mjs";\n\nexport const { ${exports.join(", ")} } = load("./${fileName}");\n`;
      this.emitFile({ type: "asset", fileName: `${fileName}.mjs`, source });
    }
  },
});

function pack(chunks: readonly OutputChunk[]): string {
  const functions = chunks.map(({ fileName, code }) => ({ name: `./${fileName}`, code: asFunction(code) }));
  const build = createHash("sha256").update(JSON.stringify(functions)).digest("hex").slice(0, 16);
  const index: ProgramIndex = { build, chunks: {} };
  let [body, lines] = ["", 2];
  for (const { name, code } of functions) {
    const source = `${code} // ${name} ${build}\n`;
    index.chunks[name] = [body.length, source.length, lines];
    body += source;
    lines += source.split("\n").length - 1;
  }
  const second = `// ${JSON.stringify(index)}\n`;
  return `//${String(second.length).padStart(FIRST_LINE_BYTES - 3)}\n${second}${body}`;
}

/** In ASCII, so that a character is a byte. An import's chunk is not run until one of its names is used. */
function asFunction(code: string): string {
  const body = withPlainExports(code)
    .replace(/^(const [\w$]+ = )require(?=\("\.\/)/gm, "$1__deferred")
    .replace(/[^\0-\x7f]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  return `(function (exports, require, __deferred, __filename, __dirname) {"use strict";\n${body}\n});`;
}

const EXPORT_GETTER =
  /^Object\.defineProperty\(exports, "([\w$]+)", \{\s+enumerable: true,\s+get: [^;]+ ([\w$]+);\s+\}\s+\}\);/gm;

/** Rolldown gives every export a getter, which a constant does not need. They cost a command a millisecond. */
function withPlainExports(code: string): string {
  const constants = new Set(code.match(/(?<=^(?:const|(?:async )?function\*?) )[\w$]+/gm));
  return code.replace(EXPORT_GETTER, (getter, name: string, local: string) =>
    constants.has(local) ? `exports.${name} = ${local};` : getter,
  );
}
