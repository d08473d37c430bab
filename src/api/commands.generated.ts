// Generated from the command catalog by `npm run docs`.
// biome-ignore-all format: generated
// biome-ignore-all assist/source/organizeImports: generated

import { callCommand } from "./call.ts";
import type { CallOptions } from "./options.ts";
import type * as T from "./types.generated.ts";

/** Connect Claude Code and Codex, so that they obey claims by themselves. It adds hooks, the MCP server and a short briefing to each client's settings, and keeps everything else in them. It never gives a client's approval for you. */
export function init(input?: T.InitInput, options?: CallOptions): Promise<T.InitResult> {
  return callCommand("init", input, options);
}

/** Run an agent in a session, creating that if need be. The agent gets this terminal, and what follows `--` as its arguments. Hedgerow exits as the agent did. */
export function start(input: T.StartInput, options?: CallOptions): Promise<T.StartResult> {
  return callCommand("start", input, options);
}

/** Go to a session's worktree. By itself it prints the path. With `shell-init` loaded, it changes the shell's folder. */
export function cd(input?: T.CdInput, options?: CallOptions): Promise<T.CdResult> {
  return callCommand("cd", input, options);
}

/** Print the shell function that makes `hedgerow cd` change folder. Load it from the shell's start-up file: `eval "$(hedgerow shell-init bash)"`, or `hedgerow shell-init fish | source`. */
export function shellInit(input: T.ShellInitInput, options?: CallOptions): Promise<T.ShellInitResult> {
  return callCommand("shell-init", input, options);
}

/** Serve the commands as MCP tools, on standard input and output. An agent's client starts it, once `init` has registered it. It runs until its input ends. */
export function mcp(input?: T.McpInput, options?: CallOptions): Promise<T.McpResult> {
  return callCommand("mcp", input, options);
}

/** Answer an agent client's hook event. `init` makes the clients call this. It reads the event on standard input. To pass it prints nothing; to deny it gives the reason on standard error and exits with 2. */
export function hook(input: T.HookInput, options?: CallOptions): Promise<T.HookResult> {
  return callCommand("hook", input, options);
}

/** Run a command in a sandbox that holds only the session's worktree. What follows `--` reaches the program untouched, and Hedgerow exits as it did. Commits made inside are checked against the claims and brought out. */
export function sessionRun(input?: T.SessionRunInput, options?: CallOptions): Promise<T.SessionRunResult> {
  return callCommand("session run", input, options);
}

/** Open a shell in the session's sandbox. It is your $SHELL, without your start-up files. */
export function sessionShell(input?: T.SessionShellInput, options?: CallOptions): Promise<T.SessionShellResult> {
  return callCommand("session shell", input, options);
}

/** Run one of your Git hooks in the session's sandbox. `commit` and `push` make Git call this in a session that has been sandboxed. */
export function sessionRunHook(input: T.SessionRunHookInput, options?: CallOptions): Promise<T.SessionRunHookResult> {
  return callCommand("session run-hook", input, options);
}

/** Hold a plain `git commit` or `git push` to the claims. `init --git-hooks` makes Git call this. In a session it takes the claims that are free; elsewhere it refuses to commit what a session is writing. */
export function gitHook(input: T.GitHookInput, options?: CallOptions): Promise<T.GitHookResult> {
  return callCommand("git-hook", input, options);
}

/** Start a session: a worktree and a branch for one agent. All or nothing, claims included. Then the files of .worktreeinclude are copied and `setup` runs. The target is --target, else the configured one, else the branch that origin/HEAD names, else the main checkout's. */
export function sessionCreate(input?: T.SessionCreateInput, options?: CallOptions): Promise<T.SessionCreateResult> {
  return callCommand("session create", input, options);
}

/** Show every open session at a glance. */
export function status(input?: T.StatusInput, options?: CallOptions): Promise<T.StatusResult> {
  return callCommand("status", input, options);
}

