export const EXIT = { done: 0, usage: 2, refused: 3, unavailable: 4, faults: 5, bug: 70 } as const;

const { usage, refused, unavailable, faults, bug } = EXIT;

/** Every code that a command can raise, with its exit status and meaning. */
export const CODES = {
  UNKNOWN_COMMAND: [usage, "No command has that name"],
  INVALID_ARGUMENT: [usage, "An argument is unknown, malformed or at odds with another"],
  MISSING_ARGUMENT: [usage, "A required argument is absent"],
  INVALID_OPERATION: [usage, "No operation has that name"],
  INVALID_COMMIT_MESSAGE: [usage, "The message is empty or does not match the pattern"],
  INVALID_CONFIG: [usage, "hedgerow.json is unreadable, or has an unknown key or a wrong type"],

  NOT_GIT_REPOSITORY: [refused, "The folder is not in a Git repository"],
  REGISTRY_CORRUPT: [refused, "The store is damaged; it is never recreated"],
  UNSUPPORTED_REGISTRY_VERSION: [refused, "A newer Hedgerow wrote the store"],
  STORE_UNAVAILABLE: [unavailable, "The store cannot be opened or written"],
  LOCK_CONTENTION: [refused, "A lock's holder makes no progress, or is this call's own caller"],
  LIMIT_EXCEEDED: [refused, "The input is past a stated limit"],
  FILESYSTEM_ERROR: [refused, "The operating system refused a file operation"],
  CANCELLED: [refused, "The command was interrupted"],
  GIT_SPAWN_FAILED: [unavailable, "Git could not be started"],
  GIT_TOO_OLD: [unavailable, "Git is older than the oldest supported version"],
  GIT_TIMEOUT: [refused, "A Git call passed its deadline"],
  GIT_OUTPUT_LIMIT: [refused, "A Git call printed more than the limit"],
  GIT_COMMAND_FAILED: [refused, "A Git call failed"],
  GIT_STATE_AMBIGUOUS: [refused, "Git's state changed midway, or cannot be represented"],
  INTERNAL_ERROR: [bug, "A bug in Hedgerow"],

  NO_CURRENT_SESSION: [refused, "No session owns this worktree"],
  INVALID_SESSION_ID: [refused, "The selector is neither a session id nor a session's branch"],
  SESSION_NOT_FOUND: [refused, "No session has that id"],
  SESSION_NOT_ACTIVE: [refused, "The session is being created or retired, or has ended"],

  INVALID_BRANCH: [refused, "The name cannot be a branch, or the branch does not exist"],
  INVALID_BASE_REF: [refused, "The base or target does not name a commit"],
  INVALID_REVISION: [refused, "The revision does not name a usable commit"],
  INVALID_REMOTE: [refused, "No such remote is configured"],
  INVALID_WORKTREE: [refused, "A worktree may not lie at that path"],
  BRANCH_ALREADY_EXISTS: [refused, "The branch, or one that Git would confuse with it, exists"],
  WORKTREE_ALREADY_EXISTS: [refused, "Something already lies at the worktree's path"],
  FETCH_FAILED: [refused, "The remote could not be read"],

  PROTECTED_BRANCH: [refused, "The branch is not a session's to change"],
  PROTECTED_WORKTREE: [refused, "The main checkout belongs to no session"],
  WORKTREE_OWNED_BY_OTHER_SESSION: [refused, "This worktree is another session's"],
  DETACHED_HEAD: [refused, "The worktree is on no branch"],
  MISSING_WORKTREE: [refused, "The session's worktree is gone"],
  REPOSITORY_MISMATCH: [refused, "The repository was moved or copied"],
  WORKTREE_MISMATCH: [refused, "This is not where the session's worktree is recorded"],
  BRANCH_MISMATCH: [refused, "The worktree is not on the session's branch"],
  OWNERSHIP_MISMATCH: [refused, "Git and the store disagree on whose worktree this is"],
  OPERATION_IN_PROGRESS: [refused, "A rebase, merge, cherry-pick, revert or bisect is under way"],

  DIRTY_WORKTREE: [refused, "The worktree has changed or untracked files"],
  RECOVERABLE_COMMITS: [refused, "The branch is not proven integrated"],
  RECOVERABLE_STASHES: [refused, "A stash was made on the branch"],
  NESTED_REPOSITORY: [refused, "A nested repository or submodule holds the only copy of work"],
  WORKTREE_IN_USE: [refused, "A process works in the worktree"],
  WORKTREE_LOCKED: [refused, "The worktree was locked with `git worktree lock`"],
  NOT_IN_TRASH: [refused, "The trash holds nothing of that session"],
  DOCTOR_FAILED: [faults, "The checks found faults"],

  INVALID_CLAIM_RESOURCE: [refused, "The resource is empty or inside .git"],
  CLAIM_PATH_TRAVERSAL: [refused, "The path is outside the worktree"],
  CLAIM_SYMLINK_ESCAPE: [refused, "The path leaves the worktree through a link"],
  CLAIM_NOT_FOUND: [refused, "The session holds no such claim"],
  CONTRADICTORY_CLAIM: [refused, "One resource is held or asked for in two ways"],
  STALE_CLAIM_SET: [refused, "The session's claims changed since that generation"],
  RESOURCE_CLAIM_CONFLICT: [refused, "Another session holds an overlapping claim"],
  INSUFFICIENT_CLAIM_MODE: [refused, "The path is claimed in too weak a mode"],
  MISSING_RESOURCE_CLAIM: [refused, "The path is not claimed"],

  UNEXPECTED_CHANGED_PATHS: [refused, "Paths outside the selection have changed"],
  COMMIT_EMPTY_DIFF: [refused, "There is nothing to commit"],
  COMMIT_STAGING_FAILED: [refused, "Git could not stage the paths"],
  COMMIT_FAILED: [refused, "Git or a hook refused the commit"],
  COMMIT_RESULT_DIVERGED: [refused, "The commit held a path that was not authorized, and was taken back"],
  PUSH_NO_UPSTREAM: [refused, "The branch has no upstream yet"],
  PUSH_BEHIND: [refused, "The remote branch is ahead of the session's"],
  PUSH_DIVERGED: [refused, "The remote branch and the session's have diverged"],
  PUSH_FAILED: [refused, "The remote, a hook or the transport refused the push"],

  SETUP_FAILED: [refused, "The setup command, or copying the included files, failed; the session stays"],
  CLAIM_WAIT_TIMEOUT: [refused, "The claims did not come free in time"],
  CLAIM_DEADLOCK: [refused, "Waiting would close a circle of sessions that wait for each other"],
  SYNC_CONFLICT: [refused, "The session's work conflicts with its target"],
  LAND_CONFLICT: [refused, "The branch does not merge into its target"],
  VERIFY_FAILED: [refused, "The merged tree failed its check; the target was not moved"],
  TARGET_DIRTY: [refused, "Uncommitted or ignored files in the target's checkout are in the way"],

  INVALID_HOOK_EVENT: [usage, "A hook's input cannot be read"],
  STALE_PATH: [refused, "The target has changed the path since the session's last sync"],
  SHARED_STASH: [refused, "A session tried to use the stash, which all worktrees share"],
  WORKTREE_HOOK_FAILED: [refused, "The session for a client's own worktree could not be made or closed"],
  AGENT_NOT_FOUND: [unavailable, "The agent's program is not installed"],

  SANDBOX_UNSUPPORTED_PLATFORM: [unavailable, "The sandbox needs Linux on x86-64 or arm64"],
  SANDBOX_CAPABILITY_UNAVAILABLE: [unavailable, "A layer or tool of the sandbox is missing, so nothing ran"],
  SANDBOX_FORBIDDEN: [refused, "The command cannot be run inside a sandbox, or unconfined where one has written"],
} as const satisfies Record<string, readonly [exit: number, meaning: string]>;

export type Code = keyof typeof CODES;

/** Any command may raise these without declaring them. */
export const COMMON_CODES: readonly Code[] = [
  "INVALID_ARGUMENT",
  "MISSING_ARGUMENT",
  "INVALID_CONFIG",
  "NOT_GIT_REPOSITORY",
  "REGISTRY_CORRUPT",
  "UNSUPPORTED_REGISTRY_VERSION",
  "STORE_UNAVAILABLE",
  "LOCK_CONTENTION",
  "LIMIT_EXCEEDED",
  "FILESYSTEM_ERROR",
  "CANCELLED",
  "GIT_SPAWN_FAILED",
  "GIT_TOO_OLD",
  "GIT_TIMEOUT",
  "GIT_OUTPUT_LIMIT",
  "GIT_COMMAND_FAILED",
  "GIT_STATE_AMBIGUOUS",
  "SANDBOX_FORBIDDEN",
  "SANDBOX_CAPABILITY_UNAVAILABLE",
  "INTERNAL_ERROR",
];

export function exitStatusOf(code: Code): number {
  return CODES[code][0];
}
