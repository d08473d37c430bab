import path from "node:path";
import { withinBounds } from "../../claims/fence.ts";
import { type Lease, leaseOf } from "../../claims/lease-table.ts";
import { coveredByAny } from "../../claims/pattern.ts";
import { asRefusal, Refusal } from "../../contract/refusal.ts";
import { sortedPaths } from "../../git/records.ts";
import { HEADS, isAncestor } from "../../git/refs.ts";
import { gitLines } from "../../git/run.ts";
import { realPath } from "../../host/files.ts";
import { type Markdown, readMarkdown } from "../../markdown/document.ts";
import { inRepository, type Repo } from "../../ownership/repo.ts";
import type { Attempt } from "../attempt.ts";
import { archivedTasks } from "../board/files.ts";
import { MANIFEST_FILE, PACKET_FILE, readEvidence } from "../evidence.ts";
import { readTranscript } from "../health/gate.ts";
import { hasLimits } from "../health/judge.ts";
import { inputsAmong, inputsChangedElsewhere } from "../inputs.ts";
import type { Plan } from "../plan/plan.ts";
import { boundsOf } from "../plan/spec.ts";
import { readTask } from "../plan/task-file.ts";
import type { TaskRecord } from "../task-table.ts";
import { changedPaths, observeWorkIfAble, type Work } from "../work.ts";
import { workerProcesses } from "../worker-processes.ts";
import { newInMain } from "./main-checkout.ts";
import { type Rerun, rerunChecks } from "./rerun.ts";
import { type AddedSecret, findAddedSecrets } from "./secrets.ts";

/** What could only be seen with the worktree in place. */
export interface SeenWork extends Work {
  buildsOnBase: boolean;
  movedTarget: boolean;
  strays: string[];
  changedInputs: string[];
  reruns: Rerun[] | Refusal;
  secrets: AddedSecret[];
  /** New changes in the main checkout: those that point at this worker, and the others. */
  main: { suspect: string[]; unrelated: string[] };
}

/** All that the checks go by. Nothing here is the worker's word, except the report inside `attempt`. */
export interface Seen {
  attempt: Attempt;
  work: SeenWork | Refusal;
  /** The task's file now says something else than was frozen. */
  planChanged: boolean;
  keptManifest: string | undefined;
  keptPacket: string | undefined;
  lease: Lease | undefined;
  /** Undefined when they cannot be listed. */
  processes: number[] | undefined;
  hasHealthLimits: boolean;
}

export async function observeAttempt(repo: Repo, plan: Plan, record: TaskRecord, attempt: Attempt): Promise<Seen> {
  const { records, layout } = plan;
  const processes = attempt.launch ? await workerProcesses(records, attempt) : [];
  const work = await observeWorkIfAble(repo, attempt);
  return {
    attempt,
    work: work instanceof Refusal ? work : await examineWork(repo, plan, record, attempt, work),
    planChanged: hasPlanChanged(plan, attempt),
    keptManifest: readEvidence(records, attempt, MANIFEST_FILE),
    keptPacket: readEvidence(records, attempt, PACKET_FILE),
    lease: await leaseOf(repo.store, attempt.session_id),
    processes,
    hasHealthLimits: hasLimits(layout.config.health),
  };
}

/** By the file as it is now, which may have been archived since. */
function hasPlanChanged({ tasks, records }: Plan, { task, plan_sha256 }: Attempt): boolean {
  const read = (file: string | undefined): Markdown | undefined =>
    file === undefined ? undefined : readMarkdown(file);
  const document = read(tasks.get(task)?.file) ?? read(archivedTasks(records).find(({ stem }) => stem === task)?.file);
  return !document || readTask(task, document).sha256 !== plan_sha256;
}

async function examineWork(
  repo: Repo,
  plan: Plan,
  record: TaskRecord,
  attempt: Attempt,
  work: Work,
): Promise<SeenWork> {
  const { session, head, tip, forkPoint } = work;
  const isWithin = withinBounds(boundsOf(attempt.plan), session.folding);
  const [reruns, buildsOnBase, movedTarget, elsewhere, secrets, main] = await Promise.all([
    rerunChecks(repo, plan.layout, plan.records, attempt, work).catch(asRefusal),
    forkPoint === attempt.base && work.commits.every(({ parents }) => parents.length === 1)
      ? true
      : isAncestor(inRepository(repo), attempt.base, head),
    forkPoint !== attempt.base && hasMovedTarget(repo, attempt, work),
    inputsChangedElsewhere(repo, session, attempt, tip),
    findAddedSecrets(inRepository(repo), work),
    attempt.launch?.sandboxed ? { suspect: [], unrelated: [] } : examineMain(repo, plan, record, attempt, isWithin),
  ]);
  repo.signal.throwIfAborted();
  const changed = changedPaths(work);
  const changedInputs = sortedPaths([...inputsAmong(attempt.plan, session.folding, changed), ...elsewhere]);
  return {
    ...work,
    buildsOnBase,
    movedTarget,
    strays: changed.filter((name) => !isWithin(name)),
    changedInputs,
    reruns,
    secrets,
    main,
  };
}

/** Commits that the target already has are not audited, so none of them may have been made on this branch. */
async function hasMovedTarget(repo: Repo, { branch, base }: Attempt, { forkPoint }: Work): Promise<boolean> {
  const log = (...args: string[]): Promise<string[]> =>
    gitLines(inRepository(repo), ["log", "--no-show-signature", ...args, "--"]);
  const [moves, takenIn] = await Promise.all([
    log("--format=%H %gs", "--walk-reflogs", HEADS + branch),
    log("--format=%H", forkPoint, `^${base}`),
  ]);
  const made = new Set(moves.flatMap((move) => /^(\w+) commit\b/.exec(move)?.[1] ?? []));
  return takenIn.some((commit) => made.has(commit));
}

/** Hedgerow cannot tell who wrote there, so only the scope or the worker's own transcript points at the worker. */
async function examineMain(
  repo: Repo,
  { records }: Plan,
  { memory }: TaskRecord,
  { conversation }: Attempt,
  isInScope: (name: string) => boolean,
): Promise<SeenWork["main"]> {
  const isOwners = coveredByAny(
    (memory.owner_edits ?? []).map((resource) => ({ resource, kind: "tree" })),
    "none",
  );
  const fresh = (await newInMain(repo, records, memory.main_baseline)).filter((name) => !isOwners(name));
  const { writtenPaths } = fresh.length > 0 ? await readTranscript(repo, conversation) : { writtenPaths: [] };
  const written = new Set(Array.isArray(writtenPaths) ? writtenPaths.map((file) => realPath(file)) : []);
  const isSuspect = (name: string): boolean => isInScope(name) || written.has(path.join(records.root, name));
  return { suspect: fresh.filter(isSuspect), unrelated: fresh.filter((name) => !isSuspect(name)) };
}