/** Serve a live, read-only page of the sessions, tasks and landings. It prints the page's address, and serves on loopback until it is interrupted. The address holds a secret token, and stays the same the next time. */
export function ui(input?: T.UiInput, options?: CallOptions): Promise<T.UiResult> {
  return callCommand("ui", input, options);
}

/** Copy the included files that are missing, and run `setup` again. */
export function sessionSetup(input?: T.SessionSetupInput, options?: CallOptions): Promise<T.SessionSetupResult> {
  return callCommand("session setup", input, options);
}

/** Print a session's variables, such as its port. Load them with `eval "$(hedgerow session env)"`. The session may use ten ports, from HEDGEROW_PORT up. */
export function sessionEnv(input?: T.SessionEnvInput, options?: CallOptions): Promise<T.SessionEnvResult> {
  return callCommand("session env", input, options);
}

/** Print the id of the session that owns this worktree. */
export function sessionId(input?: T.SessionIdInput, options?: CallOptions): Promise<T.SessionIdResult> {
  return callCommand("session id", input, options);
}

/** Show a session's record. */
export function sessionShow(input?: T.SessionShowInput, options?: CallOptions): Promise<T.SessionShowResult> {
  return callCommand("session show", input, options);
}

/** List the open sessions, or all that there have been. */
export function sessionList(input?: T.SessionListInput, options?: CallOptions): Promise<T.SessionListResult> {
  return callCommand("session list", input, options);
}

/** Say whether a session can be closed, and what is in the way. This is the very decision that `session close` makes. */
export function sessionInspect(input?: T.SessionInspectInput, options?: CallOptions): Promise<T.SessionInspectResult> {
  return callCommand("session inspect", input, options);
}

/** Retire a session whose work is in its target. Merges, squashes and rebases are recognized unaided. The worktree goes to the trash, with its ignored files. */
export function sessionClose(input?: T.SessionCloseInput, options?: CallOptions): Promise<T.SessionCloseResult> {
  return callCommand("session close", input, options);
}

/** Abandon a session's work, into the trash. */
export function sessionDiscard(input: T.SessionDiscardInput, options?: CallOptions): Promise<T.SessionDiscardResult> {
  return callCommand("session discard", input, options);
}

/** Bring a closed or discarded session back from the trash. The branch, index, files and ignored files come back, with every claim that is still free. */
export function sessionRestore(input: T.SessionRestoreInput, options?: CallOptions): Promise<T.SessionRestoreResult> {
  return callCommand("session restore", input, options);
}

/** Show the event log: who did what, and when. */
export function log(input?: T.LogInput, options?: CallOptions): Promise<T.LogResult> {
  return callCommand("log", input, options);
}

/** Claim files, folders or patterns. Only `*`, `?` and a whole-segment `**` are wildcards; quote them from the shell. Either every claim is taken or none is. */
export function sessionClaim(input?: T.SessionClaimInput, options?: CallOptions): Promise<T.SessionClaimResult> {
  return callCommand("session claim", input, options);
}

/** List claims, or find who holds a path. */
export function sessionClaims(input?: T.SessionClaimsInput, options?: CallOptions): Promise<T.SessionClaimsResult> {
  return callCommand("session claims", input, options);
}

/** Change one claim's mode. */
export function sessionTransition(input: T.SessionTransitionInput, options?: CallOptions): Promise<T.SessionTransitionResult> {
  return callCommand("session transition", input, options);
}

/** Take, change and release claims in one step. */
export function sessionMutate(input?: T.SessionMutateInput, options?: CallOptions): Promise<T.SessionMutateResult> {
  return callCommand("session mutate", input, options);
}

/** Replace a session's whole set of claims. */
export function sessionUpdate(input?: T.SessionUpdateInput, options?: CallOptions): Promise<T.SessionUpdateResult> {
  return callCommand("session update", input, options);
}

