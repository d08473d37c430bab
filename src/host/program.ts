import fs from "node:fs";
import path from "node:path";
import vm from "node:vm";

// The program is one file of many chunks (see scripts/pack-program.ts), each read and compiled when it is first used.
// The file stays open, so a process that outlives an upgrade goes on reading the version that it began with.

export const PROGRAM_FILE = "program.cjs";

/** The file's first line is the length of its second, which is this in JSON. Positions count from the third. */
export interface ProgramIndex {
  build: string;
  chunks: Record<string, [start: number, length: number, linesBefore: number]>;
}
export const FIRST_LINE_BYTES = 12;

export type Exports = Record<string | symbol, unknown>;
export type Compile = (chunk: string, source: string, options: vm.ScriptOptions) => vm.Script;

const compileAfresh: Compile = (_chunk, source, options) => new vm.Script(source, options);

/** Returns the function that gives a chunk's exports. */
export function openProgram(
  folder: string,
  compilerFor: (build: string) => Compile = () => compileAfresh,
): (chunk: string) => Exports {
  const filename = path.join(folder, PROGRAM_FILE);
  const descriptor = fs.openSync(filename, "r");
  const read = (start: number, length: number): string => {
    const bytes = Buffer.allocUnsafe(length);
    return bytes.toString("latin1", 0, fs.readSync(descriptor, bytes, 0, length, start));
  };
  const indexBytes = Number(read(0, FIRST_LINE_BYTES).slice(2));
  const { build, chunks }: ProgramIndex = JSON.parse(read(FIRST_LINE_BYTES, indexBytes).slice(2));
  const compile = compilerFor(build);

  const evaluate = (chunk: string, exports: Exports): void => {
    const [start = 0, length = 0, lineOffset] = chunks[chunk] ?? [];
    const source = read(FIRST_LINE_BYTES + indexBytes + start, length);
    if (!source.endsWith(`// ${chunk} ${build}\n`))
      throw new Error(`${filename} is damaged, or was overwritten while Hedgerow ran. Start it again`);
    compile(chunk, source, { filename, lineOffset }).runInThisContext()(exports, load, deferred, filename, folder);
  };

  // Until it has run, a chunk's exports inherit from a trap that runs it. Afterwards they are a plain object.
  const known = new Map<string, Exports>();
  const deferred = (chunk: string): Exports => {
    const exports = known.get(chunk) ?? Object.create(new Proxy({}, { get: (_trap, name) => load(chunk)[name] }));
    known.set(chunk, exports);
    return exports;
  };
  const load = (chunk: string): Exports => {
    if (!chunk.startsWith("./"))
      return (
        (process.getBuiltinModule(chunk) as Exports) ??
        process.getBuiltinModule("node:module").createRequire(filename)(chunk)
      );
    const exports = deferred(chunk);
    const trap = Object.getPrototypeOf(exports);
    if (trap === null) return exports;
    try {
      evaluate(chunk, Object.setPrototypeOf(exports, null));
    } catch (error) {
      Object.setPrototypeOf(exports, trap);
      throw error;
    }
    return exports;
  };
  return load;
}
