import type { ChildProcess } from "node:child_process";
import path from "node:path";
import type { Config } from "../contract/config.ts";
import type { Environment } from "../contract/context.ts";
import { Refusal } from "../contract/refusal.ts";
import { locate } from "../git/locate.ts";
import { runShell, type ShellEnd, type ShellOptions } from "../host/shell.ts";
import { confinementOf } from "../ownership/confinement.ts";
import { withPassingFolder } from "../ownership/passing-folder.ts";
import { inWorktree, type Repo } from "../ownership/repo.ts";
import { adminDirOfSession, type Session } from "../ownership/session.ts";
import { explainNoStart } from "./attach.ts";
import { type Running, startBubblewrap } from "./bubblewrap.ts";
import type { Mount } from "./mounts.ts";
import { policyOf } from "./policy.ts";
import { checkRequest, type Prepared, prepare } from "./prepare.ts";

export interface OneOff {
  /** Whose code it is. */
  session: Session;
  worktree: string;
  config: Config;
  variables: Environment;
  index?: string;
  mounts?: Mount[];
}

export function confinementOfSession({ here }: Repo, session: Session): ReturnType<typeof confinementOf> {
  return confinementOf(adminDirOfSession(here.commonDir, session));
}

/** A sandbox for a hook, `setup` or `verify` of confined code. These expect the system's tools. Its Git folder is thrown away. */
export async function withOneOffSandbox<T>(
  repo: Repo,
  job: OneOff,
  work: (prepared: Prepared, runFolder: string, head: string) => Promise<T>,
): Promise<T> {
  const { session, worktree, variables } = job;
  const network = confinementOfSession(repo, session);
  const policy = policyOf({ runtime_policy: "compatibility", network }, job.config, repo.env);
  const { gitDir: adminDir, head, branch } = await locate(inWorktree(repo, worktree));
  if (!head) throw new Refusal("GIT_STATE_AMBIGUOUS", `${worktree} has no commit checked out`);

  const request = {
    session,
    worktree,
    adminDir,
    head,
    branch,
    index: job.index ?? path.join(adminDir, "index"),
    policy,
    variables,
    program: "sh",
    cwd: worktree,
  };
  const checked = await checkRequest(repo, request);
  return withPassingFolder(repo, async (runFolder) => {
    const { prepared, furnish } = prepare(repo, request, checked, runFolder, { mounts: job.mounts });
    await furnish();
    return work(prepared, runFolder, head);
  });
}

export function runShellConfined(repo: Repo, job: OneOff, command: string, options: ShellOptions): Promise<ShellEnd> {
  return withOneOffSandbox(repo, job, async (prepared) => {
    let running: Running | undefined;
    const start = (log: number): ChildProcess => {
      running = startBubblewrap({ ...prepared, argv: ["sh", "-c", command], streams: ["ignore", log, log] });
      return running.child;
    };
    const end = await runShell(repo, command, { ...options, start });
    const { started = false, landlockFailed = false } = (await running?.ended) ?? {};
    return started || end.stopped ? end : explainNoStart(repo, landlockFailed, end.output);
  });
}
