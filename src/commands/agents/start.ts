import { setTimeout as sleep } from "node:timers/promises";
import * as v from "valibot";
import { addCodexFolder } from "../../clients/codex-folder.ts";
import { defineCommand } from "../../contract/command.ts";
import { RuntimePolicy } from "../../contract/config.ts";
import { at, uninterruptible } from "../../contract/context.ts";
import { flag, Name, optional, required, Text, text, warnings } from "../../contract/fields.ts";
import { Refusal } from "../../contract/refusal.ts";
import { note } from "../../contract/view.ts";
import { withoutGitState } from "../../git/environment.ts";
import { identify } from "../../host/identity.ts";
import { runAttached } from "../../host/programs.ts";
import { recordAgent } from "../../ownership/agent-table.ts";
import { namedSession } from "../../ownership/select.ts";
import { SessionRecord, toRecord } from "../../ownership/session.ts";
import { SANDBOX_OPTIONS } from "../../sandbox/policy.ts";
import { requireMayStartAgents } from "../../tasks/roles.ts";
import { MARKER } from "../../tasks/worker-processes.ts";
import { sessionVariables } from "../../workspace/user-command.ts";
import { LAUNCH_CODES } from "../sandbox/launch.ts";
import { withRepoAsItIs } from "../shared/repository.ts";
import { findAgent } from "./find-agent.ts";
import { OPEN_CODES, openOrCreate } from "./open-session.ts";
import { requireUnconfined, startSandboxed } from "./start-sandboxed.ts";

/** An agent may take over the whole screen, so a warning gets time to be read, and to be answered with Ctrl-C. */
const READING_MS = 2500;

export const command = defineCommand({
  summary: "Run an agent in a session, creating that if need be",
  description: "The agent gets this terminal, and what follows `--` as its arguments. Hedgerow exits as the agent did.",
  effect: "write",
  input: {
    branch: text("branch", "The session's branch. Default: the current session, else a new one"),
    agent: required(Name, "claude, codex, or a name under `agents` in hedgerow.json", { value: "name" }),
    label: text("text", "A note for people, for a new session"),
    sandbox: flag("Run it in the sandbox, to which the options below apply"),
    ...SANDBOX_OPTIONS,
    runtime_policy: optional(
      RuntimePolicy,
      "Only the declared tools, or the host's system and tool folders, which is the default here",
    ),

    args: optional(v.array(Text), "Arguments for the agent, after `--`", { flag: "", value: "args" }),
  },
  positional: "branch",
  trailing: "args",
  needsTerminal: true,
  viewIsAside: true,
  result: v.object({
    session: v.object(SessionRecord.entries),
    created: v.boolean(),
    sandboxed: v.boolean(),
    exit_code: v.number(),
    signal: v.nullable(v.string()),
    warnings,
  }),
  codes: [...OPEN_CODES, ...LAUNCH_CODES, "SANDBOX_FORBIDDEN", "AGENT_NOT_FOUND", "NOT_COORDINATOR"],
  run: async (ctx, { agent, args = [], branch, label, sandbox = false, ...options }) => {
    if (!sandbox && Object.values(options).some((value) => value !== undefined))
      throw new Refusal("INVALID_ARGUMENT", "The sandbox's options need --sandbox");
    if (ctx.env[MARKER]) await withRepoAsItIs(ctx, requireMayStartAgents);
    const found = await findAgent(ctx, agent, sandbox);
    const { argv, warnings } = found;
    if (warnings.length > 0) {
      ctx.progress(`warning: ${warnings.join(". ")}`);
      await sleep(READING_MS, undefined, { signal: ctx.signal });
    }
    const { session: opened, created } = await openOrCreate(ctx, { branch, label });
    const session = v.parse(SessionRecord, opened);
    if (!sandbox) requireUnconfined(session, agent);
    addCodexFolder(session.repository, session.worktree);
    const inSession = {
      ...ctx,
      cwd: session.worktree,
      env: { ...withoutGitState(ctx.env), ...sessionVariables(session) },
    };
    const record = (pid: number): Promise<void> =>
      withRepoAsItIs(uninterruptible(ctx), ({ store }) =>
        store.write((tx) =>
          recordAgent(tx, {
            session_id: session.session_id,
            client: agent,
            conversation_id: `launch-${pid}`,
            transcript: null,
            process: identify(pid),
          }),
        ),
      );
    ctx.endProgress?.();
    // A sandbox dies with its launcher, and its own process ids mean nothing out here.
    if (sandbox) await record(process.pid);
    const {
      exit_code,
      signal,
      warnings: afterwards,
    } = sandbox
      ? await startSandboxed(ctx, session, found, args, options)
      : { ...(await runAttached(inSession, [...argv, ...args], record)), warnings: [] };
    // The agent may have landed its work, and a Ctrl-C that was meant for it has aborted `ctx`.
    const latest = await withRepoAsItIs(uninterruptible(at(ctx, session.repository)), ({ store }) =>
      namedSession(store, session.session_id),
    ).then(
      (found) => v.parse(SessionRecord, toRecord(found)),
      () => session,
    );
    return { session: latest, created, sandboxed: sandbox, exit_code, signal, warnings: [...warnings, ...afterwards] };
  },
  exitStatus: ({ exit_code }) => exit_code,
  view: ({ session, sandboxed }) => [
    note(
      session.state === "active"
        ? `The agent has left ${session.branch}. Resume it with \`hedgerow start ${session.branch} --agent <name>${sandboxed ? " --sandbox" : ""}\`, or merge it with \`hedgerow land ${session.branch}\`.`
        : `The agent has left, and ${session.branch} is ${session.state}.`,
    ),
  ],
});
