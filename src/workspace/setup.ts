import type { Config } from "../contract/config.ts";
import { asRefusal, Refusal } from "../contract/refusal.ts";
import { requireNoSandbox } from "../ownership/confinement.ts";
import type { Repo } from "../ownership/repo.ts";
import { type Session, sessionDetails } from "../ownership/session.ts";
import { updateSession } from "../ownership/session-table.ts";
import { logEvent } from "../store/events.ts";
import { disposableOf } from "./disposable.ts";
import { copyIncludes, hasIncludes } from "./includes.ts";
import { commandRefusal, runUserCommand, sessionVariables } from "./user-command.ts";

export function needsSetup(repository: string, config: Config): boolean {
  return config.setup !== undefined || hasIncludes(repository);
}

/** Makes an active session's worktree usable. It holds no lock, and can be repeated. */
export async function setUp(
  repo: Repo,
  session: Session,
  config: Config,
): Promise<{ session: Session; included: string[] }> {
  const { session_id, repository, worktree, branch } = session;
  const record = (setup: Session["setup"]): Promise<Session> =>
    repo.store.write(async (tx) => {
      await logEvent(tx, session_id, `setup.${setup}`);
      return updateSession(tx, session, { setup });
    });
  const outcome = `The session on ${branch} stays`;
  const next = [
    { id: "resume-setup", why: "Run setup again once the cause is fixed", argv: ["session", "setup", branch] },
  ];

  await requireNoSandbox(repo.store, session, "setup");
  if (session.setup !== "pending") await record("pending");
  try {
    const included = await copyIncludes(repo, repository, worktree, disposableOf(config)).catch((error) => {
      const { code, message } = asRefusal(error);
      throw new Refusal(
        code === "CANCELLED" ? code : "SETUP_FAILED",
        `Copying the files of .worktreeinclude failed: ${message}. ${outcome}`,
        { next },
      );
    });
    const failed = await runUserCommand(
      repo,
      { folder: worktree, variables: sessionVariables(session), config, author: session, logName: session_id },
      "setup",
      config.setup,
    );
    if (failed) throw commandRefusal("SETUP_FAILED", failed, outcome, next);
    return { session: await record("done"), included };
  } catch (error) {
    await record("failed");
    throw asRefusal(error).with(sessionDetails(session));
  }
}
