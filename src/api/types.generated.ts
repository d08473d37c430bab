// Generated from the command catalog by `npm run docs`.
// biome-ignore-all format: generated
// biome-ignore-all assist/source/organizeImports: generated

export type Code =
  | "UNKNOWN_COMMAND"
  | "INVALID_ARGUMENT"
  | "MISSING_ARGUMENT"
  | "INVALID_OPERATION"
  | "INVALID_COMMIT_MESSAGE"
  | "INVALID_CONFIG"
  | "NOT_GIT_REPOSITORY"
  | "REGISTRY_CORRUPT"
  | "UNSUPPORTED_REGISTRY_VERSION"
  | "STORE_UNAVAILABLE"
  | "LOCK_CONTENTION"
  | "LIMIT_EXCEEDED"
  | "FILESYSTEM_ERROR"
  | "CANCELLED"
  | "GIT_SPAWN_FAILED"
  | "GIT_TOO_OLD"
  | "GIT_TIMEOUT"
  | "GIT_OUTPUT_LIMIT"
  | "GIT_COMMAND_FAILED"
  | "GIT_STATE_AMBIGUOUS"
  | "INTERNAL_ERROR"
  | "NO_CURRENT_SESSION"
  | "INVALID_SESSION_ID"
  | "SESSION_NOT_FOUND"
  | "OTHER_HOST"
  | "SESSION_NOT_ACTIVE"
  | "INVALID_BRANCH"
  | "INVALID_BASE_REF"
  | "INVALID_REVISION"
  | "INVALID_REMOTE"
  | "INVALID_WORKTREE"
  | "BRANCH_ALREADY_EXISTS"
  | "WORKTREE_ALREADY_EXISTS"
  | "FETCH_FAILED"
  | "PROTECTED_BRANCH"
  | "PROTECTED_WORKTREE"
  | "WORKTREE_OWNED_BY_OTHER_SESSION"
  | "DETACHED_HEAD"
  | "MISSING_WORKTREE"
  | "REPOSITORY_MISMATCH"
  | "WORKTREE_MISMATCH"
  | "BRANCH_MISMATCH"
  | "OWNERSHIP_MISMATCH"
  | "OPERATION_IN_PROGRESS"
  | "DIRTY_WORKTREE"
  | "RECOVERABLE_COMMITS"
  | "RECOVERABLE_STASHES"
  | "NESTED_REPOSITORY"
  | "WORKTREE_IN_USE"
  | "WORKTREE_LOCKED"
  | "NOT_IN_TRASH"
  | "DOCTOR_FAILED"
  | "INVALID_CLAIM_RESOURCE"
  | "CLAIM_PATH_TRAVERSAL"
  | "CLAIM_SYMLINK_ESCAPE"
  | "CLAIM_NOT_FOUND"
  | "CONTRADICTORY_CLAIM"
  | "STALE_CLAIM_SET"
  | "RESOURCE_CLAIM_CONFLICT"
  | "INSUFFICIENT_CLAIM_MODE"
  | "MISSING_RESOURCE_CLAIM"
  | "UNEXPECTED_CHANGED_PATHS"
  | "COMMIT_EMPTY_DIFF"
  | "COMMIT_STAGING_FAILED"
  | "COMMIT_FAILED"
  | "COMMIT_RESULT_DIVERGED"
  | "PUSH_NO_UPSTREAM"
  | "PUSH_BEHIND"
  | "PUSH_DIVERGED"
  | "PUSH_FAILED"
  | "SETUP_FAILED"
  | "CLAIM_WAIT_TIMEOUT"
  | "CLAIM_DEADLOCK"
  | "SYNC_CONFLICT"
  | "LAND_CONFLICT"
  | "VERIFY_FAILED"
  | "TARGET_DIRTY"
  | "INVALID_HOOK_EVENT"
  | "STALE_PATH"
  | "SHARED_STASH"
  | "WORKTREE_HOOK_FAILED"
  | "AGENT_NOT_FOUND"
  | "SANDBOX_UNSUPPORTED_PLATFORM"
  | "SANDBOX_CAPABILITY_UNAVAILABLE"
  | "SANDBOX_FORBIDDEN"
  | "INVALID_PLAN"
  | "INVALID_TASK_STATE"
  | "TASK_NOT_READY"
  | "NOT_COORDINATOR"
  | "NOT_WORKER"
  | "COORDINATOR_BUSY"
  | "CONTEXT_MISMATCH"
  | "INPUT_CHANGED"
  | "LEASE_CONFLICT"
  | "STALE_EPOCH"
  | "OUT_OF_SCOPE"
  | "RETRY_BUDGET_SPENT"
  | "NO_NEW_EVIDENCE"
  | "ROTATION_REFUSED"
  | "ROLLBACK_FAILED"
  | "AUDIT_FAILED"
  | "TASKS_UNFINISHED"
  | "UNKNOWN_KIND"
  | "CHECKS_FAILED"
  | "NO_FOLDER"
  | "NO_BOARD"
  | "NO_MATCH"
  | "AMBIGUOUS"
  | "EARLIER_SLICE"
  | "NO_OUTCOMES"
  | "OPEN_OUTCOMES"
  | "NO_PLAN"
  | "EXISTS"
  | "NO_CORPUS"
  | "NO_RECORDS_HISTORY"
  | "NO_REMOTE"
  | "REMOTE_UNREADABLE"
  | "REMOTE_SHARED"
  | "UNSAFE_PAYLOAD"
  | "NO_REMOTE_RECORDS"
  | "REMOTE_AHEAD"
  | "RECORDS_CONFLICT"
  | "NO_REGISTRY"
  | "NO_SELF_IDENTITY"
  | "NO_SELF_ROW"
  | "NOT_FOUND"
  | "NOT_A_BUNDLE"
  | "OTHER_REPOSITORY"
  | "LIVE_HERE"
  | "WRITE_FAILED"
  | "PORT_IN_USE"
  | "NO_TEACH"
  | "NO_WORKSPACE"
  | "NO_FILE";

/** What every result has, beside its own fields. */
export type Success = { ok: true; command: string; schema_version: number; warnings: string[] };

export type Claim = {
  claim_id: string;
  session_id: string;
  resource: string;
  kind: "file" | "tree" | "pattern";
  mode: Mode;
  created_at: string;
  updated_at: string;
};

export type Integration = {
  by: "ancestor";
  ref: string;
} | {
  by: "empty-merge";
  commit: string;
} | {
  by: "unproven";
  searched: number;
  exhausted: boolean;
  compared: string[];
};

export type Lifecycle = "active" | "blocked-recoverable" | "close-ready" | "stale-inconsistent" | "closed" | "discarded";

export type LifecycleCommand = "session close" | "session discard" | "gc" | "session restore";

export type Mode = "read" | "write" | "exclusive-write";

export type NextAction = {
  id: string;
  why: string;
  argv: string[];
  destructive?: boolean | undefined;
};

export type SessionObservation = {
  session: SessionRecord;
  in_trash: boolean;
  /** Null unless the session is active */
  facts: {
    presence: "healthy" | "repository-moved" | "worktree-moved" | "worktree-missing" | "worktree-unregistered" | "worktree-replaced" | "unknown";
    /** Where the session's files are now */
    folder: string | null;
    /** The branch's commit, unless the branch is gone */
    tip: string | null;
    integration: Integration | null;
    worktree: {
      head: string | null;
      branch: string | null;
      changed: string[];
      nested: Array<{
        path: string;
        holds: string;
      }>;
    } | {
      unreadable: string;
      details: Record<string, unknown>;
    } | null;
    operation: "rebase" | "am" | "merge" | "cherry-pick" | "revert" | "bisect" | null;
    locked: boolean;
    /** Where an unproven branch may have been merged */
    remote: string | null;
    stashes: string[];
    processes: Array<{
      pid: number;
      parent: number;
      group: number;
      command: string;
    }>;
  } | null;
};

export type SessionRecord = {
  session_id: string;
  label: string | null;
  host: string;
  repository: string;
  worktree: string;
  worktree_root: string;
  branch: string;
  target: string;
  base_revision: string;
  port: number;
  setup: "pending" | "done" | "failed";
  state: "new" | "active" | "closing" | "closed" | "stale";
  created_at: string;
  updated_at: string;
  terminal_operation: "close" | "discard" | "gc" | null;
};

export type SessionState = {
  physical_state: "healthy" | "repository-moved" | "worktree-moved" | "worktree-missing" | "worktree-unregistered" | "worktree-replaced" | "unknown" | "unreadable" | "operation-in-progress" | "branch-missing" | "detached-head" | "branch-mismatch" | "in-transition" | "retired";
  lifecycle: Lifecycle;
  close_readiness: "ready" | "blocked" | "external_evidence_required" | "ambiguous";
  head: string | null;
  integration_proof: Integration | null;
  blockers: Array<{
    code: string;
    message: string;
    details: Record<string, unknown>;
  }>;
  next_actions: NextAction[];
};

export type TransitionDecision = {
  command: LifecycleCommand;
  from: Lifecycle;
  to: Lifecycle;
  allowed: boolean;
  /** It would succeed and change nothing */
  idempotent: boolean;
  /** What must also hold, such as `if-in-trash` */
  condition: string | null;
};

export type InitInput = {
  /** A client to connect. Default: those on PATH */
  agents?: Array<"claude" | "codex"> | undefined;
  /** Also make plain `git commit` and `git push` obey claims */
  git_hooks?: boolean | undefined;
  /** List the files that would change */
  dry_run?: boolean | undefined;
  /** Undo it: for what is named, else for everything */
  remove?: boolean | undefined;
};

