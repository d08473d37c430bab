import { LIMITS } from "../contract/limits.ts";
import { some } from "../contract/wording.ts";
import type { Board, Holding, Item, Moment, Row, Standing } from "./board.ts";
import type { Facts } from "./facts.ts";
import { describeCondition, describeConflict, typed } from "./items.ts";
import { whatIsReady } from "./ready.ts";
import { failureOf, whoIsStuck } from "./stuck.ts";
import { timelineOf } from "./timeline.ts";

/** Without a known agent, a session counts as working for this long after its last sign of life. */
const RECENT_MS = 10 * 60_000;
const ORDER: Standing[] = ["stuck", "waiting", "ready", "landing", "working", "idle"];
const DRAWN_TASKS = 300;

export function arrange(facts: Facts, now: Date): Board {
  const { roster, queue, trash } = facts;
  const stuck = whoIsStuck(facts);
  const ready = whatIsReady(facts, stuck);
  const timeline = timelineOf(facts.events ?? []);
  const claims: Record<string, Holding[]> = {};
  for (const { session_id, resource, kind, mode } of facts.claims ?? []) {
    claims[session_id] ??= [];
    claims[session_id].push([resource, kind, mode]);
  }
  return {
    repository: roster?.repository ?? "",
    rows: rowsOf(facts, { stuck, ready, timeline, claims }, now),
    stuck,
    conflicts: conflictsOf(facts),
    ready,
    claims,
    tasks: tasksOf(facts),
    queue: [...(queue?.open ?? []), ...(queue?.ended ?? []).slice(0, 20)],
    timeline,
    trash: {
      total: trash?.total ?? 0,
      entries: (trash?.entries ?? []).map(({ session_id, branch, terminal_operation, retired_at }) => ({
        id: session_id,
        branch,
        how: terminal_operation === "discard" ? "discarded" : "closed",
        at: retired_at,
        command: typed("session", "restore", session_id),
      })),
    },
    files: facts.files ?? [],
    faults: [...new Set(facts.faults.values())],
  };
}

function conflictsOf({ forecast, faults, status = [] }: Facts): Board["conflicts"] {
  if (!forecast || faults.has("forecast")) return null;
  const { conflicts, overlaps, warnings } = forecast;
  return {
    items: conflicts.slice(0, LIMITS.listed_details).map((conflict) => describeConflict(conflict, status)),
    total: conflicts.length,
    overlaps: overlaps.length,
    paths: [...new Set(conflicts.flatMap(({ paths }) => paths))],
    warnings,
  };
}

/** A plan too large to draw is cut to the tasks that are under way, and then those to come. */
function tasksOf(facts: Facts): Board["tasks"] {
  const tasks = facts.plan?.tasks ?? [];
  const rank = (state: string): number => ["queued", "draft", "stopped", "accepted"].indexOf(state);
  const drawn = new Set(tasks.toSorted((a, b) => rank(a.state) - rank(b.state)).slice(0, DRAWN_TASKS));
  return {
    nodes: tasks.filter((task) => drawn.has(task)).map((task) => ({ ...task, failure: failureOf(facts, task) })),
    total: tasks.length,
  };
}

function rowsOf(facts: Facts, board: Pick<Board, "stuck" | "ready" | "timeline" | "claims">, now: Date): Row[] {
  const measures = new Map(facts.status?.map((session) => [session.session_id, session]));
  const tasks = new Map(facts.plan?.tasks.map((task) => [task.session_id, task]));
  const landings = new Map(facts.queue?.open.map((entry) => [entry.session_id, entry]));
  const latest = new Map<string | null, Moment>(board.timeline.toReversed().map((moment) => [moment.who, moment]));
  const byBranch = (items: Item[]): Map<string | undefined, Item> =>
    new Map(items.toReversed().map((item) => [item.branches[0], item]));
  const [stuck, ready] = [byBranch(board.stuck), byBranch(board.ready)];
  const hasHosts = new Set(facts.roster?.sessions.map(({ host }) => host)).size > 1;

  const rows = (facts.roster?.sessions ?? []).map((session) => {
    const { session_id: id, branch, label, host, target, worktree, updated_at } = session;
    const [measured, task, moment] = [measures.get(id), tasks.get(id), latest.get(branch)];
    const edited = facts.edits.get(id) ?? "";
    const active_at = [updated_at, moment?.at ?? "", edited].sort().at(-1) ?? updated_at;
    const held = (board.claims[id] ?? []).map(([resource]) => resource);
    const describe = (): [Standing, string] => {
      const [trouble, landing, offer] = [stuck.get(branch), landings.get(id), ready.get(branch)];
      if (trouble) return [trouble.tone === "bad" ? "stuck" : "waiting", trouble.detail];
      if (landing) return ["landing", `${landing.state === "checking" ? "is being checked" : "queued"} for ${target}`];
      if (offer) return ["ready", offer.detail];
      const isLive = measured?.agent === "running" || task?.state === "running";
      const condition = measured && describeCondition(measured);
      const isEditing = active_at === edited && !!measured?.changed_files;
      return [
        isLive || now.getTime() - Date.parse(active_at) < RECENT_MS ? "working" : "idle",
        condition ?? (isEditing ? "edited files" : (moment?.what ?? (held.length > 0 ? `holds ${some(held)}` : ""))),
      ];
    };
    const [standing, doing] = describe();
    return {
      ...{ id, branch, target, worktree, standing, doing, active_at },
      label: task?.title ?? label,
      host: hasHosts ? host : null,
      claims: held.length,
      ...(measured && { ahead: measured.ahead, behind: measured.behind, changed: measured.changed_files }),
    };
  });
  return rows.sort((a, b) => ORDER.indexOf(a.standing) - ORDER.indexOf(b.standing));
}
