import type { Context } from "../contract/context.ts";
import type { Refusal } from "../contract/refusal.ts";
import { type Cell, note, type Tone, toned, type View } from "../contract/view.ts";

import type { Usage } from "../tasks/attempt.ts";

const TONES = {
  waiting: "dim",
  starting: "strong",
  working: "strong",
  auditing: "strong",
  landing: "strong",
  failed: "warn",
  accepted: "good",
  landed: "good",
  left: "bad",
} as const satisfies Record<string, Tone>;
type Phase = keyof typeof TONES;

const ROWS_SHOWN = 20;
const TICK_MS = 1000;

export interface Entry {
  phase: Phase;
  began?: number;
  ended?: number;
  costUsd?: number;
  /** Why it is left over, or what holds it. */
  refusal?: Refusal;
}

/** What this run has done to each task so far. It feeds the live view and the result, and decides nothing. */
export interface Tally {
  entries: ReadonlyMap<string, Entry>;
  warnings: Set<string>;
  enter(task: string, phase: Phase, news?: string): void;
  leave(task: string, refusal: Refusal, mayGoOn: boolean): void;
  spend(task: string, cost: Usage["cost_usd"] | undefined): void;
  warn(warnings: readonly string[]): void;
  unfinished(): number;
  show(news?: string): void;
}

function isOver({ phase }: Entry): boolean {
  return phase === "accepted" || phase === "landed" || phase === "left";
}

export function secondsOf({ began, ended }: Entry, now: number): number | null {
  return began === undefined ? null : Math.round(((ended ?? now) - began) / 100) / 10;
}

export function timeCell(seconds: number | null): Cell {
  return seconds === null ? null : `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}

export function costCell(usd: number | null | undefined): Cell {
  return usd == null ? null : `$${usd.toFixed(2)}`;
}

/** Where there is no room for all, those under way come last, since a short window cuts off the top. */
function board(entries: ReadonlyMap<string, Entry>, now: number): View {
  const all = [...entries];
  const urgency = ([, entry]: [string, Entry]): number => (entry.phase === "waiting" ? 0 : (entry.ended ?? now));
  const shown =
    all.length > ROWS_SHOWN
      ? all
          .sort((a, b) => urgency(b) - urgency(a))
          .slice(0, ROWS_SHOWN)
          .reverse()
      : all;
  const cost = all.reduce((total, [, { costUsd = 0 }]) => total + costUsd, 0);
  return [
    {
      columns: ["task", "state", "time", "cost"],
      rows: shown.map(([task, entry]) => [
        task,
        toned(TONES[entry.phase], entry.phase),
        timeCell(secondsOf(entry, now)),
        costCell(entry.costUsd),
      ]),
    },
    note(
      `${all.filter(([, entry]) => isOver(entry)).length} of ${all.length} ended${cost > 0 ? `, ${costCell(cost)}` : ""}. Ctrl-C stops the workers and keeps their work.`,
    ),
  ];
}

export function openTally(ctx: Context, tasks: readonly string[]): Tally {
  const entries = new Map(tasks.map((task): [string, Entry] => [task, { phase: "waiting" }]));
  const warnings = new Set<string>();
  let unfinished = tasks.length;
  const now = (): number => ctx.now().getTime();
  const show = (news?: string): void => {
    if (ctx.showLive) ctx.showLive(news, () => board(entries, now()));
    else if (news) ctx.progress(news);
  };
  const change = (task: string, changes: Partial<Entry>, news?: string): void => {
    const before: Entry = entries.get(task) ?? { phase: "waiting" };
    const entry = { ...before, ...changes };
    unfinished += Number(isOver(before)) - Number(isOver(entry));
    entries.set(task, { ...entry, ended: isOver(entry) ? now() : undefined });
    show(news);
  };
  return {
    entries,
    warnings,
    show,
    enter: (task, phase, news) =>
      change(task, { phase, began: entries.get(task)?.began ?? now(), refusal: undefined }, news),
    leave: (task, refusal, mayGoOn) =>
      mayGoOn
        ? change(task, { phase: "waiting", began: undefined, refusal })
        : change(task, { phase: "left", refusal }, `${task}: left over`),
    spend: (task, cost) =>
      typeof cost === "number" && change(task, { costUsd: (entries.get(task)?.costUsd ?? 0) + cost }),
    warn: (more) => {
      for (const warning of more) warnings.add(warning);
    },
    unfinished: () => unfinished,
  };
}

/** Keeps the clocks of the live view moving. */
export function whileTicking<T>(tally: Tally, work: Promise<T>): Promise<T> {
  const ticker = setInterval(tally.show, TICK_MS);
  return work.finally(() => clearInterval(ticker));
}
