import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import * as v from "valibot";
import type { Claimant } from "../claims/claimant.ts";
import { type Environment, uninterruptible } from "../contract/context.ts";
import { warnings } from "../contract/fields.ts";
import { asRefusal, Refusal } from "../contract/refusal.ts";
import { entryAt, isWithin } from "../host/files.ts";
import { requireNoSandbox } from "../ownership/confinement.ts";
import { newIntent, underIntent } from "../ownership/intent.ts";
import { namedLock } from "../ownership/locks.ts";
import type { Repo } from "../ownership/repo.ts";
import { reloadSession, requireActive } from "../ownership/select.ts";
import { adminDirOfSession } from "../ownership/session.ts";
import { beginIntent } from "../store/intents.ts";
import { withLock } from "../store/lock.ts";
import { type Ending, runToEnd } from "./attach.ts";
import { writable } from "./binds.ts";
import { BroughtOut } from "./bring-out.ts";
import { type Controller, findCgroupParent, makeCgroup } from "./cgroup.ts";
import { INSIDE } from "./mounts.ts";
import type { Policy } from "./policy.ts";
import { type Checked, checkRequest, prepare, type Request, targetTip } from "./prepare.ts";
import { activityStamp, publishTarget } from "./private-git.ts";
import { LayerState, landlockState, unavailable } from "./probe.ts";
import { catchUp, endRun, type RunRecord, runFolderOf, type SandboxIntent, saveRecord } from "./run-record.ts";
import { SECCOMP_VERSION } from "./seccomp.ts";
import { listen, type Serve } from "./socket.ts";
import { takeTerminalBack, terminalUse } from "./terminal.ts";
import { claimedPaths } from "./worktree-mounts.ts";

export const Ran = v.object({
  session_id: v.string(),
  exit_code: v.number(),
  signal: v.nullable(v.string()),
  duration_ms: v.number(),
  stdout: v.string(),
  stderr: v.string(),
  sandbox: v.object({
    runtime_policy: v.string(),
    network: v.string(),
    writes: v.string(),
    seccomp_version: v.number(),
    landlock: LayerState,
    landlock_abi: v.number(),
    cgroup: LayerState,
  }),
  commits: BroughtOut,
  warnings,
});
export type Ran = v.InferOutput<typeof Ran>;

export interface Job {
  policy: Policy;
  argv: readonly string[];
  variables: Environment;
  /** Answers the `hedgerow` commands that are run inside. */
  serve: Serve;
  capture?: boolean;
  isShell?: boolean;
}

/** How often commits are brought out and the target's tip is passed in, so that each side sees the other while it runs. */
const EXCHANGE_MS = 1000;

/** `caller.here` is in the session's worktree, and has passed `guard`. */
export async function runSandboxed(caller: Repo, claimant: Claimant, job: Job): Promise<Ran> {
  const { session_id, worktree, branch } = claimant;
  const { policy, variables } = job;
  const { commonDir, folder, head = "" } = caller.here;
  const adminDir = adminDirOfSession(commonDir, claimant);
  const request: Request = {
    session: claimant,
    worktree,
    adminDir,
    head,
    branch,
    index: path.join(adminDir, "index"),
    policy,
    variables,
    program: job.argv[0] ?? "",
    cwd: isWithin(worktree, folder) ? folder : worktree,
  };
  const checked = await checkRequest(caller, request);
  if (policy.writes === "claims") await requireNoSandbox(caller.store, claimant, "--writes claims");

  const begun = newIntent(caller, claimant, "sandbox", undefined);
  const { intent_id } = begun;
  const plan = {
    socketFolder: path.join(os.tmpdir(), `hedgerow-${intent_id}`),
    cgroup: chooseCgroup(policy, intent_id),
  };
  const intent: SandboxIntent = { ...begun, owner: `sandbox-${intent_id}`, plan };
  return withLock(caller, { ...namedLock(caller, intent.owner, "a sandbox"), singleUse: true }, async (locked) => {
    const repo = underIntent(locked, intent);
    await repo.store.write(async (tx) => {
      requireActive(await reloadSession(tx, claimant));
      await beginIntent(tx, intent);
    });
    const ending = await launch(repo, claimant, job, request, checked, intent).catch(asRefusal);
    const { warnings, ...commits } = await endRun(uninterruptible(repo), claimant, intent);
    if (ending instanceof Refusal) throw ending;

    const { landlockAbi } = checked.host;
    const cgroup = plan.cgroup ? "enforced" : findCgroupParent(["memory", "pids"]) ? "available" : "reduced-defense";
    const layers = {
      seccomp_version: SECCOMP_VERSION,
      landlock: landlockState(landlockAbi, "enforced"),
      landlock_abi: landlockAbi,
      cgroup,
    } as const;
    return {
      session_id,
      ...ending,
      sandbox: { runtime_policy: policy.runtime, network: policy.network, writes: policy.writes, ...layers },
      commits,
      warnings,
    };
  });
}

function chooseCgroup({ limits }: Policy, id: string): string | null {
  const controllers = Object.keys(limits) as Controller[];
  if (controllers.length === 0) return null;
  const parent = findCgroupParent(controllers);
  if (parent) return path.join(parent, `hedgerow-${id}`);
  throw unavailable(
    `cgroup-${controllers[0]}`,
    `A limit on ${controllers.join(" and ")} needs a cgroup v2 that you can write and that has that controller. With systemd, run this under \`systemd-run --user --scope\``,
  );
}

async function launch(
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
  const prepared = await prepare(repo, request, checked, runFolder, { writable: claimed?.paths });
  const { PATH, GIT_CONFIG_SYSTEM } = prepared.env;
  let record: RunRecord = {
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

  fs.mkdirSync(socketFolder, { mode: 0o700 });
  const socket = path.join(socketFolder, "socket");
  const stopServing = await listen(socket, async (asked, signal) => {
    await exchange();
    // Again afterwards, since a claim that was waited for is followed by a merge of the target.
    return job.serve(asked, signal).finally(exchange);
  });
  let busy = false;
  const ticker = setInterval(async () => {
    if (busy) return;
    busy = true;
    await exchange();
    busy = false;
  }, EXCHANGE_MS);
  try {
    if (cgroup) makeCgroup(cgroup, job.policy.limits);
    const mounts = [...prepared.mounts, ...writable(socket, INSIDE.socket)];
    return await runToEnd(
      repo,
      { ...prepared, mounts, argv: job.argv, cgroup: cgroup ? path.join(cgroup, "cgroup.procs") : undefined },
      job,
    );
  } finally {
    if (job.isShell && terminalUse(true) === "own") await takeTerminalBack(prepared.host.architecture, runFolder);
    clearInterval(ticker);
    await stopServing();
    await turn;
  }
}
