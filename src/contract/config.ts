import * as v from "valibot";
import { Name, optional, Text } from "./fields.ts";
import { explainIssue } from "./input.ts";
import { enforceLimit, LIMITS } from "./limits.ts";
import { Refusal, RUN_DOCTOR } from "./refusal.ts";
import { didYouMean } from "./wording.ts";

export const CONFIG_FILE = "hedgerow.json";

export const DEFAULT_DISPOSABLE: readonly string[] = [
  "node_modules",
  ".pnpm-store",
  ".next",
  ".nuxt",
  ".svelte-kit",
  ".turbo",
  ".parcel-cache",
  ".venv",
  "__pycache__",
  ".pytest_cache",
  ".mypy_cache",
  ".ruff_cache",
  ".tox",
  ".gradle",
];

const Positive = v.pipe(v.number(), v.gtValue(0, "must be more than 0"));

export const HealthSettings = v.strictObject({
  minutes: optional(Positive, "The longest that one conversation may last"),
  compactions: optional(
    v.pipe(v.number(), v.integer("must be a whole number"), v.minValue(0)),
    "How often its history may be compacted",
  ),
  tokens: optional(Positive, "The most tokens that it may use, input and output together"),
  cost_usd: optional(Positive, "The most that it may cost"),
  rotation: optional(
    v.picklist(["approve", "automatic"]),
    "Whether a successor needs the owner's approval, which is the default",
  ),
});
export type HealthSettings = v.InferOutput<typeof HealthSettings>;

const SharedRule = v.union(
  [v.strictObject({ merge: v.literal("union") }), v.strictObject({ regenerate: Name })],
  'must be {"merge": "union"} or {"regenerate": "<command>"}',
);

export const RuntimePolicy = v.picklist(["strict", "compatibility"]);

export const SandboxSettings = v.strictObject({
  runtime_policy: optional(
    RuntimePolicy,
    "Only the declared tools, which is the default, or the host's system and tool folders",
  ),
  network: optional(v.picklist(["inherited", "none"]), "The host's network, which is the default, or none"),
  writes: optional(
    v.picklist(["worktree", "claims"]),
    "What is writable: the whole worktree, which is the default, or only claimed paths",
  ),
  tools: optional(v.array(Name), "Further programs to have inside"),
  env: optional(v.array(Name), "Variables to pass in"),
  memory: optional(Name, "A memory limit, such as 4G"),
  pids: optional(
    v.pipe(v.number(), v.integer("must be a whole number"), v.minValue(8)),
    "A limit on processes and threads",
  ),
});

export const Config = v.strictObject({
  $schema: optional(v.string(), "Where editors find this schema"),
  target: optional(Name, "The branch that work lands on"),
  worktree_root: optional(Name, "Where worktrees go: absolute, or relative to the repository"),
  disposable: optional(v.array(Name), "Ignored folders that the trash need not keep: names, or patterns from the root"),
  setup: optional(Name, "The shell command that makes a worktree usable"),
  verify: optional(Name, "The shell command that checks a tree before it lands"),
  shared: optional(v.record(Name, SharedRule), "Files that nobody owns, and how each is merged"),
  spares: optional(
    v.pipe(v.number(), v.integer("must be a whole number"), v.minValue(0), v.maxValue(LIMITS.spares)),
    "How many ready worktrees to keep",
  ),
  timeout: optional(
    v.pipe(v.number(), v.minValue(1, "must be 1 or more")),
    "How many seconds `setup`, `verify` or a `regenerate` may take",
  ),
  agents: optional(
    v.record(Name, v.strictObject({ command: v.pipe(v.array(Text), v.nonEmpty("must not be empty")) })),
    "Further agents for `start` and `run`, each with its command line",
  ),
  sandbox: optional(SandboxSettings, "Defaults for the sandbox's options"),
  lease: optional(Positive, "How many seconds a task's lease lasts without a sign of its worker"),
  health: optional(HealthSettings, "Limits on an agent's conversation, past which it is replaced"),
});
export type Config = v.InferOutput<typeof Config>;

export function parseConfig(bytes: Uint8Array, source: string): Config {
  enforceLimit("config_bytes", bytes.length);
  const invalid = (problem: string, key?: string): Refusal =>
    new Refusal("INVALID_CONFIG", `${source}: ${problem}`, {
      details: { file: source, key },
      next: [{ ...RUN_DOCTOR, why: "Correct the file, then check it" }],
    });

  let json: unknown;
  try {
    json = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch (error) {
    throw invalid(`not valid JSON (${(error as Error).message})`);
  }
  if (typeof json !== "object" || json === null || Array.isArray(json)) throw invalid("must hold one JSON object");

  const parsed = v.safeParse(Config, json, { abortEarly: true });
  if (parsed.success) return parsed.output;
  const [issue] = parsed.issues;
  const key = v.getDotPath(issue) ?? "";
  if (issue.expected === "never")
    throw invalid(`unknown key "${key}"${didYouMean(key, Object.keys(Config.entries))}`, key);
  throw invalid(`"${key}" ${explainIssue(issue)}`, key);
}
