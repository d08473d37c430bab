import * as v from "valibot";
import { addCodexFolder } from "../../clients/codex-folder.ts";
import { CLIENTS } from "../../clients/connect.ts";
import { isConnected } from "../../clients/health.ts";
import { defineCommand } from "../../contract/command.ts";
import type { Context } from "../../contract/context.ts";
import { Name, optional, required, Text, text, warnings } from "../../contract/fields.ts";
import { Refusal } from "../../contract/refusal.ts";
import { note } from "../../contract/view.ts";
import { didYouMean } from "../../contract/wording.ts";
import { withoutGitState } from "../../git/environment.ts";
import { identify } from "../../host/identity.ts";
import { findProgram, runAttached } from "../../host/programs.ts";
import { recordAgent } from "../../ownership/agent-table.ts";
import { readLayout } from "../../ownership/layout.ts";
import { SessionRecord } from "../../ownership/session.ts";
import { sessionVariables } from "../../workspace/user-command.ts";
import { withRepo, withRepoAsItIs } from "../shared/repository.ts";
import { OPEN_CODES, openOrCreate } from "./open-session.ts";

export const command = defineCommand({
  summary: "Run an agent in a session, creating that if need be",
  description: "The agent gets this terminal, and what follows `--` as its arguments. Hedgerow exits as the agent did.",
  effect: "write",
  input: {
    branch: text("branch", "The session's branch. Default: the current session, else a new one"),
    agent: required(Name, "claude, codex, or a name under `agents` in hedgerow.json", { value: "name" }),
    label: text("text", "A note for people, for a new session"),
    args: optional(v.array(Text), "Arguments for the agent, after `--`", { flag: "", value: "args" }),
  },
  positional: "branch",
  trailing: "args",
  needsTerminal: true,
  result: v.object({
    session: v.object(SessionRecord.entries),
    created: v.boolean(),
    exit_code: v.number(),
    signal: v.nullable(v.string()),
    warnings,
  }),
  codes: [...OPEN_CODES, "AGENT_NOT_FOUND"],
  run: async (ctx, { agent, args = [], ...input }) => {
    const { argv, warnings } = await findAgent(ctx, agent);
    const { session: opened, created } = await openOrCreate(ctx, input);
    const session = v.parse(SessionRecord, opened);
    for (const warning of warnings) ctx.progress(warning);
    addCodexFolder(session.repository, session.worktree);
    const inSession = {
      ...ctx,
      cwd: session.worktree,
      env: { ...withoutGitState(ctx.env), ...sessionVariables(session) },
    };
    const record = (pid: number): Promise<void> =>
      withRepoAsItIs(ctx, ({ store }) =>
        store.write((tx) =>
          recordAgent(tx, {
            session_id: session.session_id,
            client: agent,
            conversation_id: "",
            transcript: null,
            process: identify(pid),
          }),
        ),
      );
    return { session, created, ...(await runAttached(inSession, [...argv, ...args], record)), warnings };
  },
  exitStatus: ({ exit_code }) => exit_code,
  view: ({ session }) => [
    note(
      `The agent has left ${session.branch}. Resume it with the same command, or merge it with \`hedgerow land ${session.branch}\`.`,
    ),
  ],
});

/** Found before any session is made for it. */
function findAgent(ctx: Context, name: string): Promise<{ argv: string[]; warnings: string[] }> {
  return withRepo(ctx, async (repo) => {
    const { repository, config } = await readLayout(repo);
    const { agents = {} } = config;
    const client = CLIENTS.find((known) => known.name === name);
    const [program = name, ...args] = Object.hasOwn(agents, name) ? (agents[name]?.command ?? []) : [];
    const names = [...CLIENTS.map((known) => known.name), ...Object.keys(agents)];
    if (!names.includes(name))
      throw new Refusal(
        "INVALID_ARGUMENT",
        `There is no agent "${name}"${didYouMean(name, names) || `. The agents are ${names.join(", ")}`}`,
      );
    const found = findProgram({ ...ctx, cwd: repository }, program);
    if (!found)
      throw new Refusal(
        "AGENT_NOT_FOUND",
        `The agent's program, ${program}, was not found. Install it, or put it on PATH`,
        { details: { program } },
      );
    const unhooked = client && !isConnected(repository, client);
    return {
      argv: [found, ...args],
      warnings: unhooked
        ? [
            `${client.title} is not connected, so nothing stops it from editing what others hold. Run \`hedgerow init --agent ${name}\``,
          ]
        : [],
    };
  });
}