export type InitResult = Success & {
  agents: string[];
  git_hooks: boolean;
  removed: boolean;
  dry_run: boolean;
  changes: Array<{
    file: string;
    action: "create" | "update" | "delete";
  }>;
  approvals: string[];
  idempotent: boolean;
  warnings: string[];
};

export type StartInput = {
  /** The session's branch. Default: the current session, else a new one */
  branch?: string | undefined;
  /** claude, codex, or a name under `agents` in hedgerow.json */
  agent: string;
  /** A note for people, for a new session */
  label?: string | undefined;
  /** Run it in the sandbox, to which the options below apply */
  sandbox?: boolean | undefined;
  /** Only the declared tools, or the host's system and tool folders, which is the default here */
  runtime_policy?: "strict" | "compatibility" | undefined;
  /** A further program to have inside, by name or path */
  tools?: string[] | undefined;
  /** A variable to pass in, as NAME or NAME=value */
  env?: string[] | undefined;
  /** The host's network, which is the default, or none */
  network?: "inherited" | "none" | undefined;
  /** What is writable: the whole worktree, which is the default, or only claimed paths */
  writes?: "worktree" | "claims" | undefined;
  /** A memory limit, such as 512M or 4G. Needs cgroup v2 */
  memory?: string | undefined;
  /** A limit on processes and threads. Needs cgroup v2 */
  pids?: number | undefined;
  /** Arguments for the agent, after `--` */
  args?: string[] | undefined;
};

export type StartResult = Success & {
  session: SessionRecord;
  created: boolean;
  sandboxed: boolean;
  exit_code: number;
  signal: string | null;
  warnings: string[];
};

export type CdInput = {
  /** A session's id or branch. Default: go to the main checkout */
  session?: string | undefined;
};

export type CdResult = Success & {
  path: string;
};

export type ShellInitInput = {
  /** The shell */
  shell: "bash" | "zsh" | "fish";
};

export type ShellInitResult = Success & {
  shell: string;
  script: string;
};

export type McpInput = {
  /** The tools that a worker needs (the default), or the coordinator's too */
  tools?: "worker" | "all" | undefined;
};

export type McpResult = Success;

export type HookInput = {
  /** The client */
  client: "claude" | "codex";
  /** The event, as JSON. Default: standard input */
  event: string;
};

export type HookResult = Success & {
  output: string | null;
};

export type SessionRunInput = {
  /** The command, after `--` */
  argv?: string[] | undefined;
  /** A session's id or branch. Default: the one that owns this worktree */
  session?: string | undefined;
  /** Only the declared tools, which is the default, or the host's system and tool folders */
  runtime_policy?: "strict" | "compatibility" | undefined;
  /** A further program to have inside, by name or path */
  tools?: string[] | undefined;
  /** A variable to pass in, as NAME or NAME=value */
  env?: string[] | undefined;
  /** The host's network, which is the default, or none */
  network?: "inherited" | "none" | undefined;
  /** What is writable: the whole worktree, which is the default, or only claimed paths */
  writes?: "worktree" | "claims" | undefined;
  /** A memory limit, such as 512M or 4G. Needs cgroup v2 */
  memory?: string | undefined;
  /** A limit on processes and threads. Needs cgroup v2 */
  pids?: number | undefined;
  /** Return the ends of its output instead of showing it. --json implies this */
  capture?: boolean | undefined;
};

export type SessionRunResult = Success & {
  session_id: string;
  exit_code: number;
  signal: string | null;
  duration_ms: number;
  stdout: string;
  stderr: string;
  sandbox: {
    runtime_policy: string;
    network: string;
    writes: string;
    seccomp_version: number;
    landlock: "enforced" | "available" | "reduced-defense" | "incompatible" | "error";
    landlock_abi: number;
    cgroup: "enforced" | "available" | "reduced-defense" | "incompatible" | "error";
  };
  commits: {
    head: string | null;
    refused: {
      code: string;
      message: string;
    } | null;
    kept_refs: string[];
  };
  warnings: string[];
};

export type SessionShellInput = {
  /** A session's id or branch. Default: the one that owns this worktree */
  session?: string | undefined;
  /** Only the declared tools, which is the default, or the host's system and tool folders */
  runtime_policy?: "strict" | "compatibility" | undefined;
  /** A further program to have inside, by name or path */
  tools?: string[] | undefined;
  /** A variable to pass in, as NAME or NAME=value */
  env?: string[] | undefined;
  /** The host's network, which is the default, or none */
  network?: "inherited" | "none" | undefined;
  /** What is writable: the whole worktree, which is the default, or only claimed paths */
  writes?: "worktree" | "claims" | undefined;
  /** A memory limit, such as 512M or 4G. Needs cgroup v2 */
  memory?: string | undefined;
  /** A limit on processes and threads. Needs cgroup v2 */
  pids?: number | undefined;
};

export type SessionShellResult = Success & {
  session_id: string;
  exit_code: number;
  signal: string | null;
  duration_ms: number;
  stdout: string;
  stderr: string;
  sandbox: {
    runtime_policy: string;
    network: string;
    writes: string;
    seccomp_version: number;
    landlock: "enforced" | "available" | "reduced-defense" | "incompatible" | "error";
    landlock_abi: number;
    cgroup: "enforced" | "available" | "reduced-defense" | "incompatible" | "error";
  };
  commits: {
    head: string | null;
    refused: {
      code: string;
      message: string;
    } | null;
    kept_refs: string[];
  };
  warnings: string[];
};

export type SessionRunHookInput = {
  /** The hook */
  hook: "pre-commit" | "prepare-commit-msg" | "commit-msg" | "post-commit" | "pre-push";
  /** Its arguments, after `--` */
  args?: string[] | undefined;
};

export type SessionRunHookResult = Success & {
  exit_code: number;
};

export type GitHookInput = {
  /** The hook */
  hook: "pre-commit" | "pre-push";
  /** For pre-push, the lines that Git gives it. Default: standard input */
  updates?: string | undefined;
};

export type GitHookResult = Success & {
  resources: string[];
};

export type SessionCreateInput = {
  /** The new branch. Default: a generated name */
  branch?: string | undefined;
  /** A note for people. It never identifies the session */
  label?: string | undefined;
  /** Claim a file, folder or pattern from the start */
  claims?: string[] | undefined;
  /** The mode of those claims. Default: exclusive-write */
  mode?: Mode | undefined;
  /** The branch that the work will land on */
  target?: string | undefined;
  /** The commit to start from. Default: the target's tip */
  base?: string | undefined;
  /** Start from the remote's freshly fetched default branch, or its copy of a named target */
  fetch?: boolean | undefined;
  /** Take over an existing branch or linked worktree */
  adopt?: boolean | undefined;
  /** The worktree's exact path: under the root, or directly beside the repository */
  worktree?: string | undefined;
  /** The folder to put the worktree in */
  worktree_root?: string | undefined;
};

export type SessionCreateResult = Success & {
  session_id: string;
  label: string | null;
  host: string;
  repository: string;
  worktree: string;
  worktree_root: string;
  branch: string;
  target: string;
  base_revision: string;
  port: number;
  setup: "pending" | "done" | "failed";
  state: "new" | "active" | "closing" | "closed" | "stale";
  created_at: string;
  updated_at: string;
  terminal_operation: "close" | "discard" | "gc" | null;
  from_spare: boolean;
  warnings: string[];
};

export type StatusInput = {
  /** Only this session */
  session?: string | undefined;
  /** Keep it current, with who is stuck, what will conflict and what is ready. In a pipe or with --json, print the result again whenever it changes */
  follow?: boolean | undefined;
  /** How many to list. Default: 256 */
  limit?: number | undefined;
  /** How many to skip */
  offset?: number | undefined;
};

export type StatusResult = Success & {
  repository: string;
  managed_worktree_root: string;
  current_session_id: string | null;
  sessions: Array<{
    session_id: string;
    label: string | null;
    host: string;
    repository: string;
    worktree: string;
    worktree_root: string;
    branch: string;
    target: string;
    base_revision: string;
    port: number;
    setup: "pending" | "done" | "failed";
    state: "new" | "active" | "closing" | "closed" | "stale";
    created_at: string;
    updated_at: string;
    terminal_operation: "close" | "discard" | "gc" | null;
    ahead: number | null;
    behind: number | null;
    changed_files: number | null;
    claims: number;
    last_activity: string;
    agent: "running" | "orphaned" | null;
    condition: string | null;
  }>;
  waits: Array<{
    waiter_id: string;
    session_id: string;
    branch: string;
    resources: string[];
    waiting_for: string[];
    since: string;
  }>;
  total: number;
  truncated: boolean;
};

export type UiInput = {
  /** The port, or 0 for any free one. Default: the same as last time */
  port?: number | undefined;
};

export type UiResult = Success & {
  url: string;
};

export type SessionSetupInput = {
  /** A session's id or branch. Default: the one that owns this worktree */
  session?: string | undefined;
};

export type SessionSetupResult = Success & {
  session_id: string;
  label: string | null;
  host: string;
  repository: string;
  worktree: string;
  worktree_root: string;
  branch: string;
  target: string;
  base_revision: string;
  port: number;
  setup: "pending" | "done" | "failed";
  state: "new" | "active" | "closing" | "closed" | "stale";
  created_at: string;
  updated_at: string;
  terminal_operation: "close" | "discard" | "gc" | null;
  included: string[];
  command_run: string | null;
};

export type SessionEnvInput = {
  /** A session's id or branch. Default: the one that owns this worktree */
  session?: string | undefined;
};

