import path from "node:path";
import * as v from "valibot";
import { leaseOf } from "../../claims/lease-table.ts";
import type { Command } from "../../contract/command.ts";
import type { Context } from "../../contract/context.ts";
import { Refusal } from "../../contract/refusal.ts";
import { isWithin } from "../../host/files.ts";
import type { Session } from "../../ownership/session.ts";
import type { Job } from "../../sandbox/supervise.ts";
import { withoutConversation } from "../../tasks/caller.ts";
import { executeHere } from "../execute.ts";
import { withRepoAsItIs } from "../shared/repository.ts";

/** All that the inside may ask for. None of these writes in the worktree, or runs anything from it. */
const SERVED: Record<string, () => Promise<{ command: Command }>> = {
  "session id": () => import("../session/id.ts"),
  "session show": () => import("../session/show.ts"),
  "session env": () => import("../workspace/env.ts"),
  "session claim": () => import("../claims/claim.ts"),
  "session claims": () => import("../claims/list.ts"),
  "session transition": () => import("../claims/transition.ts"),
  "session mutate": () => import("../claims/mutate.ts"),
  "session update": () => import("../claims/update.ts"),
  "session release": () => import("../claims/release.ts"),
  guard: () => import("../claims/guard.ts"),
  authorize: () => import("../claims/authorize.ts"),
  checkpoint: () => import("../changes/checkpoint.ts"),
  "task show": () => import("../tasks/show.ts"),
  "task start": () => import("../tasks/start.ts"),
  "task heartbeat": () => import("../tasks/heartbeat.ts"),
  "task report": () => import("../tasks/report.ts"),
  "task revoke": () => import("../tasks/revoke.ts"),
  "task health": () => import("../tasks/health.ts"),
  "task rotate": () => import("../tasks/rotate.ts"),
  hook: () => import("../agents/hook.ts"),
};

export const SERVED_COMMANDS = Object.keys(SERVED);

const Request = v.object({ name: v.string(), cwd: v.string(), input: v.record(v.string(), v.unknown()) });

function forbidden(message: string): Refusal {
  return new Refusal("SANDBOX_FORBIDDEN", message, {
    next: [{ id: "checkpoint", why: "See where the session stands", argv: ["checkpoint"] }],
  });
}

function notServed(name: string, { target }: Session): Refusal {
  const merge = `take the target in with \`git merge --autostash ${target}\``;
  const instead: Record<string, string> = {
    commit: "use `git commit`, whose commits are checked and brought out",
    "session sync": merge,
    "session claim": `claim without --sync, then ${merge}`,
  };
  return forbidden(
    Object.hasOwn(instead, name)
      ? `Inside the sandbox, ${instead[name]}`
      : `\`hedgerow ${name.slice(0, 40)}\` can only be run outside the sandbox`,
  );
}

async function requireOwnTask(ctx: Context, { session_id, branch }: Session, named: unknown): Promise<void> {
  const lease = await withRepoAsItIs(ctx, ({ store }) => leaseOf(store, session_id));
  if (!lease) throw forbidden(`${branch} is no task's session`);
  if (named !== undefined && named !== lease.task)
    throw forbidden(`Inside its sandbox, ${lease.task} can only act for itself`);
}

/** Answers for one session, whatever the request says of itself. */
export function serveSession(ctx: Context, session: Session): Job["serve"] {
  const { session_id, branch, worktree } = session;
  return async (request, signal, sandboxIsMidOperation) => {
    const parsed = v.safeParse(Request, request);
    if (!parsed.success) throw new Refusal("INVALID_ARGUMENT", "The request needs a name, a cwd and an input");
    const { name, cwd, input } = parsed.output;
    const load = Object.hasOwn(SERVED, name) && !input.sync ? SERVED[name] : undefined;
    if (!load) throw notServed(name, session);
    if (input.session !== undefined && input.session !== session_id && input.session !== branch)
      throw forbidden(`Inside its sandbox, ${branch} can only act for itself`);

    if (name.startsWith("task ")) await requireOwnTask(ctx, session, input.task);

    const { command } = await load();
    const folder = path.resolve(worktree, cwd);
    const confined = {
      ...ctx,
      cwd: worktree,
      signal,
      // The conversation that started the launcher is not the one inside.
      env: withoutConversation(ctx.env),
      progress: (): void => {},
      sandboxIsMidOperation,
      sandboxFolder: isWithin(worktree, folder) ? folder : worktree,
    };
    return executeHere(confined, command, "session" in command.input ? { ...input, session: session_id } : input);
  };
}
