import { setImmediate as nextTurn } from "node:timers/promises";
import * as v from "valibot";
import { type CATALOG, type CommandName, loadCommand } from "../commands/catalog.ts";
import { execute } from "../commands/execute.ts";
import type { Command, InputOf } from "../contract/command.ts";
import { failure, type Success, success } from "../contract/envelope.ts";
import { Name } from "../contract/fields.ts";
import { parseInput } from "../contract/input.ts";
import { asRefusal } from "../contract/refusal.ts";
import { contextFor } from "./context.ts";
import { HedgerowError } from "./error.ts";
import type { CallOptions } from "./options.ts";
import { withOwnSignal } from "./own-signal.ts";

// The generated types are checked against these, which come from each command's own declaration.
type Declared<Name extends CommandName> = Awaited<ReturnType<(typeof CATALOG)[Name]["load"]>>["command"];
type Input<Name extends CommandName> = InputOf<Declared<Name>["input"]>;
type Result<Name extends CommandName> = Success & v.InferOutput<Declared<Name>["result"]>;

/** Checked, since a misspelt `cwd` would run the command on whichever repository this process is in. */
const OPTIONS = {
  cwd: v.optional(Name),
  env: v.optional(v.custom<CallOptions["env"]>((env) => typeof env === "object" && env !== null, "must be an object")),
  signal: v.optional(v.instance(AbortSignal)),
  onProgress: v.optional(v.function()),
};

export async function callCommand<Name extends CommandName>(
  name: Name,
  input: Input<Name> | undefined,
  options?: CallOptions,
): Promise<Result<Name>> {
  return success(name, await call(name, await loadCommand(name), input, options)) as Result<Name>;
}

export async function call(
  name: string,
  command: Command,
  input: unknown = {},
  options: unknown = {},
): Promise<object> {
  try {
    const ctx = contextFor(parseInput({ input: OPTIONS }, options));
    const asked = { ...command.whenJson, ...parseInput(command, input) };
    return asJson(await withOwnSignal(ctx.signal, (signal) => execute({ ...ctx, signal }, command, asked)));
  } catch (error) {
    throw libraryError(name, error);
  } finally {
    // The SQLite addon frees a closed connection's files and memory only on a later turn of the event loop.
    // A read may need no turn, so a caller's loop of them would run out of both.
    await nextTurn();
  }
}

export function libraryError(name: string, error: unknown): HedgerowError {
  return new HedgerowError(asJson(failure(name, asRefusal(error))));
}

/** Exactly what `--json` would give, and a copy, so that a caller cannot change the core's own tables through it. */
export function asJson<T>(value: T): T {
  return JSON.parse(JSON.stringify(value));
}