export type SessionEnvResult = Success & {
  env: Record<string, string>;
};

export type SessionIdInput = {
  /** A session's id or branch. Default: the one that owns this worktree */
  session?: string | undefined;
};

export type SessionIdResult = Success & {
  session_id: string;
};

export type SessionShowInput = {
  /** A session's id or branch. Default: the one that owns this worktree */
  session?: string | undefined;
};

export type SessionShowResult = Success & {
  session_id: string;
  label: string | null;
  host: string;
  repository: string;
  worktree: string;
  worktree_root: string;
  branch: string;
  target: string;
  base_revision: string;
  port: number;
  setup: "pending" | "done" | "failed";
  state: "new" | "active" | "closing" | "closed" | "stale";
  created_at: string;
  updated_at: string;
  terminal_operation: "close" | "discard" | "gc" | null;
};

export type SessionListInput = {
  /** Include closed and discarded sessions */
  all?: boolean | undefined;
  /** How many to list. Default: 64 */
  limit?: number | undefined;
  /** How many to skip */
  offset?: number | undefined;
};

export type SessionListResult = Success & {
  sessions: SessionRecord[];
  total: number;
  truncated: boolean;
};

export type SessionInspectInput = {
  /** A session's id or branch. Default: the one that owns this worktree */
  session?: string | undefined;
  /** The commit in the target that took the branch in */
  integrated_revision?: string | undefined;
};

export type SessionInspectResult = Success & {
  session: SessionRecord;
  physical_state: "healthy" | "repository-moved" | "worktree-moved" | "worktree-missing" | "worktree-unregistered" | "worktree-replaced" | "unknown" | "unreadable" | "operation-in-progress" | "branch-missing" | "detached-head" | "branch-mismatch" | "in-transition" | "retired";
  lifecycle: Lifecycle;
  close_readiness: "ready" | "blocked" | "external_evidence_required" | "ambiguous";
  head: string | null;
  integration_proof: Integration | null;
  blockers: Array<{
    code: string;
    message: string;
    details: Record<string, unknown>;
  }>;
  next_actions: NextAction[];
  kept_refs?: string[] | undefined;
};

export type SessionCloseInput = {
  /** A session's id or branch. Default: the one that owns this worktree */
  session?: string | undefined;
  /** The commit in the target that took the branch in */
  integrated_revision?: string | undefined;
  /** Fetch from this remote first */
  fetch_remote?: string | undefined;
  /** The one branch to fetch */
  fetch_branch?: string | undefined;
};

export type SessionCloseResult = Success & {
  session: SessionRecord;
  worktree_removed: boolean;
  branch_removed: boolean;
  integration_proof: Integration | null;
  kept: string[];
  kept_refs: string[];
  idempotent: boolean;
  warnings: string[];
};

export type SessionDiscardInput = {
  /** A session's id or branch */
  session: string;
  /** List what is at stake, and change nothing */
  preview?: boolean | undefined;
  /** Allow it from inside another session's worktree */
  force?: boolean | undefined;
};

export type SessionDiscardResult = Success & {
  session: SessionRecord;
  preview: boolean;
  previous_head: string | null;
  commits: Array<{
    sha: string;
    subject: string;
  }>;
  files: string[];
  claims: Claim[];
  kept: string[];
  kept_refs: string[];
  worktree_removed: boolean;
  branch_removed: boolean;
  released_claims: Claim[];
  final_state: "new" | "active" | "closing" | "closed" | "stale";
  idempotent: boolean;
  warnings: string[];
};

export type SessionRestoreInput = {
  /** A session's id or branch */
  session: string;
  /** Use another name, when the old one is taken */
  branch?: string | undefined;
  /** Use another place, or say where a lost worktree now is */
  worktree?: string | undefined;
};

export type SessionRestoreResult = Success & {
  session_id: string;
  label: string | null;
  host: string;
  repository: string;
  worktree: string;
  worktree_root: string;
  branch: string;
  target: string;
  base_revision: string;
  port: number;
  setup: "pending" | "done" | "failed";
  state: "new" | "active" | "closing" | "closed" | "stale";
  created_at: string;
  updated_at: string;
  terminal_operation: "close" | "discard" | "gc" | null;
  claims_retaken: number;
  claims_not_retaken: Array<{
    resource: string;
    mode: Mode;
    owner_session_id: string;
  }>;
  idempotent: boolean;
  warnings: string[];
};

export type LogInput = {
  /** Only this session's events */
  session?: string | undefined;
  /** How many to show. Default: the latest 100 */
  limit?: number | undefined;
  /** Read forward from this event id */
  after?: number | undefined;
  /** Keep printing new events. With --json, each batch is one document on a line of its own */
  follow?: boolean | undefined;
};

export type LogResult = Success & {
  events: Array<{
    event_id: number;
    at: string;
    actor: string;
    session_id: string | null;
    branch: string | null;
    kind: string;
    data: Record<string, unknown>;
  }>;
  total: number;
  truncated: boolean;
};

export type SessionClaimInput = {
  /** The resources to claim in one mode */
  resources?: string[] | undefined;
  /** Their mode. Default: exclusive-write */
  mode?: Mode | undefined;
  /** A resource with a mode of its own */
  claims?: Array<{
    resource: string;
    mode: Mode;
  }> | undefined;
  /** Queue for them, first come first served, instead of being refused */
  wait?: boolean | undefined;
  /** With --wait, give up after this long */
  timeout?: number | undefined;
  /** Then bring the target into the session */
  sync?: boolean | undefined;
  /** A session's id or branch. Default: the one that owns this worktree */
  session?: string | undefined;
};

export type SessionClaimResult = Success & {
  session_id: string;
  claims: Claim[];
  total: number;
  truncated: boolean;
  added: Claim[];
  changed: Claim[];
  released: Claim[];
  idempotent: boolean;
  claim_set_generation: number;
  previous_claim_set_generation: number;
  unlanded_paths: string[];
  stale_paths: string[];
  warnings: string[];
  sync?: {
    session_id: string;
    branch: string;
    target: string;
    target_sha: string;
    previous_head: string;
    head: string;
    method: "up-to-date" | "fast-forward" | "merge" | "rebase";
    updated_paths: string[];
    carried_paths: string[];
    idempotent: boolean;
  } | undefined;
};

export type SessionClaimsInput = {
  /** Only this session's claims. Default: every session's */
  session?: string | undefined;
  /** Only the claims that overlap this resource */
  resource?: string | undefined;
  /** How many to list. Default: 1000 */
  limit?: number | undefined;
  /** How many to skip */
  offset?: number | undefined;
};

export type SessionClaimsResult = Success & {
  claims: Array<{
    claim_id: string;
    session_id: string;
    resource: string;
    kind: "file" | "tree" | "pattern";
    mode: Mode;
    created_at: string;
    updated_at: string;
    branch: string;
  }>;
  total: number;
  truncated: boolean;
  claim_set_generation: number | null;
};

export type SessionTransitionInput = {
  /** The claim's resource */
  resource?: string | undefined;
  /** The claim's id */
  claim_id?: string | undefined;
  /** The new mode */
  mode: Mode;
  /** Only if the session's claims are still at this generation */
  if_generation?: number | undefined;
  /** Whatever the generation */
  force?: boolean | undefined;
  /** A session's id or branch. Default: the one that owns this worktree */
  session?: string | undefined;
};

export type SessionTransitionResult = Success & {
  session_id: string;
  claims: Claim[];
  total: number;
  truncated: boolean;
  added: Claim[];
  changed: Claim[];
  released: Claim[];
  idempotent: boolean;
  claim_set_generation: number;
  previous_claim_set_generation: number;
  unlanded_paths: string[];
  stale_paths: string[];
  warnings: string[];
};

export type SessionMutateInput = {
  /** A resource to hold, with its mode */
  upserts?: Array<{
    resource: string;
    mode: Mode;
  }> | undefined;
  /** A resource to release */
  releases?: string[] | undefined;
  /** Only if the session's claims are still at this generation */
  if_generation?: number | undefined;
  /** Whatever the generation */
  force?: boolean | undefined;
  /** A session's id or branch. Default: the one that owns this worktree */
  session?: string | undefined;
};

export type SessionMutateResult = Success & {
  session_id: string;
  claims: Claim[];
  total: number;
  truncated: boolean;
  added: Claim[];
  changed: Claim[];
  released: Claim[];
  idempotent: boolean;
  claim_set_generation: number;
  previous_claim_set_generation: number;
  unlanded_paths: string[];
  stale_paths: string[];
  warnings: string[];
};

export type SessionUpdateInput = {
  /** A resource of the new set, with its mode */
  claims?: Array<{
    resource: string;
    mode: Mode;
  }> | undefined;
  /** Only if the session's claims are still at this generation */
  if_generation?: number | undefined;
  /** Whatever the generation */
  force?: boolean | undefined;
  /** A session's id or branch. Default: the one that owns this worktree */
  session?: string | undefined;
};

export type SessionUpdateResult = Success & {
  session_id: string;
  claims: Claim[];
  total: number;
  truncated: boolean;
  added: Claim[];
  changed: Claim[];
  released: Claim[];
  idempotent: boolean;
  claim_set_generation: number;
  previous_claim_set_generation: number;
  unlanded_paths: string[];
  stale_paths: string[];
  warnings: string[];
};