/** Release claims. A resource must be spelled as it was claimed. The result lists the unlanded paths that the release leaves unprotected. */
export function sessionRelease(input?: T.SessionReleaseInput, options?: CallOptions): Promise<T.SessionReleaseResult> {
  return callCommand("session release", input, options);
}

/** Give claims to another session, with no moment in which they are free. Only the claims move. Land the work on those paths first, or the other session starts without it. */
export function sessionHandoff(input: T.SessionHandoffInput, options?: CallOptions): Promise<T.SessionHandoffResult> {
  return callCommand("session handoff", input, options);
}

/** Get the next number for a folder of numbered files, such as migrations. It is above any in that folder, in any worktree or on the target, and is never given twice. */
export function reserve(input: T.ReserveInput, options?: CallOptions): Promise<T.ReserveResult> {
  return callCommand("reserve", input, options);
}

/** Check that Git and the store agree on who owns this worktree. */
export function guard(input?: T.GuardInput, options?: CallOptions): Promise<T.GuardResult> {
  return callCommand("guard", input, options);
}

/** Check that this session's claims allow an operation on some paths. */
export function authorize(input: T.AuthorizeInput, options?: CallOptions): Promise<T.AuthorizeResult> {
  return callCommand("authorize", input, options);
}

/** List what a session has changed, in and out of its claims. Unlanded commits count too, however they were made. */
export function checkpoint(input?: T.CheckpointInput, options?: CallOptions): Promise<T.CheckpointResult> {
  return callCommand("checkpoint", input, options);
}

/** A checkpoint with line counts and a hash of all the evidence. The hash changes exactly when the evidence does, file content included. `complete` is false when some path has no line count. */
export function evidenceSnapshot(input?: T.EvidenceSnapshotInput, options?: CallOptions): Promise<T.EvidenceSnapshotResult> {
  return callCommand("evidence snapshot", input, options);
}

/** Show line counts, and a bounded patch, for some paths. */
export function diff(input?: T.DiffInput, options?: CallOptions): Promise<T.DiffResult> {
  return callCommand("diff", input, options);
}

/** Commit under the session's claims. A real `git commit`, with your hooks and signing. By default it commits what is staged, and takes the claims that it needs. */
export function commit(input: T.CommitInput, options?: CallOptions): Promise<T.CommitResult> {
  return callCommand("commit", input, options);
}

/** Push the session's branch, checking every path that it sends. It never pushes to the target, and always holds a lease on the remote commit that it saw. By default it takes the claims that it needs. */
export function push(input?: T.PushInput, options?: CallOptions): Promise<T.PushResult> {
  return callCommand("push", input, options);
}

/** Merge a session into its target through the queue, then close it. The configured `verify` runs on exactly the merged tree, for all waiting landings at once. The target moves only if it passes. A task's session lands only once it is accepted. */
export function land(input?: T.LandInput, options?: CallOptions): Promise<T.LandResult> {
  return callCommand("land", input, options);
}

/** Bring the target into a session, carrying uncommitted work along. On a conflict nothing changes, unless --resolve is given. The stash is never used. */
export function sessionSync(input?: T.SessionSyncInput, options?: CallOptions): Promise<T.SessionSyncResult> {
  return callCommand("session sync", input, options);
}

/** Find the merge conflicts that are coming, uncommitted work included. Sessions are compared with each other and with their target. An overlap is a file that both sides changed and that merges cleanly. */
export function forecast(input?: T.ForecastInput, options?: CallOptions): Promise<T.ForecastResult> {
  return callCommand("forecast", input, options);
}

/** List the landings that are waiting or being checked. */
export function queue(input?: T.QueueInput, options?: CallOptions): Promise<T.QueueResult> {
  return callCommand("queue", input, options);
}

