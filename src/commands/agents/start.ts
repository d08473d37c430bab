import { setTimeout as sleep } from "node:timers/promises";
import * as v from "valibot";
import type { Client } from "../../clients/client.ts";
import { addCodexFolder } from "../../clients/codex-folder.ts";
import { CLIENTS } from "../../clients/connect.ts";
import { hookFaults, isConnected } from "../../clients/health.ts";
import { defineCommand } from "../../contract/command.ts";
import { at, type Context, uninterruptible } from "../../contract/context.ts";
import { Name, optional, required, Text, text, warnings } from "../../contract/fields.ts";
import { Refusal } from "../../contract/refusal.ts";
import { note } from "../../contract/view.ts";
import { didYouMean } from "../../contract/wording.ts";
import { withoutGitState } from "../../git/environment.ts";
import { identify } from "../../host/identity.ts";
import { findProgram, runAttached } from "../../host/programs.ts";
import { recordAgent } from "../../ownership/agent-table.ts";
import { readLayout } from "../../ownership/layout.ts";
import type { Repo } from "../../ownership/repo.ts";
import { namedSession } from "../../ownership/select.ts";
import { SessionRecord, toRecord } from "../../ownership/session.ts";
import { sessionVariables } from "../../workspace/user-command.ts";
import { withRepo, withRepoAsItIs } from "../shared/repository.ts";
import { OPEN_CODES, openOrCreate } from "./open-session.ts";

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
    if (warnings.length > 0) {
      ctx.progress(`warning: ${warnings.join(". ")}`);
      await sleep(READING_MS, undefined, { signal: ctx.signal });
    }
    const { session: opened, created } = await openOrCreate(ctx, input);
    const session = v.parse(SessionRecord, opened);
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
            conversation_id: "",
            transcript: null,
            process: identify(pid),
          }),
        ),
      );
    const ended = await runAttached(inSession, [...argv, ...args], record);
    // The agent may have landed its work, and a Ctrl-C that was meant for it has aborted `ctx`.
    const latest = await withRepoAsItIs(uninterruptible(at(ctx, session.repository)), ({ store }) =>
      namedSession(store, session.session_id),
    ).then(
      (found) => v.parse(SessionRecord, toRecord(found)),
      () => session,
    );
    return { session: latest, created, ...ended, warnings };
  },
  exitStatus: ({ exit_code }) => exit_code,
  view: ({ session }) => [
    note(
      session.state === "active"
        ? `The agent has left ${session.branch}. Resume it with \`hedgerow start ${session.branch} --agent <name>\`, or merge it with \`hedgerow land ${session.branch}\`.`
        : `The agent has left, and ${session.branch} is ${session.state}.`,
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
    return { argv: [found, ...args], warnings: client ? await findGaps(repo, repository, client) : [] };
  });
}

/** Why the client's hooks would not hold it to the claims. */
async function findGaps(repo: Repo, repository: string, client: Client): Promise<string[]> {
  if (!isConnected(repository, client))
    return [
      `${client.title} is not connected, so nothing stops it from editing what others hold. Run \`hedgerow init --agent ${client.name}\``,
    ];
  const gaps = [];
  for await (const { message } of hookFaults(repo, repository, client)) gaps.push(message);
  return gaps;
}