export type SessionReleaseInput = {
  /** A resource to release */
  resources?: string[] | undefined;
  /** A claim to release */
  claim_ids?: string[] | undefined;
  /** Release every claim */
  all?: boolean | undefined;
  /** Only if the session's claims are still at this generation */
  if_generation?: number | undefined;
  /** Whatever the generation */
  force?: boolean | undefined;
  /** A session's id or branch. Default: the one that owns this worktree */
  session?: string | undefined;
};

export type SessionReleaseResult = Success & {
  session_id: string;
  claims: Claim[];
  total: number;
  truncated: boolean;
  added: Claim[];
  changed: Claim[];
  released: Claim[];
  idempotent: boolean;
  claim_set_generation: number;
  previous_claim_set_generation: number;
  unlanded_paths: string[];
  stale_paths: string[];
  warnings: string[];
};

export type SessionHandoffInput = {
  /** A claimed resource */
  resources?: string[] | undefined;
  /** The session that gets them */
  to: string;
  /** A word for that session, kept in its log */
  note?: string | undefined;
  /** A session's id or branch. Default: the one that owns this worktree */
  session?: string | undefined;
};

export type SessionHandoffResult = Success & {
  session_id: string;
  claims: Claim[];
  total: number;
  truncated: boolean;
  added: Claim[];
  changed: Claim[];
  released: Claim[];
  idempotent: boolean;
  claim_set_generation: number;
  previous_claim_set_generation: number;
  unlanded_paths: string[];
  stale_paths: string[];
  warnings: string[];
  to_session_id: string;
  to_branch: string;
  moved: Claim[];
  note: string | null;
};

export type ReserveInput = {
  /** The folder */
  folder: string;
  /** A session's id or branch. Default: the one that owns this worktree */
  session?: string | undefined;
};

export type ReserveResult = Success & {
  folder: string;
  number: number;
  padded: string;
};

export type GuardInput = {
  /** A session's id or branch. Default: the one that owns this worktree */
  session?: string | undefined;
  /** Also check the claims, as `authorize` does */
  operation?: string | undefined;
  /** A path for --operation */
  resources?: string[] | undefined;
};

export type GuardResult = Success & {
  allowed: true;
  code: "ALLOWED";
  session_id: string;
  branch: string;
  worktree: string;
  operation?: string | undefined;
  required_access?: Mode | undefined;
  resources?: Array<{
    resource: string;
    claim_ids: string[];
  }> | undefined;
};

export type AuthorizeInput = {
  /** One of source-write, stage, commit, branch-mutation, push, cleanup */
  operation: string;
  /** A path, taken literally */
  resources?: string[] | undefined;
  /** A session's id or branch. Default: the one that owns this worktree */
  session?: string | undefined;
};

export type AuthorizeResult = Success & {
  allowed: true;
  code: "ALLOWED";
  session_id: string;
  branch: string;
  worktree: string;
  operation: string;
  required_access: Mode;
  resources: Array<{
    resource: string;
    claim_ids: string[];
  }>;
};

export type CheckpointInput = {
  /** A session's id or branch. Default: the one that owns this worktree */
  session?: string | undefined;
};

export type CheckpointResult = Success & {
  session_id: string;
  branch: string;
  head: string | null;
  paths: {
    changed: string[];
    staged: string[];
    unstaged: string[];
    untracked: string[];
    committed: string[];
  };
  in_claim: string[];
  out_of_claim: string[];
};

export type EvidenceSnapshotInput = {
  /** A session's id or branch. Default: the one that owns this worktree */
  session?: string | undefined;
};

export type EvidenceSnapshotResult = Success & {
  session_id: string;
  branch: string;
  head: string | null;
  paths: {
    changed: string[];
    staged: string[];
    unstaged: string[];
    untracked: string[];
    committed: string[];
  };
  in_claim: string[];
  out_of_claim: string[];
  stats: Array<{
    path: string;
    available: boolean;
    additions: number | null;
    deletions: number | null;
    binary: boolean | null;
    code?: "UNTRACKED_TARGET" | "STAT_UNAVAILABLE" | undefined;
  }>;
  clean: boolean;
  complete: boolean;
  base_revision: string;
  session_state: "new" | "active" | "closing" | "closed" | "stale";
  session_updated_at: string;
  evidence_hash: string;
};

export type DiffInput = {
  /** A file or folder, taken literally */
  paths?: string[] | undefined;
  /** The old side. Default: HEAD */
  from?: string | undefined;
  /** The new side. Default: the worktree */
  to?: string | undefined;
  /** Include the patch, of 64 paths at most */
  patch?: boolean | undefined;
  /** Cut the patch at this size. Default: 65536 */
  max_bytes?: number | undefined;
  /** Cut the patch after this many hunks. Default: 128 */
  max_hunks?: number | undefined;
  /** A session's id or branch. Default: the one that owns this worktree */
  session?: string | undefined;
};

export type DiffResult = Success & {
  session_id: string;
  from_revision: string;
  to_revision: string | null;
  stats: Array<{
    path: string;
    available: boolean;
    additions: number | null;
    deletions: number | null;
    binary: boolean | null;
    code?: "UNTRACKED_TARGET" | "STAT_UNAVAILABLE" | undefined;
  }>;
  patch: string | null;
  truncated: boolean;
  diagnostics: Array<{
    code: string;
    path: string | null;
    message: string;
  }>;
  evidence_hash: string;
  warnings: string[];
};

export type CommitInput = {
  /** The commit message */
  message: string;
  /** Commit every change, taking the claims that it needs */
  all?: boolean | undefined;
  /** Commit this file or folder, which must be claimed */
  resources?: string[] | undefined;
  /** Commit the changes under held exclusive-write claims */
  all_claimed?: boolean | undefined;
  /** With --resource or --all-claimed, leave other changes alone instead of refusing */
  partial?: boolean | undefined;
  /** Refuse a message that does not match */
  message_pattern?: string | undefined;
  /** A session's id or branch. Default: the one that owns this worktree */
  session?: string | undefined;
};

export type CommitResult = Success & {
  session_id: string;
  branch: string;
  commit_sha: string;
  resources: string[];
  left_out: string[];
  claims_taken: Claim[];
  reconciliation?: {
    outcome: "proven-committed";
    retry_safe: false;
  } | undefined;
  warnings: string[];
};

export type PushInput = {
  /** Default: the upstream's, else the only remote, else origin */
  remote?: string | undefined;
  /** Default: the upstream's, else the session's branch */
  branch?: string | undefined;
  /** Track the remote branch. Needed for the first push */
  create_upstream?: boolean | undefined;
  /** Overwrite remote commits that this branch lacks */
  force?: boolean | undefined;
  /** Take no claims. Every path sent is still checked */
  resources?: string[] | undefined;
  /** The same, without naming a path */
  all_claimed?: boolean | undefined;
  /** A session's id or branch. Default: the one that owns this worktree */
  session?: string | undefined;
};

export type PushResult = Success & {
  session_id: string;
  source_sha: string;
  remote: string;
  branch: string;
  target_ref: string;
  observed_remote_sha: string | null;
  relation: "no-upstream" | "up-to-date" | "ahead" | "behind" | "diverged";
  resources: string[];
  claims_taken: Claim[];
  reconciliation?: {
    outcome: "proven-pushed";
    retry_safe: false;
  } | undefined;
  warnings: string[];
};

export type LandInput = {
  /** A session's id or branch. Default: the one that owns this worktree */
  session?: string | undefined;
  /** Land it as one commit */
  squash?: boolean | undefined;
  /** The message of the merge or squash commit */
  message?: string | undefined;
  /** Leave the session open, with its claims */
  keep?: boolean | undefined;
  /** Then push the target to its remote */
  push?: boolean | undefined;
};

export type LandResult = Success & {
  session_id: string;
  branch: string;
  target: string;
  landed_sha: string;
  merge_sha: string;
  verified: boolean;
  batch_size: number;
  closed: boolean;
  pushed: boolean;
  idempotent: boolean;
  warnings: string[];
};

export type SessionSyncInput = {
  /** A session's id or branch. Default: the one that owns this worktree */
  session?: string | undefined;
  /** Replay the session's commits on the target instead of merging */
  rebase?: boolean | undefined;
  /** On a conflict, leave the markers in the files to work on */
  resolve?: boolean | undefined;
};

export type SessionSyncResult = Success & {
  session_id: string;
  branch: string;
  target: string;
  target_sha: string;
  previous_head: string;
  head: string;
  method: "up-to-date" | "fast-forward" | "merge" | "rebase";
  updated_paths: string[];
  carried_paths: string[];
  idempotent: boolean;
};

export type ForecastInput = {
  /** Only the pairs that this session is in */
  session?: string | undefined;
};

export type ForecastResult = Success & {
  conflicts: Array<{
    branches: string[];
    paths: string[];
    with_target: boolean;
  }>;
  overlaps: Array<{
    branches: string[];
    paths: string[];
    with_target: boolean;
  }>;
  sessions: number;
  warnings: string[];
};

export type QueueInput = {
  /** Include finished ones, newest first */
  all?: boolean | undefined;
  /** How many to list. Default: 256 */
  limit?: number | undefined;
  /** How many to skip */
  offset?: number | undefined;
};

export type QueueResult = Success & {
  entries: Array<{
    entry_id: string;
    session_id: string;
    branch: string;
    target: string;
    commit_sha: string;
    method: "merge" | "squash" | "take-in";
    state: "waiting" | "checking" | "landed" | "failed" | "withdrawn";
    landed_sha: string | null;
    code: string | null;
    created_at: string;
    updated_at: string;
  }>;
  total: number;
  truncated: boolean;
};