/** Work the plan with many agents: dispatch, audit, retry and land. Accepted work lands on hedgerow/review, for you to read. Only --land moves the real target. Run it again after any interruption: nothing that was accepted is repeated. */
export function run(input?: T.RunInput, options?: CallOptions): Promise<T.RunResult> {
  return callCommand("run", input, options);
}

/** Write a task's file in .hedgerow/tasks. It is Markdown, which you can also write and edit by hand. With no scope it is a draft. */
export function taskAdd(input: T.TaskAddInput, options?: CallOptions): Promise<T.TaskAddResult> {
  return callCommand("task add", input, options);
}

/** List the tasks, each with its state. */
export function taskList(input?: T.TaskListInput, options?: CallOptions): Promise<T.TaskListResult> {
  return callCommand("task list", input, options);
}

/** Show a task: its plan, its state, and each attempt's report and audit. */
export function taskShow(input?: T.TaskShowInput, options?: CallOptions): Promise<T.TaskShowResult> {
  return callCommand("task show", input, options);
}

/** List the tasks that could be dispatched now, the longest chain first. */
export function taskReady(input?: T.TaskReadyInput, options?: CallOptions): Promise<T.TaskReadyResult> {
  return callCommand("task ready", input, options);
}

/** Draw the plan as a Mermaid flowchart. */
export function taskGraph(input?: T.TaskGraphInput, options?: CallOptions): Promise<T.TaskGraphResult> {
  return callCommand("task graph", input, options);
}

/** Check the task files, and name each fault by file and line. */
export function taskValidate(input?: T.TaskValidateInput, options?: CallOptions): Promise<T.TaskValidateResult> {
  return callCommand("task validate", input, options);
}

/** Hand a task to a worker that you start yourself. It creates the task's session, claims its scope, freezes its plan and prints the packet to give the worker. A retry goes on in the same session. */
export function taskDispatch(input: T.TaskDispatchInput, options?: CallOptions): Promise<T.TaskDispatchResult> {
  return callCommand("task dispatch", input, options);
}

/** As the worker: acknowledge the packet and take the lease. */
export function taskStart(input: T.TaskStartInput, options?: CallOptions): Promise<T.TaskStartResult> {
  return callCommand("task start", input, options);
}

/** As the worker: renew the lease. */
export function taskHeartbeat(input?: T.TaskHeartbeatInput, options?: CallOptions): Promise<T.TaskHeartbeatResult> {
  return callCommand("task heartbeat", input, options);
}

/** As the worker: say how the attempt ended, and release the lease. Commit first. Hedgerow adds the commits, paths, model and cost itself. */
export function taskReport(input: T.TaskReportInput, options?: CallOptions): Promise<T.TaskReportResult> {
  return callCommand("task report", input, options);
}

/** Run the ten checks on a reported task, without accepting it. A defect that the worker can mend sends the task to correction, and any other to blocked. */
export function taskAudit(input: T.TaskAuditInput, options?: CallOptions): Promise<T.TaskAuditResult> {
  return callCommand("task audit", input, options);
}

/** Audit a reported task afresh, and accept it if it passes. Then `land` its branch, or let `run` do that. */
export function taskAccept(input: T.TaskAcceptInput, options?: CallOptions): Promise<T.TaskAcceptResult> {
  return callCommand("task accept", input, options);
}

/** End a task's lease, keeping its work and claims. From then on, that worker's reports, edits and commits are refused. */
export function taskRevoke(input?: T.TaskRevokeInput, options?: CallOptions): Promise<T.TaskRevokeResult> {
  return callCommand("task revoke", input, options);
}

/** Queue a failed task again, with its work and the findings. */
export function taskRetry(input: T.TaskRetryInput, options?: CallOptions): Promise<T.TaskRetryResult> {
  return callCommand("task retry", input, options);
}

/** Give a task up: end its worker and release its claims. Its session stays, with the work. */
export function taskStop(input: T.TaskStopInput, options?: CallOptions): Promise<T.TaskStopResult> {
  return callCommand("task stop", input, options);
}

