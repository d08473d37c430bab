import os from "node:os";
import path from "node:path";
import * as v from "valibot";
import type { Claimant } from "../claims/claimant.ts";
import { uninterruptible } from "../contract/context.ts";
import { warnings } from "../contract/fields.ts";
import { asRefusal, Refusal } from "../contract/refusal.ts";
import { isWithin } from "../host/files.ts";
import { requireNoSandbox } from "../ownership/confinement.ts";
import { newIntent, underIntent } from "../ownership/intent.ts";
import { namedLock } from "../ownership/locks.ts";
import type { Repo } from "../ownership/repo.ts";
import { reloadSession, requireActive } from "../ownership/select.ts";
import { adminDirOfSession } from "../ownership/session.ts";
import { beginIntent } from "../store/intents.ts";
import { withLock } from "../store/lock.ts";
import { BroughtOut } from "./bring-out.ts";
import { type Controller, findCgroupParent } from "./cgroup.ts";
import type { Policy } from "./policy.ts";
import { checkRequest, type Request } from "./prepare.ts";
import { LayerState, landlockState, unavailable } from "./probe.ts";
import { endRun, type SandboxIntent } from "./run-record.ts";
import { SECCOMP_VERSION } from "./seccomp.ts";
import { type Job, supervise } from "./supervise.ts";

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
    const ending = await supervise(repo, claimant, job, request, checked, intent).catch(asRefusal);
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