export type RunInput = {
  /** Only these tasks, and what they wait for */
  tasks?: string[] | undefined;
  /** How many workers run at once on this host. In a team, 0 leaves all to the others. Default: 4 */
  jobs?: number | undefined;
  /** The agent for tasks that name none: claude, codex or a configured one. Default: the only one there is */
  agent?: string | undefined;
  /** Land what waits on the review branch, then work on the target directly */
  land?: boolean | undefined;
  /** Run every worker in the sandbox */
  sandbox?: boolean | undefined;
  /** The most that this run may spend, in US dollars */
  max_cost?: number | undefined;
  /** Do not fetch the target's upstream first */
  offline?: boolean | undefined;
  /** Check the plan and the agents, and show the order */
  dry_run?: boolean | undefined;
};

export type RunResult = Success & {
  branch: string;
  target: string;
  dry_run: boolean;
  awaits_review: boolean;
  tasks: Array<{
    task: string;
    state: "queued" | "assigned" | "running" | "reported" | "accepted" | "correction" | "blocked" | "stopped";
    attempts: number;
    landed: boolean;
    seconds: number | null;
    cost_usd: number | null;
    code: string | null;
    reason: string | null;
    next_action: NextAction | null;
  }>;
  warnings: string[];
};

export type TaskAddInput = {
  /** The file's name without .md */
  task: string;
  /** Default: the name */
  title?: string | undefined;
  /** One line, for the index */
  description?: string | undefined;
  /** What the worker is to do, in Markdown */
  brief?: string | undefined;
  /** Something that is true once it is done */
  outcomes?: string[] | undefined;
  /** A file, folder or pattern that it may write, from the repository's root */
  scope?: string[] | undefined;
  /** It may write nothing */
  read_only?: boolean | undefined;
  /** A part of the scope that it may not write */
  exclude?: string[] | undefined;
  /** An input that must not change under it */
  frozen?: string[] | undefined;
  /** A task that it depends on */
  after?: string[] | undefined;
  /** A command that its work must pass. Default: the configured verify */
  verify?: string[] | undefined;
  /** How often it may be tried again */
  retries?: number | undefined;
  /** The agent that works it */
  agent?: string | undefined;
  /** The model to ask for */
  model?: string | undefined;
  /** How long one attempt may take, such as 20m */
  timeout?: string | undefined;
  /** Its worker runs in the sandbox */
  sandbox?: boolean | undefined;
};

export type TaskAddResult = Success & {
  task: string;
  state: "draft" | "queued" | "assigned" | "running" | "reported" | "accepted" | "correction" | "blocked" | "stopped";
  attempt: number;
  file: string;
};

export type TaskListInput = {
  /** Only those in this state */
  state?: "draft" | "queued" | "assigned" | "running" | "reported" | "accepted" | "correction" | "blocked" | "stopped" | undefined;
  /** Only those that wait on the review branch, and that the target lacks */
  in_review?: boolean | undefined;
  /** How many to list. Default: 1000 */
  limit?: number | undefined;
  /** How many to skip */
  offset?: number | undefined;
};

export type TaskListResult = Success & {
  tasks: Array<{
    task: string;
    title: string;
    state: "draft" | "queued" | "assigned" | "running" | "reported" | "accepted" | "correction" | "blocked" | "stopped";
    attempt: number;
    after: string[];
    session_id: string | null;
    landed_on: string | null;
  }>;
  target?: string | undefined;
  total: number;
  truncated: boolean;
  warnings: string[];
};

export type TaskShowInput = {
  /** The task's stem. Default: the one of this worktree */
  task?: string | undefined;
};

export type TaskShowResult = Success & {
  task: string;
  title: string;
  state: "draft" | "queued" | "assigned" | "running" | "reported" | "accepted" | "correction" | "blocked" | "stopped";
  attempt: number;
  after: string[];
  session_id: string | null;
  landed_on: string | null;
  finished: boolean;
  accepted: boolean;
  runtime_released: boolean | null;
  landed: boolean;
  file: string | null;
  worktree: string | null;
  evidence: string | null;
  retries_used: number;
  waiting_for: string[];
  plan: {
    task: string;
    title: string;
    description: string | null;
    scope: string[] | null;
    exclude: string[];
    after: string[];
    verify: string[];
    frozen: string[];
    retries: number;
    agent: string | null;
    model: string | null;
    method: string | null;
    timeout: number | null;
    sandbox: boolean;
    review: string | null;
    rollback: string | null;
    outcomes: string[];
  };
  attempts: Array<{
    task: string;
    attempt: number;
    dispatched_at: string;
    plan: {
      task: string;
      title: string;
      description: string | null;
      scope: string[] | null;
      exclude: string[];
      after: string[];
      verify: string[];
      frozen: string[];
      retries: number;
      agent: string | null;
      model: string | null;
      method: string | null;
      timeout: number | null;
      sandbox: boolean;
      review: string | null;
      rollback: string | null;
      outcomes: string[];
    };
    plan_sha256: string;
    session_id: string;
    branch: string;
    target: string;
    base: string;
    upstream: string | null;
    head: string;
    inputs: Array<{
      path: string;
      digest: string;
      from: "base" | "checkout";
    }>;
    inputs_left_changed: string[];
    model: {
      policy: "STANDARD" | "EXTENDED" | "ROUTED";
      requested: string | null;
      agent: string | null;
      fingerprint: string;
    };
    client: string | null;
    client_version: string;
    context_sha256: string;
    delivery: {
      message_id: string;
      payload_sha256: string;
      idempotency_key: string;
    };
    start: {
      started_at: string;
      fencing_epoch: number;
      context_sha256: string;
      session_id: string;
      branch: string;
      head: string;
      inputs: Array<{
        path: string;
        digest: string;
        from: "base" | "checkout";
      }>;
    } | null;
    launch: {
      sandboxed: boolean;
      ending: {
        exit_code: number | null;
        signal: string | null;
        stopped: "timeout" | "interrupted" | "rotation" | null;
        commit_problem: string | null;
        usage: {
          actual_model: string;
          input_tokens: number | "unknown" | "unsupported";
          output_tokens: number | "unknown" | "unsupported";
          cost_usd: number | "unknown" | "unsupported";
        };
      } | null;
    } | null;
    conversation: {
      client: string;
      id: string;
      transcript: string | null;
    } | null;
    health: Array<{
      event: "START" | "AFTER_COMPACTION" | "MATERIAL_TRANSITION" | "BEFORE_CLOSEOUT";
      at: string;
      status: "HEALTHY" | "WARNING" | "ROTATE_REQUIRED" | "UNKNOWN" | "UNSUPPORTED";
      reasons: string[];
      reading: {
        minutes: number | "unknown" | "unsupported";
        compactions: number | "unknown" | "unsupported";
        tokens: number | "unknown" | "unsupported";
        cost_usd: number | "unknown" | "unsupported";
      };
    }>;
    report: {
      reported_at: string;
      fencing_epoch: number;
      result: "FINISHED" | "BLOCKED" | "FAILED" | "OWNER_DECISION_REQUIRED" | "INPUT_CHANGED" | "LEASE_CONFLICT";
      summary: string;
      next_action: string | null;
      review_notes: string | null;
      rollback: string;
      head: string | null;
      commits: string[];
      paths: string[];
      checks: string[];
      requested_model: string | null;
      actual_model: string;
      input_tokens: number | "unknown" | "unsupported";
      output_tokens: number | "unknown" | "unsupported";
      cost_usd: number | "unknown" | "unsupported";
      sources: Record<string, "tool" | "client" | "worker">;
    } | null;
    audit: {
      audited_at: string;
      commit: string | null;
      checks: Array<{
        id: "turn" | "identity" | "scope" | "inputs" | "verify" | "health" | "runtime" | "effects" | "lease" | "delivery";
        status: "pass" | "fail" | "unknown" | "unsupported";
        summary: string;
        evidence: Record<string, unknown>;
      }>;
      warnings: string[];
    } | null;
    failure: {
      cause: "audit" | "landing" | "expired" | "interrupted" | "revoked" | "rotation";
      findings: string[];
      fingerprint: string;
      evidence: string;
      checkpoint: {
        head: string;
        tree: string;
        uncommitted: string[];
      } | null;
      recovery_owner: "worker" | "coordinator" | "owner";
      rollback: "not-run" | "succeeded" | "failed";
    } | null;
  }>;
  warnings: string[];
};

export type TaskReadyInput = {
  /** The branch that their dependencies must be on. Default: the repository's target */
  target?: string | undefined;
  /** How many to list. Default: 1000 */
  limit?: number | undefined;
  /** How many to skip */
  offset?: number | undefined;
};

export type TaskReadyResult = Success & {
  target: string;
  tasks: Array<{
    task: string;
    state: "queued" | "assigned" | "running" | "reported" | "accepted" | "correction" | "blocked" | "stopped";
    attempt: number;
    title: string;
    scope: string[];
  }>;
  total: number;
  truncated: boolean;
  held: number;
};

export type TaskGraphInput = Record<string, never>;

export type TaskGraphResult = Success & {
  mermaid: string;
};

export type TaskValidateInput = Record<string, never>;

export type TaskValidateResult = Success & {
  tasks: number;
  drafts: number;
  warnings: string[];
};

export type TaskDispatchInput = {
  /** The task's stem: its file's name without .md */
  task: string;
  /** The branch to build and land on, such as hedgerow/review. Default: that of its session, else the repository's */
  target?: string | undefined;
  /** Do not fetch the target's upstream first */
  offline?: boolean | undefined;
  /** The model to ask for. Default: the task's */
  model?: string | undefined;
  /** Default: ROUTED with a model, STANDARD without */
  model_policy?: "STANDARD" | "EXTENDED" | "ROUTED" | undefined;
  /** A repeat with the same key returns the same packet */
  idempotency_key?: string | undefined;
};