/** Queue a stopped or accepted task afresh, with all its retries. */
export function taskReopen(input: T.TaskReopenInput, options?: CallOptions): Promise<T.TaskReopenResult> {
  return callCommand("task reopen", input, options);
}

/** Run a failed task's `rollback` command in its worktree, and record the outcome. */
export function taskRollback(input: T.TaskRollbackInput, options?: CallOptions): Promise<T.TaskRollbackResult> {
  return callCommand("task rollback", input, options);
}

/** Compare a conversation's age, compactions, tokens and cost with the health limits. */
export function taskHealth(input?: T.TaskHealthInput, options?: CallOptions): Promise<T.TaskHealthResult> {
  return callCommand("task health", input, options);
}

/** Write a goal file and a handoff note, so that a fresh conversation can take over. For a task, it also ends the worker's lease. `task takeover` then lets one successor go on. */
export function taskRotate(input?: T.TaskRotateInput, options?: CallOptions): Promise<T.TaskRotateResult> {
  return callCommand("task rotate", input, options);
}

/** Let one successor go on from a rotation. No writer may remain, and the checkout must still match the goal file. A task is queued for its next attempt. A coordinator's successor is the calling conversation, and its predecessor is refused from then on. */
export function taskTakeover(input: T.TaskTakeoverInput, options?: CallOptions): Promise<T.TaskTakeoverResult> {
  return callCommand("task takeover", input, options);
}

/** Move a finished task to the archive, with its plan. Every outcome must be ticked or struck out. Links to what moves, the priority list and the index follow. */
export function taskArchive(input?: T.TaskArchiveInput, options?: CallOptions): Promise<T.TaskArchiveResult> {
  return callCommand("task archive", input, options);
}

/** Set the Plan: line of a task. */
export function taskPlanLink(input?: T.TaskPlanLinkInput, options?: CallOptions): Promise<T.TaskPlanLinkResult> {
  return callCommand("task plan-link", input, options);
}

/** Add a number to the Pull request: line of a task. */
export function taskPullRequest(input?: T.TaskPullRequestInput, options?: CallOptions): Promise<T.TaskPullRequestResult> {
  return callCommand("task pull-request", input, options);
}

/** Check that plans, memory and the other records have their shape. */
export function recordsValidate(input?: T.RecordsValidateInput, options?: CallOptions): Promise<T.RecordsValidateResult> {
  return callCommand("records validate", input, options);
}

/** List or make the repairs to records that need no judgement. There is one: a memory entry that lacks only its category gains it from its filename. */
export function recordsMigrate(input?: T.RecordsMigrateInput, options?: CallOptions): Promise<T.RecordsMigrateResult> {
  return callCommand("records migrate", input, options);
}

/** Get the next number for an intake or groundwork folder. The two kinds share one sequence. A number that was claimed is never given again. */
export function recordsOrdinal(input?: T.RecordsOrdinalInput, options?: CallOptions): Promise<T.RecordsOrdinalResult> {
  return callCommand("records ordinal", input, options);
}

/** Show how large and how recent each folder of records is. */
export function recordsSize(input?: T.RecordsSizeInput, options?: CallOptions): Promise<T.RecordsSizeResult> {
  return callCommand("records size", input, options);
}

/** List or delete what is old in .hedgerow/tmp. Agents' live state and the bundle of a moved session are never offered. No link is followed. */
export function recordsPruneTmp(input?: T.RecordsPruneTmpInput, options?: CallOptions): Promise<T.RecordsPruneTmpResult> {
  return callCommand("records prune-tmp", input, options);
}

/** Name the private remote that backs the records up. Run it once on each machine. Run it again to change the remote. */
export function recordsInit(input: T.RecordsInitInput, options?: CallOptions): Promise<T.RecordsInitResult> {
  return callCommand("records init", input, options);
}

