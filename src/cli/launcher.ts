#!/usr/bin/env node
import { openProgram } from "../host/program.ts";
import { cachingCompiler } from "./code-cache.ts";

/** Filled in by the build: the catalog's names, longest first. */
declare const COMMAND_NAMES: string[];

/** Each command has a cache of its own. A wrong guess only costs time. */
function guessCommand(): string {
  const typed = ` ${process.argv.slice(2, 8).join(" ")} `;
  if (/ (-h|--help|help|__complete) /.test(typed)) return "help";
  return COMMAND_NAMES.find((known) => typed.includes(` ${known} `))?.replaceAll(" ", "-") ?? "other";
}

openProgram(__dirname, (build) => cachingCompiler(build, guessCommand()))("./main");