export type TaskDispatchResult = Success & {
  task: string;
  state: "queued" | "assigned" | "running" | "reported" | "accepted" | "correction" | "blocked" | "stopped";
  attempt: number;
  session_id: string;
  branch: string;
  target: string;
  base: string;
  context_sha256: string;
  model: {
    policy: "STANDARD" | "EXTENDED" | "ROUTED";
    requested: string | null;
    agent: string | null;
    fingerprint: string;
  };
  delivery: {
    message_id: string;
    payload_sha256: string;
    idempotency_key: string;
  };
  worktree: string;
  packet: string;
  idempotent: boolean;
  warnings: string[];
};

export type TaskStartInput = {
  /** The task's stem. Default: the one of this worktree */
  task?: string | undefined;
  /** The hash that the packet gives */
  context_sha256: string;
};

export type TaskStartResult = Success & {
  task: string;
  state: "queued" | "assigned" | "running" | "reported" | "accepted" | "correction" | "blocked" | "stopped";
  attempt: number;
  fencing_epoch: number;
  manifest: {
    started_at: string;
    fencing_epoch: number;
    context_sha256: string;
    session_id: string;
    branch: string;
    head: string;
    inputs: Array<{
      path: string;
      digest: string;
      from: "base" | "checkout";
    }>;
  };
};

export type TaskHeartbeatInput = {
  /** The task's stem. Default: the one of this worktree */
  task?: string | undefined;
  /** Refuse unless this is the current epoch */
  epoch?: number | undefined;
};

export type TaskHeartbeatResult = Success & {
  task: string;
  state: "queued" | "assigned" | "running" | "reported" | "accepted" | "correction" | "blocked" | "stopped";
  attempt: number;
  expires_at: string;
};

export type TaskReportInput = {
  /** The task's stem. Default: the one of this worktree */
  task?: string | undefined;
  /** The epoch that `task start` gave */
  epoch: number;
  /** How it ended */
  result: "FINISHED" | "BLOCKED" | "FAILED" | "OWNER_DECISION_REQUIRED" | "INPUT_CHANGED" | "LEASE_CONFLICT";
  /** What was done, or what is in the way */
  summary: string;
  /** What you recommend next */
  next_action?: string | undefined;
  /** What a reviewer should look at */
  review_notes?: string | undefined;
  /** How to undo the attempt. It is recorded, and never run */
  rollback?: string | undefined;
};

export type TaskReportResult = Success & {
  task: string;
  state: "queued" | "assigned" | "running" | "reported" | "accepted" | "correction" | "blocked" | "stopped";
  attempt: number;
  report: {
    reported_at: string;
    fencing_epoch: number;
    result: "FINISHED" | "BLOCKED" | "FAILED" | "OWNER_DECISION_REQUIRED" | "INPUT_CHANGED" | "LEASE_CONFLICT";
    summary: string;
    next_action: string | null;
    review_notes: string | null;
    rollback: string;
    head: string | null;
    commits: string[];
    paths: string[];
    checks: string[];
    requested_model: string | null;
    actual_model: string;
    input_tokens: number | "unknown" | "unsupported";
    output_tokens: number | "unknown" | "unsupported";
    cost_usd: number | "unknown" | "unsupported";
    sources: Record<string, "tool" | "client" | "worker">;
  };
  idempotent: boolean;
};

export type TaskAuditInput = {
  /** The task's stem: its file's name without .md */
  task: string;
};

export type TaskAuditResult = Success & {
  task: string;
  state: "queued" | "assigned" | "running" | "reported" | "accepted" | "correction" | "blocked" | "stopped";
  attempt: number;
  branch: string;
  commit: string | null;
  checks: Array<{
    id: "turn" | "identity" | "scope" | "inputs" | "verify" | "health" | "runtime" | "effects" | "lease" | "delivery";
    status: "pass" | "fail" | "unknown" | "unsupported";
    summary: string;
    evidence: Record<string, unknown>;
  }>;
  evidence: string;
  warnings: string[];
};

export type TaskAcceptInput = {
  /** The task's stem: its file's name without .md */
  task: string;
  /** A file or folder in the main checkout that you changed yourself, from its root */
  owner_edits?: string[] | undefined;
};

export type TaskAcceptResult = Success & {
  task: string;
  state: "queued" | "assigned" | "running" | "reported" | "accepted" | "correction" | "blocked" | "stopped";
  attempt: number;
  branch: string;
  commit: string | null;
  checks: Array<{
    id: "turn" | "identity" | "scope" | "inputs" | "verify" | "health" | "runtime" | "effects" | "lease" | "delivery";
    status: "pass" | "fail" | "unknown" | "unsupported";
    summary: string;
    evidence: Record<string, unknown>;
  }>;
  evidence: string;
  warnings: string[];
};

export type TaskRevokeInput = {
  /** The task's stem. Default: the one of this worktree */
  task?: string | undefined;
  /** Why, for the next attempt to read */
  reason?: string | undefined;
};

export type TaskRevokeResult = Success & {
  task: string;
  state: "queued" | "assigned" | "running" | "reported" | "accepted" | "correction" | "blocked" | "stopped";
  attempt: number;
};

export type TaskRetryInput = {
  /** The task's stem: its file's name without .md */
  task: string;
  /** What is new. The next worker reads it, and a task that failed twice in one way needs it */
  evidence?: string | undefined;
};

export type TaskRetryResult = Success & {
  task: string;
  state: "queued" | "assigned" | "running" | "reported" | "accepted" | "correction" | "blocked" | "stopped";
  attempt: number;
};

export type TaskStopInput = {
  /** The task's stem: its file's name without .md */
  task: string;
  /** Make that session an ordinary one, to finish and land by hand. It also works once the task is stopped */
  unbind?: boolean | undefined;
};

export type TaskStopResult = Success & {
  task: string;
  state: "queued" | "assigned" | "running" | "reported" | "accepted" | "correction" | "blocked" | "stopped";
  attempt: number;
  warnings: string[];
};

export type TaskReopenInput = {
  /** The task's stem: its file's name without .md */
  task: string;
};

export type TaskReopenResult = Success & {
  task: string;
  state: "queued" | "assigned" | "running" | "reported" | "accepted" | "correction" | "blocked" | "stopped";
  attempt: number;
};

export type TaskRollbackInput = {
  /** The task's stem: its file's name without .md */
  task: string;
};

export type TaskRollbackResult = Success & {
  task: string;
  state: "queued" | "assigned" | "running" | "reported" | "accepted" | "correction" | "blocked" | "stopped";
  attempt: number;
};

export type TaskHealthInput = {
  /** Whose worker to measure. Default: this worktree's, or else the calling conversation itself */
  task?: string | undefined;
  /** The occasion. Default: MATERIAL_TRANSITION */
  event?: "START" | "AFTER_COMPACTION" | "MATERIAL_TRANSITION" | "BEFORE_CLOSEOUT" | undefined;
};

export type TaskHealthResult = Success & {
  task: string | null;
  state: "queued" | "assigned" | "running" | "reported" | "accepted" | "correction" | "blocked" | "stopped" | null;
  attempt: number | null;
  event: "START" | "AFTER_COMPACTION" | "MATERIAL_TRANSITION" | "BEFORE_CLOSEOUT";
  at: string;
  status: "HEALTHY" | "WARNING" | "ROTATE_REQUIRED" | "UNKNOWN" | "UNSUPPORTED";
  reasons: string[];
  reading: {
    minutes: number | "unknown" | "unsupported";
    compactions: number | "unknown" | "unsupported";
    tokens: number | "unknown" | "unsupported";
    cost_usd: number | "unknown" | "unsupported";
  };
  advice: string;
};

export type TaskRotateInput = {
  /** Whose worker hands over. Default: this worktree's, or else the calling coordinator itself */
  task?: string | undefined;
  /** What the successor needs to know */
  note?: string | undefined;
};

export type TaskRotateResult = Success & {
  handover_id: string;
  title: string;
  goal_file: string;
  handoff_file: string;
};

export type TaskTakeoverInput = {
  /** The id that `task rotate` gave */
  handover: string;
  /** The owner approves. Not needed where "health" sets "rotation" to "automatic" */
  approve?: boolean | undefined;
};

export type TaskTakeoverResult = Success & {
  handover_id: string;
  goal_file: string;
  handoff_file: string;
  task: string | null;
  successor: string;
};

export type TaskArchiveInput = {
  /** The task's filename without .md */
  stem?: string | undefined;
  /** Choose the task whose last pull request this is */
  pull_request?: number | undefined;
  /** The project's root, which holds .hedgerow. Default: the main worktree */
  root?: string | undefined;
};

export type TaskArchiveResult = Success & {
  task: string;
  closed: number;
  cut: number;
  file: {
    from: string;
    to: string;
  };
  plan: {
    from: string;
    to: string;
  } | null;
  ready: {
    from: string;
    to: string;
  } | null;
  warnings: string[];
};

export type TaskPlanLinkInput = {
  /** The stem and the plan, in that order */
  arguments?: string[] | undefined;
  /** The task's filename without .md */
  stem?: string | undefined;
  /** A plan's slug, or its path from the project's root or from .hedgerow/tasks */
  plan?: string | undefined;
  /** The project's root, which holds .hedgerow. Default: the main worktree */
  root?: string | undefined;
};

