import * as v from "valibot";
import { Strings } from "../contract/fields.ts";
import { TaskSpec } from "./plan/spec.ts";

// All that is recorded of one attempt at a task. Its number is also the fencing epoch of its lease.

const Text = v.nullable(v.string());
const Amount = v.union([v.number(), v.picklist(["unknown", "unsupported"])]);

export const MODEL_POLICIES = ["STANDARD", "EXTENDED", "ROUTED"] as const;
export const RESULTS = [
  "FINISHED",
  "BLOCKED",
  "FAILED",
  "OWNER_DECISION_REQUIRED",
  "INPUT_CHANGED",
  "LEASE_CONFLICT",
] as const;
export const GATE_EVENTS = ["START", "AFTER_COMPACTION", "MATERIAL_TRANSITION", "BEFORE_CLOSEOUT"] as const;
export const CHECK_IDS = [
  "turn",
  "identity",
  "scope",
  "inputs",
  "verify",
  "health",
  "runtime",
  "effects",
  "lease",
  "delivery",
] as const;

/** A file that the work rests on. One from the `checkout` is not in Git, and is read in the main checkout. */
const Input = v.object({ path: v.string(), digest: v.string(), from: v.picklist(["base", "checkout"]) });
export type Input = v.InferOutput<typeof Input>;

const Conversation = v.object({ client: v.string(), id: v.string(), transcript: Text });
export type Conversation = v.InferOutput<typeof Conversation>;

export const StartManifest = v.object({
  started_at: v.string(),
  fencing_epoch: v.number(),
  context_sha256: v.string(),
  session_id: v.string(),
  branch: v.string(),
  head: v.string(),
  inputs: v.array(Input),
});
export type StartManifest = v.InferOutput<typeof StartManifest>;

const Usage = v.object({ actual_model: v.string(), input_tokens: Amount, output_tokens: Amount, cost_usd: Amount });
export type Usage = v.InferOutput<typeof Usage>;

/** How a launched worker's process ended. */
const Ending = v.object({
  exit_code: v.nullable(v.number()),
  signal: Text,
  stopped: v.nullable(v.picklist(["timeout", "interrupted", "rotation"])),
  /** Why what it left in scope could not be committed. */
  commit_problem: Text,
  usage: Usage,
});
export type Ending = v.InferOutput<typeof Ending>;

export const Report = v.object({
  reported_at: v.string(),
  fencing_epoch: v.number(),
  result: v.picklist(RESULTS),
  summary: v.string(),
  next_action: Text,
  review_notes: Text,
  rollback: v.string(),
  head: Text,
  commits: Strings,
  paths: Strings,
  checks: Strings,
  requested_model: Text,
  ...Usage.entries,
  /** Who supplied each of the facts above. */
  sources: v.record(v.string(), v.picklist(["tool", "client", "worker"])),
});
export type Report = v.InferOutput<typeof Report>;

export const Gate = v.object({
  event: v.picklist(GATE_EVENTS),
  at: v.string(),
  status: v.picklist(["HEALTHY", "WARNING", "ROTATE_REQUIRED", "UNKNOWN", "UNSUPPORTED"]),
  reasons: Strings,
  reading: v.object({ minutes: Amount, compactions: Amount, tokens: Amount, cost_usd: Amount }),
});
export type Gate = v.InferOutput<typeof Gate>;

export const Check = v.object({
  id: v.picklist(CHECK_IDS),
  status: v.picklist(["pass", "fail", "unknown", "unsupported"]),
  summary: v.string(),
  evidence: v.record(v.string(), v.unknown()),
});
export type Check = v.InferOutput<typeof Check>;

export const Failure = v.object({
  cause: v.picklist(["audit", "landing", "expired", "interrupted", "revoked", "rotation"]),
  findings: Strings,
  /** Equal for two attempts that failed in the same way. */
  fingerprint: v.string(),
  /** The folder that holds the attempt's evidence. */
  evidence: v.string(),
  checkpoint: v.nullable(v.object({ head: v.string(), tree: v.string(), uncommitted: Strings })),
  /** `run` retries by itself unless this is the owner. */
  recovery_owner: v.picklist(["worker", "coordinator", "owner"]),
  rollback: v.picklist(["not-run", "succeeded", "failed"]),
});
export type Failure = v.InferOutput<typeof Failure>;

export const Attempt = v.object({
  task: v.string(),
  attempt: v.number(),
  dispatched_at: v.string(),
  /** Frozen at dispatch, with the checks that then applied. */
  plan: TaskSpec,
  plan_sha256: v.string(),
  session_id: v.string(),
  branch: v.string(),
  target: v.string(),
  base: v.string(),
  upstream: Text,
  head: v.string(),
  inputs: v.array(Input),
  /** Inputs that an earlier attempt left changed. */
  inputs_left_changed: Strings,
  model: v.object({ policy: v.picklist(MODEL_POLICIES), requested: Text, agent: Text, fingerprint: v.string() }),
  client: Text,
  client_version: v.string(),
  context_sha256: v.string(),
  delivery: v.object({ message_id: v.string(), payload_sha256: v.string(), idempotency_key: v.string() }),
  start: v.nullable(StartManifest),
  /** Null for a worker that was started by hand. */
  launch: v.nullable(v.object({ sandboxed: v.boolean(), ending: v.nullable(Ending) })),
  conversation: v.nullable(Conversation),
  /** The latest of each event. */
  health: v.array(Gate),
  report: v.nullable(Report),
  audit: v.nullable(v.object({ audited_at: v.string(), commit: Text, checks: v.array(Check), warnings: Strings })),
  failure: v.nullable(Failure),
});
export type Attempt = v.InferOutput<typeof Attempt>;

export type AttemptId = Pick<Attempt, "task" | "attempt">;
