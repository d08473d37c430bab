import * as v from "valibot";
import { type Config, SandboxSettings } from "../contract/config.ts";
import type { Environment } from "../contract/context.ts";
import { Name, optional, text, wholeNumber } from "../contract/fields.ts";
import { Refusal } from "../contract/refusal.ts";
import type { ResourceLimits } from "./cgroup.ts";

const { runtime_policy, network, writes } = SandboxSettings.entries;

/** The options of every command that starts a sandbox. */
export const SANDBOX_OPTIONS = {
  runtime_policy,
  tools: optional(v.array(Name), "A further program to have inside, by name or path", {
    flag: "tool",
    value: "program",
  }),
  env: optional(v.array(Name), "A variable to pass in, as NAME or NAME=value", { value: "name" }),
  network,
  writes,
  memory: text("size", "A memory limit, such as 512M or 4G. Needs cgroup v2"),
  pids: wholeNumber(8, "A limit on processes and threads. Needs cgroup v2"),
};
export type SandboxOptions = v.InferOutput<v.ObjectSchema<typeof SANDBOX_OPTIONS, undefined>>;

export interface Policy {
  runtime: "strict" | "compatibility";
  tools: string[];
  /** The caller's variables that go inside. */
  env: Environment;
  network: "inherited" | "none";
  writes: "worktree" | "claims";
  limits: ResourceLimits;
}

const SAFE_VARIABLES = /^(TERM|COLORTERM|NO_COLOR|FORCE_COLOR|LANG|LANGUAGE|LC_[A-Z]+|TZ)$/;

/** Flags override the configuration, and add to its lists. */
export function policyOf(options: SandboxOptions, { sandbox = {} }: Config, caller: Environment): Policy {
  const passed = [...(sandbox.env ?? []), ...(options.env ?? [])].map((entry) => {
    const [, name, value] = entry.match(/^([A-Za-z_]\w*)(?:=(.*))?$/s) ?? [];
    if (name === undefined)
      throw new Refusal("INVALID_ARGUMENT", `--env ${entry.split("=")[0]} is not the name of a variable`);
    if (name.startsWith("HEDGEROW_DATABASE_"))
      throw new Refusal("INVALID_ARGUMENT", `${name} is never passed in. Inside, hedgerow asks its launcher`);
    return [name, value ?? caller[name]] as const;
  });
  const [memory, pids] = [options.memory ?? sandbox.memory, options.pids ?? sandbox.pids];
  return {
    runtime: options.runtime_policy ?? sandbox.runtime_policy ?? "strict",
    tools: [...(sandbox.tools ?? []), ...(options.tools ?? [])],
    env: Object.fromEntries([
      ...Object.entries(caller).filter(([name]) => SAFE_VARIABLES.test(name)),
      ...passed.filter(([, value]) => value !== undefined),
    ]),
    network: options.network ?? sandbox.network ?? "inherited",
    writes: options.writes ?? sandbox.writes ?? "worktree",
    limits: { ...(memory !== undefined && { memory: bytesOf(memory) }), ...(pids !== undefined && { pids }) },
  };
}

function bytesOf(size: string): number {
  const [, amount, unit = ""] = size.match(/^(\d+(?:\.\d+)?) ?([KMGT]?)i?B?$/i) ?? [];
  const bytes = Math.floor(Number(amount) * 1024 ** (unit ? "KMGT".indexOf(unit.toUpperCase()) + 1 : 0));
  if (Number.isSafeInteger(bytes) && bytes > 0) return bytes;
  throw new Refusal("INVALID_ARGUMENT", `The memory limit must be a size such as 512M or 4G (got "${size}")`);
}