export type TaskPlanLinkResult = Success & {
  task: string;
  plan: string;
  action: "added" | "corrected" | "unchanged";
  previous: string | null;
};

export type TaskPullRequestInput = {
  /** The number and the stem, in that order */
  arguments?: string[] | undefined;
  /** The pull request's number */
  number?: number | undefined;
  /** The task's filename without .md */
  stem?: string | undefined;
  /** Choose the task that names this plan, instead of giving a stem */
  plan?: string | undefined;
  /** The project's root, which holds .hedgerow. Default: the main worktree */
  root?: string | undefined;
};

export type TaskPullRequestResult = Success & {
  task: string;
  pull_request: number;
  action: "added" | "appended" | "corrected" | "unchanged";
  previous: string | null;
};

export type RecordsValidateInput = {
  /** One of plans, groundwork, intake, memory, standards, teach. Default: all that exist */
  kind?: string | undefined;
  /** The project's root, which holds .hedgerow. Default: the main worktree */
  root?: string | undefined;
};

export type RecordsValidateResult = Success & {
  checked: Array<{
    kind: string;
    records: number;
    findings: number;
  }>;
  findings: Array<{
    kind: string;
    subject: string;
    file: string;
    line: number | null;
    message: string;
  }>;
};

export type RecordsMigrateInput = {
  /** One of plans, groundwork, intake, memory, standards, teach. Default: all that exist */
  kind?: string | undefined;
  /** Make the repairs. Without it, they are findings */
  write?: boolean | undefined;
  /** The project's root, which holds .hedgerow. Default: the main worktree */
  root?: string | undefined;
};

export type RecordsMigrateResult = Success & {
  repaired: Array<{
    kind: string;
    subject: string;
    file: string;
    line: number | null;
    message: string;
  }>;
  findings: Array<{
    kind: string;
    subject: string;
    file: string;
    line: number | null;
    message: string;
  }>;
};

export type RecordsOrdinalInput = {
  /** The kind and the slug, in that order */
  arguments?: string[] | undefined;
  /** intake or groundwork */
  kind?: string | undefined;
  /** The folder's name after its number, in kebab-case */
  slug?: string | undefined;
  /** Reserve the number, and make the folder */
  claim?: boolean | undefined;
  /** The project's root, which holds .hedgerow. Default: the main worktree */
  root?: string | undefined;
};

export type RecordsOrdinalResult = Success & {
  ordinal: string;
  path: string;
  claimed: boolean;
};

export type RecordsSizeInput = {
  /** The project's root, which holds .hedgerow. Default: the main worktree */
  root?: string | undefined;
};

export type RecordsSizeResult = Success & {
  folders: Array<{
    folder: string;
    files: number;
    bytes: number;
    last_7_days: number;
    last_30_days: number;
    oldest: string | null;
    newest: string | null;
  }>;
};

export type RecordsPruneTmpInput = {
  /** How long nothing in it may have changed. Default: 14 */
  older_than?: number | undefined;
  /** Delete them. Without it, they are only listed */
  write?: boolean | undefined;
  /** The project's root, which holds .hedgerow. Default: the main worktree */
  root?: string | undefined;
};

export type RecordsPruneTmpResult = Success & {
  older_than: number;
  deleted: boolean;
  candidates: Array<{
    paths: string[];
    files: number;
    bytes: number;
    newest: string;
  }>;
};

export type RecordsInitInput = {
  /** A private Git repository that holds only the records */
  url: string;
  /** The project's root, which holds .hedgerow. Default: the main worktree */
  root?: string | undefined;
};

export type RecordsInitResult = Success & {
  store: string;
  remote: string;
  previous: string | null;
  warnings: string[];
};

export type RecordsPushInput = {
  /** The project's root, which holds .hedgerow. Default: the main worktree */
  root?: string | undefined;
};

export type RecordsPushResult = Success & {
  commit: string | null;
  committed: boolean;
  pushed: boolean;
  new_folders: string[];
  added: string[];
  changed: string[];
  removed: string[];
  dropped: string[];
  warnings: string[];
};

export type RecordsPullInput = {
  /** On a conflict, keep the local file and save the other version beside it */
  keep_both?: boolean | undefined;
  /** The project's root, which holds .hedgerow. Default: the main worktree */
  root?: string | undefined;
};

export type RecordsPullResult = Success & {
  commit: string;
  added: string[];
  changed: string[];
  removed: string[];
  kept_both: Array<{
    path: string;
    theirs: string | null;
  }>;
};

export type SkillsAuditInput = {
  /** A project, a skill or a folder of skills. Default: the current folder */
  path?: string | undefined;
  /** Check the house style too */
  house?: boolean | undefined;
  /** Check only that each skill has a REQUIREMENT.md, and print nothing on a pass */
  requirements_only?: boolean | undefined;
};

export type SkillsAuditResult = Success & {
  rules: "spec" | "house" | "requirements";
  skills: string[];
  findings: Array<{
    kind: string;
    subject: string;
    file: string;
    line: number | null;
    message: string;
    rule: string;
    source: "spec" | "house";
    date?: string | undefined;
  }>;
  notes: Array<{
    subject: string;
    file: string;
    line: number | null;
    message: string;
  }>;
  not_judged: string[];
};

export type SessionExportInput = {
  /** A session's id or branch. Default: the one that owns this worktree */
  session?: string | undefined;
  /** The file to write, which must not exist. Default: one in .hedgerow/tmp/exports */
  out?: string | undefined;
  /** Then put the session in the trash, so that one owner remains */
  move?: boolean | undefined;
};

export type SessionExportResult = Success & {
  bundle: string;
  bytes: number;
  credentials: string[];
  session: SessionRecord;
  head: string;
  changed_paths: number;
  claims: number;
  task: string | null;
  conversations: string[];
  handoff: string | null;
  ignored: string[];
  moved: boolean;
  warnings: string[];
};

export type SessionImportInput = {
  /** The bundle's file */
  bundle: string;
  /** Another name for its branch */
  branch?: string | undefined;
  /** Another branch for it to land on */
  target?: string | undefined;
  /** Import a task's work as an ordinary session */
  without_task?: boolean | undefined;
};

export type SessionImportResult = Success & {
  session_id: string;
  label: string | null;
  host: string;
  repository: string;
  worktree: string;
  worktree_root: string;
  branch: string;
  target: string;
  base_revision: string;
  port: number;
  setup: "pending" | "done" | "failed";
  state: "new" | "active" | "closing" | "closed" | "stale";
  created_at: string;
  updated_at: string;
  terminal_operation: "close" | "discard" | "gc" | null;
  source_session_id: string;
  head: string;
  conversations: Array<{
    conversation_id: string;
    client: "claude" | "codex";
    transcript: string;
  }>;
  task: {
    task: string;
    state: "queued" | "assigned" | "running" | "reported" | "accepted" | "correction" | "blocked" | "stopped";
    attempt: number;
  } | null;
  handoff: string | null;
  behind: Array<"REPOSITORY_BEHIND" | "RECORDS_BEHIND">;
  routes: Array<{
    id: "resume" | "fresh";
    why: string;
    cwd: string;
    argv: string[];
    command: string;
  }>;
  warnings: string[];
};

export type ConversationListInput = {
  /** Only those on this branch, with whatever else uses it */
  branch?: string | undefined;
  /** The repository of that branch. Default: this one */
  repository?: string | undefined;
  /** Only the conversation that is calling */
  self?: boolean | undefined;
};

export type ConversationListResult = Success & {
  conversations: Array<{
    conversation_id: string | null;
    client: "claude" | "codex";
    session_id: string | null;
    name: string | null;
    pid: number;
    cwd: string | null;
    status: string | null;
    started_at: string | null;
    branch: string | null;
    repository: string | null;
    unresolved: "DETACHED_HEAD" | "NOT_GIT_REPOSITORY" | "GIT_SPAWN_FAILED" | null;
    status_updated_at: string | null;
    status_dwell_ms: number | null;
  }>;
  confidence: "confirmed" | "unverified";
  branch: string | null;
  repository: string | null;
  worktree: string | null;
  refs: string[] | null;
  claimed: boolean | null;
  roster_readable: boolean | null;
  refs_readable: boolean | null;
  warnings: string[];
};

export type ConversationExportInput = {
  /** The id that Claude Code or Codex gave the conversation */
  id: string;
  /** The file to write, which must not exist. Default: one in .hedgerow/tmp/exports */
  out?: string | undefined;
};

export type ConversationExportResult = Success & {
  bundle: string;
  bytes: number;
  credentials: string[];
  transcript: string;
  format: number;
  conversation_id: string;
  client: "claude" | "codex";
  file_name: string;
  title: string | null;
  cwd: string | null;
  root: string;
  origin: string | null;
  branch: string | null;
  head: string | null;
  records_head: string | null;
  compacted: boolean;
  live: boolean;
  handoff: string | null;
  handoff_committed: boolean;
  recommend: "handoff" | "transcript";
  warnings: string[];
};

export type ConversationImportInput = {
  /** The bundle's file */
  bundle: string;
  /** The project's root, which holds .hedgerow. Default: the main worktree */
  root?: string | undefined;
};

export type ConversationImportResult = Success & {
  conversation_id: string;
  client: "claude" | "codex";
  root: string;
  folder: string;
  transcript: string;
  extended: boolean;
  handoff: string | null;
  recommend: "handoff" | "transcript";
  behind: Array<"REPOSITORY_BEHIND" | "RECORDS_BEHIND">;
  routes: Array<{
    id: "resume" | "fresh";
    why: string;
    cwd: string;
    argv: string[];
    command: string;
  }>;
  warnings: string[];
};

