import { type Cell, line, note, type Tone, toned, type View } from "../contract/view.ts";
import { count, shortLine } from "../contract/wording.ts";
import type { Board, Item, Row, Standing } from "./board.ts";

const TONES: Record<Standing, Tone> = {
  stuck: "bad",
  waiting: "warn",
  ready: "good",
  landing: "strong",
  working: "strong",
  idle: "dim",
};
const ITEMS_EACH = 3;

/** The board as a terminal shows it, with as many of the `chosen` rows as fit in `height` lines. */
export function viewBoard(
  { rows, stuck, conflicts, ready, faults }: Board,
  chosen: readonly Row[],
  height: number,
): View {
  const tally = (amount: number, tone: Tone, text: string): Cell => toned(amount > 0 ? tone : "dim", `· ${text}`);
  const listed = (heading: string, items: Item[]): View =>
    items
      .slice(0, ITEMS_EACH)
      .flatMap(({ title, detail, tone, steps }) => [
        line(toned(tone, heading), `${title} ${shortLine(detail, 100)}`),
        ...steps.map(({ why, command }) => line(" ", toned("dim", `${why}:`), toned("strong", command))),
      ]);
  const attention = [
    ...faults.map((fault) => line(toned("bad", "error:"), fault)),
    ...listed("stuck", stuck),
    ...listed("conflict", conflicts?.items ?? []),
    ...listed("ready", ready),
  ];
  const shown = chosen.slice(0, Math.max(3, height - attention.length - 8));
  const figure = (amount: number | null | undefined): Cell => (amount === undefined ? "…" : (amount ?? "?"));
  return [
    line(
      toned("strong", count(rows.length, "session")),
      tally(stuck.length, "bad", `${stuck.length} stuck`),
      tally(conflicts?.total ?? 0, "bad", conflicts ? count(conflicts.total, "conflict") : "forecasting"),
      tally(ready.length, "good", `${ready.length} ready`),
    ),
    rows.length > 0 && line(),
    {
      columns: ["branch", "host", "state", "ahead", "behind", "changed", "claims", "active", "label"],
      rows: shown.map((row) => [
        row.branch,
        row.host,
        toned(TONES[row.standing], row.standing),
        ...[row.ahead, row.behind, row.changed, row.claims].map(figure),
        { time: row.active_at },
        row.label && shortLine(row.label, 40),
      ]),
    },
    shown.length < chosen.length && note(`and ${chosen.length - shown.length} more`),
    attention.length > 0 && line(),
    ...attention,
  ];
}
