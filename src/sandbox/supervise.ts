import fs from "node:fs";
import path from "node:path";
import type { Claimant } from "../claims/claimant.ts";
import { type Environment, uninterruptible } from "../contract/context.ts";
import { markedOperation } from "../git/operation.ts";
import { entryAt } from "../host/files.ts";
import type { Repo } from "../ownership/repo.ts";
import { type Ending, runToEnd } from "./attach.ts";
import { readOnly } from "./binds.ts";
import { makeCgroup } from "./cgroup.ts";
import { INSIDE } from "./mounts.ts";
import type { Policy } from "./policy.ts";
import { type Checked, prepare, type Request, targetTip } from "./prepare.ts";
import { activityStamp, publishTarget } from "./private-git.ts";
import { catchUp, type RunRecord, runFolderOf, type SandboxIntent, saveRecord } from "./run-record.ts";
import { listen, type Serve } from "./socket.ts";
import { takeTerminalBack, terminalUse } from "./terminal.ts";
import { claimedPaths } from "./worktree-mounts.ts";

export interface Job {
  policy: Policy;
  argv: readonly string[];
  variables: Environment;
  /** Answers the `hedgerow` commands that are run inside. */
  serve: (request: unknown, signal: AbortSignal, isMidOperation: boolean) => ReturnType<Serve>;
  capture?: boolean;
  isShell?: boolean;
}

/** How often commits are brought out and the target's tip is passed in, so that each side sees the other while it runs. */
const EXCHANGE_MS = 1000;

/** Runs the command, and meanwhile answers its socket and brings its commits out. */
export async function supervise(
  repo: Repo,
  claimant: Claimant,
  job: Job,
  request: Request,
  checked: Checked,
  intent: SandboxIntent,
): Promise<Ending> {
  const { socketFolder, cgroup } = intent.plan;
  const runFolder = runFolderOf(repo, intent);
  const onlyClaims = job.policy.writes === "claims";
  const claimed = onlyClaims ? await claimedPaths(repo, claimant) : undefined;
  const { prepared, furnish } = prepare(repo, request, checked, runFolder, { writable: claimed?.paths });

  let stopServing: (() => Promise<void>) | undefined;
  const meanwhile = async (): Promise<void> => {
    await furnish();
    const { PATH, GIT_CONFIG_SYSTEM } = prepared.env;
    const record: RunRecord = {
      prepared: { ...prepared, env: { PATH, GIT_CONFIG_SYSTEM } },
      stamp: activityStamp(runFolder, claimant.admin_name, claimant.branch),
      base: request.head,
      last: request.head,
      offered: [],
      wasMerging: entryAt(path.join(request.adminDir, "MERGE_HEAD")) !== undefined,
      mustBeHeld: onlyClaims,
      placeholders: claimed?.placeholders ?? [],
      outcome: { head: null, refused: null },
    };
    saveRecord(runFolder, record);
    stopServing = await serve(repo, claimant, job, intent, record);
  };

  fs.mkdirSync(socketFolder, { mode: 0o700 });
  try {
    if (cgroup) makeCgroup(cgroup, job.policy.limits);
    const mounts = [...prepared.mounts, ...readOnly(socketFolder, INSIDE.launcher)];
    const procs = cgroup ? path.join(cgroup, "cgroup.procs") : undefined;
    return await runToEnd(repo, { ...prepared, mounts, argv: job.argv, cgroup: procs, meanwhile }, job);
  } finally {
    if (job.isShell && terminalUse(true) === "own") await takeTerminalBack(prepared.host.architecture, runFolder);
    await stopServing?.();
  }
}

/** Returns the function that stops it, which waits for the work under way. */
async function serve(
  repo: Repo,
  claimant: Claimant,
  job: Job,
  intent: SandboxIntent,
  first: RunRecord,
): Promise<() => Promise<void>> {
  const runFolder = runFolderOf(repo, intent);
  let record = first;
  // One at a time, and a failure waits for the end of the run to be reported.
  let turn = Promise.resolve();
  const exchange = (): Promise<void> => {
    turn = turn
      .then(async () => {
        const tip = await targetTip(uninterruptible(repo), claimant);
        if (tip) publishTarget(runFolder, tip);
        record = await catchUp(uninterruptible(repo), claimant, runFolder, record);
      })
      .catch(() => {});
    return turn;
  };

  const socket = path.join(intent.plan.socketFolder, path.basename(INSIDE.socket));
  const stopListening = await listen(socket, async (asked, signal) => {
    await exchange();
    const isMidOperation = markedOperation(path.join(runFolder, "git/worktrees", claimant.admin_name)) !== undefined;
    // Again afterwards, since a claim that was waited for is followed by a merge of the target.
    return job.serve(asked, signal, isMidOperation).finally(exchange);
  });
  let busy = false;
  const ticker = setInterval(async () => {
    if (busy) return;
    busy = true;
    await exchange();
    busy = false;
  }, EXCHANGE_MS);
  return async () => {
    clearInterval(ticker);
    await stopListening();
    await turn;
  };
}
