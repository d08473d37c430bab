import { leaseOf } from "../../claims/lease-table.ts";
import type { AgentEvent, EditedPath } from "../../clients/event.ts";
import { type ClientName, contextOutput } from "../../clients/events.ts";
import { at, type Context } from "../../contract/context.ts";
import { enforceLimit } from "../../contract/limits.ts";
import { asRefusal, Refusal, RUN_DOCTOR } from "../../contract/refusal.ts";
import { type Checkout, checkoutHolding } from "../../hooks/checkout.ts";
import { judgeEdit } from "../../hooks/edit.ts";
import { routeEdit } from "../../hooks/edit-route.ts";
import { editedFile } from "../../hooks/edited-file.ts";
import { settledOwnerOf } from "../../hooks/owner.ts";
import { confineEvent } from "../../hooks/served-event.ts";
import { usesStash } from "../../hooks/stash.ts";
import { realPath } from "../../host/files.ts";
import type { Repo } from "../../ownership/repo.ts";
import type { Session } from "../../ownership/session.ts";
import { logEvent } from "../../store/events.ts";
import { withStore } from "../shared/repository.ts";

/** Returns what to print, if anything, or throws the reason to deny. Who is asking comes from the event alone. */
export async function answer(caller: Context, client: ClientName, sent: AgentEvent): Promise<string | undefined> {
  const event = caller.sandboxFolder ? confineEvent(caller.cwd, sent) : sent;
  const { action, name, conversation } = event;
  const ctx = at(caller, realPath(event.cwd));
  const atHome = async <T>(work: (repo: Repo, session: Session | undefined) => Promise<T>): Promise<T | undefined> => {
    const home = checkoutHolding(ctx.cwd);
    return home && inCheckout(ctx, home, async (repo) => work(repo, await settledOwnerOf(repo, home)));
  };
  // A client takes a failed hook for a denial, which at these events would make it loop or lose its start.
  const inform = async (work: Promise<string | undefined>): Promise<string | undefined> => {
    const text = await work.catch(
      (error) => `Hedgerow cannot work here: ${asRefusal(error).message}. Run \`hedgerow doctor\`.`,
    );
    return text && contextOutput(name, text);
  };

  switch (action.kind) {
    case "edit":
      return void (await answerEdit(ctx, action.paths));
    case "before-shell":
      if (usesStash(action.command) && (await atHome(async (_repo, session) => session))) throw sharedStash();
      return undefined;
    case "after-shell":
      return inform(
        atHome(async (repo, session) =>
          session?.state === "active"
            ? (await import("../../hooks/after-shell.ts")).afterShell(repo, session, client, event)
            : undefined,
        ),
      );
    case "session-start":
      return inform(
        atHome(async (repo, session) =>
          (await import("../../hooks/session-start.ts")).greet(repo, session, client, event, action.isCompacted),
        ),
      );
    case "compaction":
    case "stop": {
      const kind = action.kind === "stop" ? "agent.stopped" : "agent.compacted";
      await atHome(async (repo, session) => {
        if (!session) return;
        await repo.store.write((tx) =>
          logEvent(tx, session.session_id, kind, { client, conversation_id: conversation }),
        );
        if (await leaseOf(repo.store, session.session_id))
          await (await import("../../hooks/task-events.ts")).feedGate(
            repo,
            session,
            client,
            event,
            "MATERIAL_TRANSITION",
          );
      }).catch(() => {});
      return undefined;
    }
    case "worktree-create":
      return (await import("./worktree-events.ts")).createWorktree(ctx, action.name);
    case "worktree-remove":
      return void (await (await import("./worktree-events.ts")).removeWorktree(ctx, action.worktree));
    case "other":
      return undefined;
  }
}

function inCheckout<T>(
  ctx: Context,
  { root, gitDir, commonDir }: Checkout,
  work: (repo: Repo) => Promise<T>,
): Promise<T> {
  return withStore(
    at(ctx, root),
    { commonDir, gitDir, worktree: root, folder: root, head: undefined, branch: undefined },
    false,
    work,
  );
}

async function answerEdit(ctx: Context, paths: readonly EditedPath[]): Promise<void> {
  enforceLimit("changed_paths", paths.length);
  const files = paths.flatMap((edited) => editedFile(ctx.cwd, edited) ?? []);
  if (files.length === 0) return;
  const home = checkoutHolding(ctx.cwd);
  for (const [commonDir, checkout] of new Map(files.map((file) => [file.checkout.commonDir, file.checkout]))) {
    // What lies at such a path on the host is not what the sandbox sees there.
    if (ctx.sandboxFolder && commonDir !== home?.commonDir) continue;
    const own = files.filter((file) => file.checkout.commonDir === commonDir);
    await inCheckout(ctx, checkout, async (repo) => judgeEdit(repo, await routeEdit(repo, home, own))).catch(
      (error) => {
        throw runnableFrom(
          ctx.sandboxFolder ?? ctx.cwd,
          home?.commonDir === commonDir ? home : checkout,
          asRefusal(error),
        );
      },
    );
  }
}

/** Suggested commands name paths from a checkout's root, and the agent's shell may stand anywhere. */
function runnableFrom(cwd: string, { root }: Checkout, { code, message, details, next }: Refusal): Refusal {
  const actions = (next.length > 0 ? next : [RUN_DOCTOR]).map((action) =>
    cwd === root || action.argv[0] === "-C" ? action : { ...action, argv: ["-C", root, ...action.argv] },
  );
  return new Refusal(code, message, { details, next: actions });
}

function sharedStash(): Refusal {
  return new Refusal(
    "SHARED_STASH",
    "All sessions share one stash, so another agent could pop this work, or you theirs",
    {
      next: [
        { id: "commit-all", why: "Save the work as a commit", argv: ["commit", "--all", "-m", "Work in progress"] },
        { id: "sync", why: "Or take in the target, which needs no stash", argv: ["session", "sync"] },
      ],
    },
  );
}