/** Back the records up to their private remote. New and changed files are scanned first. A credential or a file over 25 MB stops the whole push. */
export function recordsPush(input?: T.RecordsPushInput, options?: CallOptions): Promise<T.RecordsPushResult> {
  return callCommand("records push", input, options);
}

/** Merge the records that other machines have pushed. No local change is overwritten. If both sides changed the same lines, it refuses and changes nothing. */
export function recordsPull(input?: T.RecordsPullInput, options?: CallOptions): Promise<T.RecordsPullResult> {
  return callCommand("records pull", input, options);
}

/** Check skills against the Agent Skills format. It reads claude/skills, skills, .claude/skills and .agents/skills, or else one skill or a folder of skills. */
export function skillsAudit(input?: T.SkillsAuditInput, options?: CallOptions): Promise<T.SkillsAuditResult> {
  return callCommand("skills audit", input, options);
}

/** Pack a whole session, to go on with it on another machine. The bundle holds its commits, index, changed and untracked files, claims, task, handoff note and conversations. Ignored files stay behind. Keep it private. */
export function sessionExport(input?: T.SessionExportInput, options?: CallOptions): Promise<T.SessionExportResult> {
  return callCommand("session export", input, options);
}

/** Make a session from a bundle, with the same HEAD, index and files. All or nothing. Nothing in the bundle is run, so `setup` is left for `session setup`. */
export function sessionImport(input: T.SessionImportInput, options?: CallOptions): Promise<T.SessionImportResult> {
  return callCommand("session import", input, options);
}

/** List the conversations that are running on this machine. From every repository, each with the session that it works in. One that has long been waiting has stalled. */
export function conversationList(input?: T.ConversationListInput, options?: CallOptions): Promise<T.ConversationListResult> {
  return callCommand("conversation list", input, options);
}

/** Pack a conversation, to go on with it on another machine. The bundle holds the transcript, its side files and the newest handoff note, unredacted. Keep it private. Nothing is uploaded. */
export function conversationExport(input: T.ConversationExportInput, options?: CallOptions): Promise<T.ConversationExportResult> {
  return callCommand("conversation export", input, options);
}

/** Unpack a conversation where its client will find it. All or nothing. No file is overwritten, except that a transcript which the bundle's continues is extended. */
export function conversationImport(input: T.ConversationImportInput, options?: CallOptions): Promise<T.ConversationImportResult> {
  return callCommand("conversation import", input, options);
}

/** Start a course for a person: its mission, resources and glossary. */
export function teachOpen(input: T.TeachOpenInput, options?: CallOptions): Promise<T.TeachOpenResult> {
  return callCommand("teach open", input, options);
}

/** List the courses, and what is due to be revisited. With a topic, it also gives that course's files and glossary. */
export function teachList(input?: T.TeachListInput, options?: CallOptions): Promise<T.TeachListResult> {
  return callCommand("teach list", input, options);
}

/** Plan a course's next lesson: its path, its goals, its quiz's order and a page to start from. It writes nothing. A question's `order` lists its options as they are to be shown, 0 being the right one, and `answer` is that one's place, from 1. */
export function teachLesson(input: T.TeachLessonInput, options?: CallOptions): Promise<T.TeachLessonResult> {
  return callCommand("teach lesson", input, options);
}

/** Turn a JSON array of blocks into a lesson's HTML. A block's `type` is `heading` (`level`, `text`), `paragraph` (`text`, `lede`, `cites`), `list` (`items`, `ordered`), `refs` (`items` of `title`, `url`, `note`) or `raw` (`html`). All but `raw` is escaped. */
export function teachRender(input: T.TeachRenderInput, options?: CallOptions): Promise<T.TeachRenderResult> {
  return callCommand("teach render", input, options);
}

/** Write a course's stylesheets. `base.css` is always rewritten. `course.css` is yours, and is written only when it is absent. */
export function teachStylesheet(input: T.TeachStylesheetInput, options?: CallOptions): Promise<T.TeachStylesheetResult> {
  return callCommand("teach stylesheet", input, options);
}

