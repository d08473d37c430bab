import type * as v from "valibot";
import type { Code } from "./codes.ts";
import type { Context } from "./context.ts";
import type { View } from "./view.ts";

/** A command's one declaration. Flags, help, completion, `capabilities` and the reference all derive from it. */
export interface Command<Entries extends v.ObjectEntries = v.ObjectEntries, Result extends object = object> {
  /** Filled in by the catalog. */
  name?: string;
  summary: string;
  /** What the summary leaves out, for `--help` and the reference. */
  description?: string;
  effect: "read" | "write" | "destructive";
  input: Entries;
  /** The input field that bare arguments fill. */
  positional?: string;
  /** The input field that the arguments after `--` fill. */
  trailing?: string;
  /** The input field that standard input fills, unless it is given. */
  stdin?: string;
  /** It takes over the process's standard streams, so it is no MCP tool. */
  needsTerminal?: boolean;
  /** It leaves something running, so the process stays until that ends. */
  outlastsResult?: boolean;
  /** Standard output belongs to the program that it ran, so its own view goes to standard error. */
  viewIsAside?: boolean;
  /** Input that `--json` implies. */
  whenJson?: Record<string, unknown>;
  /** For a command that speaks another program's protocol: every refusal exits with this, and no progress is shown. */
  refusalStatus?: number;
  result: v.GenericSchema<Result>;
  /** Raised when the result's meaning changes. Default: 1. */
  resultVersion?: number;
  /** The codes that it raises beyond the common ones. */
  codes: readonly Code[];
  run(ctx: Context, input: InputOf<Entries>): Promise<NoInfer<Result>>;
  view(result: NoInfer<Result>): View;
  /** For a command that exits as the program that it ran did. */
  exitStatus?(result: NoInfer<Result>): number;
  /** For a command whose checks can find faults (exit 5): shows the result that the refusal carries as its details. */
  viewFaults?(result: NoInfer<Result>): View;
  /** For a command that follows something: the input that gets the next result. */
  resume?(input: InputOf<Entries>, result: NoInfer<Result>): InputOf<Entries> | undefined;
}

export interface ListedCommand {
  name: string;
  aliases: readonly string[];
  command: Command;
}

export type InputOf<Entries extends v.ObjectEntries> = v.InferOutput<v.ObjectSchema<Entries, undefined>>;

export function defineCommand<Entries extends v.ObjectEntries, Result extends object>(
  command: Command<Entries, Result>,
): Command<Entries, Result> {
  return command;
}