export type TeachOpenInput = {
  /** The course's name, in kebab-case */
  topic: string;
  /** What the course is about, in a sentence */
  subject: string;
  /** What the learner knows already */
  starting_point: string;
  /** Something that the learner can do at the end */
  success: string[];
  /** Something that the course leaves out */
  out_of_scope?: string[] | undefined;
  /** Its title. Default: the topic in sentence case */
  title?: string | undefined;
  /** Its date. Default: today */
  date?: string | undefined;
  /** The project's root, which holds .hedgerow. Default: the main worktree */
  root?: string | undefined;
};

export type TeachOpenResult = Success & {
  root: string;
  ordinal: string;
  folder: string;
  path: string;
  files: string[];
};

export type TeachListInput = {
  /** A course's topic, or its folder's name. Default: every course */
  topic?: string | undefined;
  /** The project's root, which holds .hedgerow. Default: the main worktree */
  root?: string | undefined;
};

export type TeachListResult = Success & {
  root: string;
  workspaces: Array<{
    folder: string;
    topic: string;
    title: string;
    lessons: number;
    records: number;
    reference: number;
    terms: number;
    missing: string[];
    due: Array<{
      item: string;
      date: string;
      rung: number;
      overdue: boolean;
      record: string;
      hit: string;
      miss: string;
    }>;
    files?: {
      lessons: string[];
      records: string[];
      reference: string[];
    } | undefined;
    glossary?: Array<{
      term: string;
      definition: string;
    }> | undefined;
  }>;
  next: string;
};

export type TeachLessonInput = {
  /** A course's topic, or its folder's name */
  topic: string;
  /** The lesson's name, in kebab-case */
  slug: string;
  /** How many questions its quiz has */
  questions: number;
  /** How many options each question has. Default: 4 */
  options?: number | undefined;
  /** The project's root, which holds .hedgerow. Default: the main worktree */
  root?: string | undefined;
};

export type TeachLessonResult = Success & {
  root: string;
  lesson: string;
  path: string;
  success: string[];
  quiz: Array<{
    order: number[];
    answer: number;
  }>;
  template: string;
};

export type TeachRenderInput = {
  /** The blocks. Default: standard input */
  blocks: string | unknown[];
};

export type TeachRenderResult = Success & {
  html: string;
};

export type TeachStylesheetInput = {
  /** A course's topic, or its folder's name */
  topic: string;
  /** Replace course.css too, losing what it holds */
  force?: boolean | undefined;
  /** The project's root, which holds .hedgerow. Default: the main worktree */
  root?: string | undefined;
};

export type TeachStylesheetResult = Success & {
  root: string;
  base: string;
  course: string;
  written: string[];
};

export type TeachNavInput = {
  /** A course's topic, or its folder's name. Default: every course */
  topic?: string | undefined;
  /** The project's root, which holds .hedgerow. Default: the main worktree */
  root?: string | undefined;
};

export type TeachNavResult = Success & {
  root: string;
  url: string;
  workspaces: string[];
  lessons: number;
  reference: number;
  changed: number;
  removed: string[];
  skipped: Array<{
    file: string;
    reason: string;
    missing?: string | undefined;
  }>;
  unresolved: Array<{
    file: string;
    lesson: string;
  }>;
  warnings: string[];
};

export type TeamJoinInput = {
  /** What the others call this clone. Default: the machine's name, made unique */
  host?: string | undefined;
  /** The Git remote that all hosts share. Default: the only one, or origin */
  remote?: string | undefined;
  /** Name the team. Default: the identity that the remote keeps in refs/hedgerow/team */
  team?: string | undefined;
  /** Leave this clone's task records behind, where the team has its own of the same names */
  leave_tasks?: boolean | undefined;
};

export type TeamJoinResult = Success & {
  team: string;
  host: string;
  remote: string | null;
  moved: {
    sessions: number;
    claims: number;
    tasks: number;
    events: number;
  };
  idempotent: boolean;
  warnings: string[];
};

export type WorkInput = {
  /** How many workers run at once. Default: 4 */
  jobs?: number | undefined;
  /** An agent whose tasks to take, such as claude. Default: those under agents in hedgerow.json */
  agents?: string[] | undefined;
  /** Exit once a run has come and gone */
  until_done?: boolean | undefined;
};

export type WorkResult = Success & {
  host: string;
  tasks: Array<{
    task: string;
    outcome: "done" | "left" | "held" | "given-up";
  }>;
  warnings: string[];
};

export type TeamStatusInput = Record<string, never>;

export type TeamStatusResult = Success & {
  team: string | null;
  remote: string | null;
  hosts: Array<{
    host: string;
    current: boolean;
    joined_at: string;
    sessions: number;
    claims: number;
    last_activity: string | null;
    working: boolean;
  }>;
};

export type SparesFillInput = {
  /** How many the pool should hold. Default: the configured `spares`, else 1 */
  count?: number | undefined;
};

export type SparesFillResult = Success & {
  created: number;
  spares: string[];
};

export type SparesClearInput = Record<string, never>;

export type SparesClearResult = Success & {
  removed: number;
  warnings: string[];
};

export type GcInput = {
  /** Only report, which is the default */
  dry_run?: boolean | undefined;
  /** Retire the candidates */
  apply?: boolean | undefined;
  /** Also take sessions that made commits and are ready to close */
  merged?: boolean | undefined;
};

export type GcResult = Success & {
  apply: boolean;
  candidates: Array<{
    session_id: string;
    branch: string;
    worktree: string;
    reason: "interrupted-create" | "interrupted-close" | "worktree-gone" | "merged";
  }>;
  cleaned: Array<{
    session_id: string;
    branch: string;
    worktree: string;
    reason: "interrupted-create" | "interrupted-close" | "worktree-gone" | "merged";
  }>;
  blocked: Array<{
    session_id: string;
    branch: string;
    worktree: string;
    reason: "interrupted-create" | "interrupted-close" | "worktree-gone" | "merged";
    code: string;
    codes: string[];
    message: string;
    recovery_hints: NextAction[];
  }>;
  suspected: Array<{
    session_id: string;
    branch: string;
    worktree: string;
    idle_hours: number;
  }>;
};

export type TrashListInput = {
  /** How many to list. Default: 64 */
  limit?: number | undefined;
  /** How many to skip */
  offset?: number | undefined;
};

export type TrashListResult = Success & {
  entries: Array<{
    session_id: string;
    label: string | null;
    host: string;
    repository: string;
    worktree: string;
    worktree_root: string;
    branch: string;
    target: string;
    base_revision: string;
    port: number;
    setup: "pending" | "done" | "failed";
    state: "new" | "active" | "closing" | "closed" | "stale";
    created_at: string;
    updated_at: string;
    terminal_operation: "close" | "discard" | "gc" | null;
    retired_at: string;
    head: string | null;
    path: string | null;
    kept: string[];
    slimmed: boolean;
  }>;
  total: number;
  truncated: boolean;
};

export type TrashSlimInput = {
  /** A session's id or branch. Default: every entry */
  session?: string | undefined;
};

export type TrashSlimResult = Success & {
  slimmed: string[];
};

export type TrashPurgeInput = {
  /** A session's id or branch */
  session?: string | undefined;
  /** Every entry retired at least this long ago */
  older_than?: number | undefined;
};

export type TrashPurgeResult = Success & {
  purged: Array<{
    session_id: string;
    branch: string;
    kept_refs: string[];
  }>;
  idempotent: boolean;
};

export type DoctorInput = {
  /** Make the repairs that lose nothing. Without it, nothing changes */
  fix?: boolean | undefined;
};

export type DoctorResult = Success & {
  checks: Array<{
    id: string;
    status: "pass" | "warn" | "fail";
    summary: string;
    findings: Array<{
      kind: string;
      message: string;
      session_id: string | null;
      fixed: boolean;
      next_action: NextAction | null;
    }>;
  }>;
  sandbox: {
    platform_supported: boolean;
    ready: boolean;
    missing_required: string[];
    capabilities: Array<{
      id: string;
      required: boolean;
      status: "enforced" | "available" | "reduced-defense" | "incompatible" | "error";
      detail: string;
      abi?: number | undefined;
    }>;
  };
};

export type MigrateInput = Record<string, never>;

export type MigrateResult = Success & {
  store: string;
  from_version: number | null;
  to_version: number;
  migrated: boolean;
};

export type CapabilitiesInput = Record<string, never>;

export type CapabilitiesResult = Success & {
  contract_id: string;
  package_version: string;
  commands: Array<{
    name: string;
    aliases: string[];
    summary: string;
    description: string | null;
    effect: string;
    usage: string;
    options: Array<{
      field: string;
      syntax: string;
      description: string;
      required: boolean;
      repeatable: boolean;
    }>;
    input_schema: Record<string, unknown>;
    result_schema: Record<string, unknown>;
    result_version: number;
    codes: string[];
  }>;
  codes: Array<{
    code: string;
    exit: number;
    meaning: string;
  }>;
  claim_rules_version: number;
  claim_modes: string[];
  claim_matrix: Array<{
    held: Mode;
    asked: Mode;
    compatible: boolean;
  }>;
  operation_policy: Array<{
    operation: string;
    required_access: Mode;
  }>;
  lifecycles: Record<string, unknown>;
  sandbox: Record<string, unknown>;
  limits: Record<string, number>;
  config_schema: Record<string, unknown>;
};

export type CompletionInput = {
  /** The shell */
  shell: "bash" | "zsh" | "fish";
};

export type CompletionResult = Success & {
  shell: string;
  script: string;
};
