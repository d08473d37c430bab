import * as v from "valibot";
import { CLIENTS } from "../../clients/connect.ts";
import { clientFaults, gitHookFaults, isConnected } from "../../clients/health.ts";
import type { Context } from "../../contract/context.ts";
import { asRefusal, NextAction, REPAIR } from "../../contract/refusal.ts";
import { requireGitVersion } from "../../git/version.ts";
import { findRepository, type Layout, readLayout, worktreeRootOf } from "../../ownership/layout.ts";
import type { Repo } from "../../ownership/repo.ts";
import { recordsIn } from "../../records/folder.ts";
import { reportSandbox, SandboxReport } from "../../sandbox/probe.ts";
import { DRIFT_CHECKS } from "../../sessions/drift/checks.ts";
import type { Drift } from "../../sessions/drift/drift.ts";
import { unownedWorktrees } from "../../sessions/drift/worktrees.ts";
import { abandonedTransfers } from "../../transfer/transfer.ts";
import { withRepoAsItIs } from "./repository.ts";

const Finding = v.object({
  kind: v.string(),
  message: v.string(),
  session_id: v.nullable(v.string()),
  fixed: v.boolean(),
  next_action: v.nullable(NextAction),
});
type Finding = v.InferOutput<typeof Finding>;

const Check = v.object({
  id: v.string(),
  status: v.picklist(["pass", "warn", "fail"]),
  summary: v.string(),
  findings: v.array(Finding),
});
type Check = v.InferOutput<typeof Check>;

export const Checkup = v.object({ checks: v.array(Check), sandbox: SandboxReport });
export type Checkup = v.InferOutput<typeof Checkup>;

const STORE_FAULTS = ["REGISTRY_CORRUPT", "UNSUPPORTED_REGISTRY_VERSION"];

function check(id: string, summary: string, findings: Finding[] = [], otherwise: Check["status"] = "fail"): Check {
  return { id, status: findings.every(({ fixed }) => fixed) ? "pass" : otherwise, summary, findings };
}

function fault(kind: string, message: string): Finding {
  return {
    kind,
    message,
    session_id: null,
    fixed: false,
    next_action: { id: "run-doctor", why: "Look again once it is put right", argv: ["doctor"] },
  };
}

export async function examine(ctx: Context, fix: boolean): Promise<Checkup> {
  const checks = [check("git", `version ${await requireGitVersion({ ...ctx, cwd: "/" })}`)];
  await withRepoAsItIs(ctx, async (repo, { file, foundVersion }) => {
    const damage = await repo.store.findDamage();
    checks.push(
      check(
        "store",
        foundVersion === 0 ? "none yet" : file,
        damage.map((problem) => fault("REGISTRY_CORRUPT", problem)),
      ),
    );
    if (damage.length > 0) return;
    const layout = await examineConfig(repo, checks);
    for (const [id, find] of Object.entries(DRIFT_CHECKS))
      checks.push(check(id, "", await collect(find(repo, layout), fix)));
    checks.push(check("transfers", "", await collect(abandonedTransfers(recordsIn(repo, layout.repository)), fix)));
    checks.push(check("unowned", "", await collect(unownedWorktrees(repo, layout), false), "warn"));
    checks.push(await examineHooks(repo, layout, fix));
  }).catch((error) => {
    const { code, message } = asRefusal(error);
    if (!STORE_FAULTS.includes(code)) throw error;
    checks.push(check("store", "", [fault(code, message)]));
  });
  const sandbox = await reportSandbox(ctx);
  const landlock = sandbox.capabilities.find(({ id }) => id === "landlock");
  // It is opt-in, so its absence is no fault.
  checks.push({
    id: "sandbox",
    status: sandbox.ready ? "pass" : "warn",
    summary: sandbox.ready ? `ready; Landlock: ${landlock?.detail}` : (sandbox.capabilities[0]?.detail ?? ""),
    findings: [],
  });
  return { checks, sandbox };
}

async function examineHooks(repo: Repo, { repository }: Layout, fix: boolean): Promise<Check> {
  const clients = CLIENTS.filter((client) => isConnected(repository, client));
  const gitFaults = await gitHookFaults(repo);
  const findings = await collect(gitFaults ?? [], fix);
  for (const client of clients) findings.push(...(await collect(clientFaults(repo, repository, client), fix)));
  const connected = [...clients.map(({ name }) => name), ...(gitFaults ? ["git"] : [])];
  return check("hooks", connected.join(", ") || "none; `hedgerow init` connects agents", findings);
}

async function examineConfig(repo: Repo, checks: Check[]): Promise<Layout> {
  try {
    const layout = await readLayout(repo);
    checks.push(check("config", Object.keys(layout.config).length === 0 ? "defaults" : "hedgerow.json"));
    return layout;
  } catch (error) {
    const { code, message } = asRefusal(error);
    checks.push(check("config", "", [fault(code, message)]));
    const found = await findRepository(repo);
    return { ...found, config: {}, worktreeRoot: worktreeRootOf(repo, found.repository, {}) };
  }
}

async function collect(drifts: AsyncIterable<Drift> | Iterable<Drift>, shouldFix: boolean): Promise<Finding[]> {
  const findings: Finding[] = [];
  for await (const { kind, message, session_id = null, fix, next = null } of drifts) {
    const failure = shouldFix && fix ? await fix().then(() => undefined, asRefusal) : undefined;
    const fixed = shouldFix && fix !== undefined && !failure;
    findings.push({
      kind,
      message: failure ? `${message}. The repair failed: ${failure.message}` : message,
      session_id,
      fixed,
      next_action: fixed ? null : fix ? REPAIR : next,
    });
  }
  return findings;
}