/** Build the courses' contents, navigation and reference pages. It fills each lesson's four marked regions and links mentions such as `lesson 0007`. A lesson without its markers is skipped. A rerun changes nothing. */
export function teachNav(input?: T.TeachNavInput, options?: CallOptions): Promise<T.TeachNavResult> {
  return callCommand("teach nav", input, options);
}

/** Share this clone's sessions, claims, tasks and queue with others, through PostgreSQL. HEDGEROW_DATABASE_URL names the database. The local state moves there, whole or not at all, and from then on this clone needs the variable. */
export function teamJoin(input?: T.TeamJoinInput, options?: CallOptions): Promise<T.TeamJoinResult> {
  return callCommand("team join", input, options);
}

/** Take the tasks that a `run` on any host of the team offers, and work them here. It runs until Ctrl-C, which ends its workers, keeps their work and frees their tasks. */
export function work(input?: T.WorkInput, options?: CallOptions): Promise<T.WorkResult> {
  return callCommand("work", input, options);
}

/** List the team's hosts. */
export function teamStatus(input?: T.TeamStatusInput, options?: CallOptions): Promise<T.TeamStatusResult> {
  return callCommand("team status", input, options);
}

/** Prepare worktrees ahead, already set up, for `session create` to take. */
export function sparesFill(input?: T.SparesFillInput, options?: CallOptions): Promise<T.SparesFillResult> {
  return callCommand("spares fill", input, options);
}

/** Remove the spare worktrees. */
export function sparesClear(input?: T.SparesClearInput, options?: CallOptions): Promise<T.SparesClearResult> {
  return callCommand("spares clear", input, options);
}

/** Retire sessions that were interrupted, lost their worktree, or are merged. Each passes the checks of `session close`. An idle session is only reported: age alone never removes anything. */
export function gc(input?: T.GcInput, options?: CallOptions): Promise<T.GcResult> {
  return callCommand("gc", input, options);
}

/** List the sessions that can be restored. */
export function trashList(input?: T.TrashListInput, options?: CallOptions): Promise<T.TrashListResult> {
  return callCommand("trash list", input, options);
}

/** Drop from the trash what a restore can refill. This runs by itself after a close or discard, and for several at once where each would free little. It deletes only files that equal the pinned commit's, and disposable folders. */
export function trashSlim(input?: T.TrashSlimInput, options?: CallOptions): Promise<T.TrashSlimResult> {
  return callCommand("trash slim", input, options);
}

/** Delete trash entries for good. The only permanent deletion. The session's record and log stay, and so does work from its sandbox that is on no branch. */
export function trashPurge(input?: T.TrashPurgeInput, options?: CallOptions): Promise<T.TrashPurgeResult> {
  return callCommand("trash purge", input, options);
}

/** Check Git, the store and the worktrees, and repair what is safe to. */
export function doctor(input?: T.DoctorInput, options?: CallOptions): Promise<T.DoctorResult> {
  return callCommand("doctor", input, options);
}

/** Upgrade the store to this version's format. Atomic, and harmless to repeat. Any other command does the same when it finds an older store. */
export function migrate(input?: T.MigrateInput, options?: CallOptions): Promise<T.MigrateResult> {
  return callCommand("migrate", input, options);
}

/** Describe every command, code, rule and limit, for programs. */
export function capabilities(input?: T.CapabilitiesInput, options?: CallOptions): Promise<T.CapabilitiesResult> {
  return callCommand("capabilities", input, options);
}

/** Print a shell's completion script. Load it from the shell's start-up file: `source <(hedgerow completion bash)`, or `hedgerow completion fish | source`. */
export function completion(input: T.CompletionInput, options?: CallOptions): Promise<T.CompletionResult> {
  return callCommand("completion", input, options);
}
