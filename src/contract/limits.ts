import { Refusal } from "./refusal.ts";

const MiB = 1024 * 1024;

/** Past one of these, a command refuses with LIMIT_EXCEEDED. */
const INPUT_LIMITS = {
  open_sessions: 5000,
  spares: 64,
  claims_per_session: 500_000,
  changed_paths: 500_000,
  path_characters: 4096,
  pattern_characters: 1024,
  branch_bytes: 200,
  label_characters: 256,
  note_characters: 4096,
  report_characters: 65_536,
  commit_message_bytes: MiB,
  diff_paths: 1000,
  patch_bytes: 64 * MiB,
  config_bytes: MiB,
  sandbox_writable_paths: 2000,
  standard_input_bytes: 128 * MiB,
  tasks: 50_000,
  jobs: 256,
  markdown_bytes: 4 * MiB,
  bundle_unpacked_bytes: 32 * 1024 * MiB,
  bundle_members: 200_000,
  bundle_manifest_bytes: 64 * MiB,
  quiz_questions: 1000,
  quiz_options: 26,
  lesson_bytes: 4 * MiB,
  /** Turning Markdown into HTML takes about a thousand times its size in memory. */
  page_markdown_bytes: 256 * 1024,
} as const;

export const LIMITS = {
  ...INPUT_LIMITS,
  message_pattern_characters: 512,
  message_pattern_ms: 250,
  git_output_bytes: 256 * MiB,
  git_timeout_seconds: 600,
  default_command_seconds: 3600,
  default_lease_seconds: 1800,
  default_task_seconds: 7200,
  default_task_retries: 2,
  default_jobs: 4,
  host_lease_seconds: 60,
  open_offers: 1024,
  lock_stall_seconds: 15,
  database_connect_seconds: 3,
  database_silence_seconds: 10,
  database_lock_seconds: 300,
  proof_commits_scanned: 20_000,
  proof_merges_tried: 256,
  idle_hours: 24,
  backed_record_bytes: 25 * MiB,
  transcript_line_bytes: 32 * MiB,
  listed_sessions: 64,
  status_rows: 256,
  listed_claims: 1000,
  listed_events: 100,
  listed_tasks: 1000,
  listed_details: 200,
  default_patch_paths: 64,
  default_patch_bytes: 64 * 1024,
  default_patch_hunks: 128,
} as const;

export function enforceLimit(name: keyof typeof INPUT_LIMITS, actual: number): void {
  const maximum = INPUT_LIMITS[name];
  if (actual <= maximum) return;
  throw new Refusal(
    "LIMIT_EXCEEDED",
    `The limit on ${name.replaceAll("_", " ")} is ${maximum}, and this needs ${actual}`,
    {
      details: { limit: name, maximum, actual },
      next: [{ id: "see-limits", why: "See every limit", argv: ["capabilities"] }],
    },
  );
}

/** A list for a refusal's details or the log: its start, with the total. */
export function excerpt<T>(key: string, items: readonly T[]): Record<string, unknown> {
  return {
    [key]: items.slice(0, LIMITS.listed_details),
    total: items.length,
    truncated: items.length > LIMITS.listed_details,
  };
}
