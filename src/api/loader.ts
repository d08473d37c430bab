import { type Exports, openProgram } from "../host/program.ts";

/** The library's built entry points take their exports from here, so they share one copy of the program. */
export const load: (chunk: string) => Exports = openProgram(import.meta.dirname);
