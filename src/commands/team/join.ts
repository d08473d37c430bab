import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { flag, optional, text } from "../../contract/fields.ts";
import { Refusal } from "../../contract/refusal.ts";
import { done, note } from "../../contract/view.ts";
import { count } from "../../contract/wording.ts";
import { locate } from "../../git/locate.ts";
import { Joined, joinTeam } from "../../team/join.ts";
import { withLocalStore } from "../shared/repository.ts";

const HostName = v.pipe(v.string(), v.regex(/^\w[\w-]{0,62}$/, "must be up to 63 letters, digits and dashes"));

export const command = defineCommand({
  summary: "Share this clone's sessions, claims, tasks and queue with others, through PostgreSQL",
  description:
    "HEDGEROW_DATABASE_URL names the database. The local state moves there, whole or not at all, and from then on this clone needs the variable.",
  effect: "write",
  input: {
    host: optional(HostName, "What the others call this clone. Default: the machine's name, made unique", {
      value: "name",
    }),
    remote: text("remote", "The Git remote that all hosts share. Default: the only one, or origin"),
    team: text("name", "Name the team. Default: the identity that the remote keeps in refs/hedgerow/team"),
    leave_tasks: flag("Leave this clone's task records behind, where the team has its own of the same names"),
  },
  result: Joined,
  codes: [
    "INVALID_REMOTE",
    "FETCH_FAILED",
    "PUSH_FAILED",
    "EXISTS",
    "BRANCH_ALREADY_EXISTS",
    "RESOURCE_CLAIM_CONFLICT",
  ],
  async run(ctx, input) {
    const here = await locate(ctx);
    const { databaseUrl } = ctx;
    if (!databaseUrl)
      throw new Refusal(
        "MISSING_ARGUMENT",
        "Set HEDGEROW_DATABASE_URL to the team's database, as postgres://user:password@host/database",
      );
    return withLocalStore(ctx, here, (repo) => joinTeam(repo, databaseUrl, input));
  },
  view: ({ host, moved, idempotent }) => [
    done(`${idempotent ? "This clone is in the team" : "Joined the team"} as ${host}`),
    !idempotent &&
      note(
        `It brought ${count(moved.sessions, "session")}, ${count(moved.claims, "claim")} and ${count(moved.tasks, "task")}.`,
      ),
  ],
});
