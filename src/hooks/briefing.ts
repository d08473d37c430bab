import { claimsOf } from "../claims/claim-table.ts";
import type { Session } from "../ownership/session.ts";
import { openSessions } from "../ownership/session-table.ts";
import type { Reader } from "../store/store.ts";

const NEIGHBOURS_LISTED = 8;
const CLAIMS_LISTED = 5;

/** The standing instructions for an agent in a session. */
function instructions({ target }: Session, isSandboxed: boolean): string[] {
  const merge = `\`git merge --autostash ${target}\``;
  const queue = isSandboxed ? `--wait\`, then ${merge}` : "--wait --sync`";
  return [
    "Edit only inside your own worktree. Each file is claimed for you as you edit it; an edit to a file that another session holds is refused.",
    `If refused, work on something else, or queue: \`hedgerow session claim <path> ${queue}. Do not get round a refusal with the shell.`,
    ...(isSandboxed
      ? [
          `You are in a sandbox. Commit with \`git commit\`, and take in the target with ${merge}. The user lands your work from outside.`,
        ]
      : [
          "Commit with `hedgerow commit --all -m <message>`, and take in the target with `hedgerow session sync`. Never use `git stash`: all sessions share it.",
          "When you are asked to merge your work, `hedgerow land` checks it, merges it and closes the session.",
          "If your shell cannot find `hedgerow` or write to .git, use Hedgerow's MCP tools of the same names.",
        ]),
  ];
}

async function holdings(reader: Reader, session: Session): Promise<string> {
  const claims = (await claimsOf(reader, session.session_id, CLAIMS_LISTED)).map(
    ({ resource, mode }) => `${JSON.stringify(resource.slice(0, 120))}${mode === "read" ? " (read)" : ""}`,
  );
  const more = session.claim_count - claims.length;
  return claims.length === 0 ? "nothing yet" : `${claims.join(", ")}${more > 0 ? ` and ${more} more` : ""}`;
}

/** What an agent is told when its conversation starts. It stays short however many sessions there are. A `task` has rules of its own. */
export async function briefing(
  reader: Reader,
  own: Session | undefined,
  isSandboxed: boolean,
  task?: string[],
): Promise<string> {
  const others = (await openSessions(reader))
    .filter(({ session_id }) => session_id !== own?.session_id)
    .sort((a, b) => b.updated_at.localeCompare(a.updated_at));
  const neighbours = [];
  for (const other of others.slice(0, NEIGHBOURS_LISTED))
    neighbours.push(`- ${other.branch} holds ${await holdings(reader, other)}`);
  if (others.length > NEIGHBOURS_LISTED)
    neighbours.push(`- and ${others.length - NEIGHBOURS_LISTED} more (see \`hedgerow status\`)`);

  const introduction = own
    ? [
        `You work in the Hedgerow session ${own.branch} (${own.session_id}), in ${own.worktree}. It lands on ${own.target}, and has the ten ports from ${own.port}.`,
        `You hold ${await holdings(reader, own)}.`,
        ...(own.setup === "done"
          ? []
          : ["Its setup has not finished, so dependencies may be missing. Run `hedgerow session setup`."]),
        ...(task ?? instructions(own, isSandboxed)),
      ]
    : [
        "Agents in this repository work in Hedgerow sessions, and you are in none. An edit here to a file that a session holds is refused.",
        "For a worktree of your own, run `hedgerow session create <branch>` and work in the folder that it prints.",
      ];
  return [...introduction, ...(neighbours.length > 0 ? ["Other sessions:", ...neighbours] : [])].join("\n");
}
