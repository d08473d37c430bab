import * as v from "valibot";
import { Connection, planConnection } from "../../clients/connect.ts";
import { CLIENT_NAMES } from "../../clients/events.ts";
import { defineCommand } from "../../contract/command.ts";
import { flag, optional } from "../../contract/fields.ts";
import { done, line, note, toned } from "../../contract/view.ts";
import { findRepository } from "../../ownership/layout.ts";
import { withRepo, withStoreMade } from "../shared/repository.ts";

export const command = defineCommand({
  summary: "Connect Claude Code and Codex, so that they obey claims by themselves",
  description:
    "It adds hooks, the MCP server and a short briefing to each client's settings, and keeps everything else in them. It never gives a client's approval for you.",
  effect: "write",
  input: {
    agents: optional(
      v.array(v.picklist(CLIENT_NAMES, `must be ${CLIENT_NAMES.join(" or ")}`)),
      "A client to connect. Default: those on PATH",
      { flag: "agent", value: CLIENT_NAMES.join("|") },
    ),
    git_hooks: flag("Also make plain `git commit` and `git push` obey claims"),
    dry_run: flag("List the files that would change"),
    remove: flag("Undo it: for what is named, else for everything"),
  },
  result: Connection,
  codes: [],
  run: (ctx, input) =>
    withRepo(ctx, async (repo, opened) => {
      const { connection, apply } = await planConnection(repo, (await findRepository(repo)).repository, input);
      // The hooks take a store as the sign that Hedgerow is in use.
      if (!connection.dry_run) await (connection.removed ? apply(repo) : withStoreMade(repo, opened, apply));
      return connection;
    }),
  view: ({ agents, git_hooks, removed, dry_run, changes, approvals }) => {
    const what = new Intl.ListFormat("en-GB").format([...agents, ...(git_hooks ? ["Git"] : [])]);
    const relays = changes.filter(({ file }) => /hedgerow\/hooks\//.test(file));
    const shown = [
      ...changes.filter((change) => !relays.includes(change)),
      ...relays.slice(0, 1).map(({ file, action }) => ({ action, file: file.replace(/[^/]+$/, "*") })),
    ];
    return [
      changes.length === 0
        ? note("Nothing to change.")
        : dry_run
          ? line("These files would change:")
          : done(`${removed ? "Disconnected" : "Connected"} ${what}`),
      { rows: shown.map(({ file, action }) => [toned("dim", `  ${action}`), file]) },
      { heading: "Still yours to approve", items: approvals },
      !dry_run &&
        !removed &&
        agents.length > 0 && {
          commands: [
            { why: "Start an agent in a session of its own", argv: ["start", "my-task", "--agent", agents[0] ?? ""] },
          ],
        },
    ];
  },
});
