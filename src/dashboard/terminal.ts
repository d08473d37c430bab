import { type Cell, line, note, type Tone, toned, type View } from "../contract/view.ts";
import { count, shortLine } from "../contract/wording.ts";
import { type Board, hasBeenRead, type Item, type Row, type Standing } from "./board.ts";

const TONES: Record<Standing, Tone> = {
  stuck: "bad",
  waiting: "warn",
  ready: "good",
  landing: "strong",
  working: "strong",
  idle: "dim",
};
const LEAST_ROWS = 3;
/** The totals, the table's heading and last line, the blank lines, and the cursor's. */
const FRAME_LINES = 7;

type Words = string | { tone: Tone; text: string };

const textOf = (words: Words): string => (typeof words === "string" ? words : words.text);

function itemLines(heading: string, items: readonly Item[], most: number): Words[][] {
  const lines = items
    .slice(0, most)
    .flatMap(({ title, detail, tone, steps }): Words[][] => [
      [{ tone, text: tone === "warn" ? "waiting" : heading }, `${title} ${shortLine(detail, 100)}`],
      ...steps.map(({ why, command }): Words[] => [
        " ",
        { tone: "dim", text: `${why}:` },
        { tone: "strong", text: command },
      ]),
    ]);
  return most > 0 && items.length > most
    ? [...lines, [{ tone: "dim", text: `  and ${items.length - most} more` }]]
    : lines;
}

/** The board as a terminal shows it, with as many of the `chosen` rows as fit in `height` lines of `width` columns. */
export function viewBoard(board: Board, chosen: readonly Row[], height: number, width = 80): View {
  const { rows, stuck, conflicts, ready, faults } = board;
  const amountOf = (items: Item[]): number | string => (hasBeenRead(board) ? items.length : items.length || "…");
  const tally = (amount: number, tone: Tone, text: string): Cell => toned(amount > 0 ? tone : "dim", `· ${text}`);
  const groups = { stuck, conflict: conflicts?.items ?? [], ready };
  const attentionWith = (each: number): Words[][] => [
    ...faults.map((fault): Words[] => [{ tone: "bad", text: "error:" }, fault]),
    ...Object.entries(groups).flatMap(([heading, items]) => itemLines(heading, items, each)),
  ];
  const heightOf = (lines: Words[][]): number =>
    lines.reduce((sum, cells) => sum + Math.ceil(cells.map(textOf).join(" ").length / width), FRAME_LINES);
  // A board taller than the screen loses its top, where the totals are.
  const fits = (lines: Words[][]): boolean => heightOf(lines) + Math.min(LEAST_ROWS, chosen.length) <= height;
  const attention = [3, 2, 1].map(attentionWith).find(fits) ?? attentionWith(0);
  const shown = chosen.slice(0, Math.max(LEAST_ROWS, height - heightOf(attention)));
  const figure = (amount: number | null | undefined): Cell => (amount === undefined ? "…" : (amount ?? "?"));
  return [
    line(
      toned("strong", count(rows.length, "session")),
      tally(stuck.length, "bad", `${amountOf(stuck)} stuck`),
      tally(conflicts?.total ?? 0, "bad", conflicts ? count(conflicts.total, "conflict") : "forecasting"),
      tally(ready.length, "good", `${amountOf(ready)} ready`),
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
    ...attention.map((cells) => line(...cells)),
  ];
}
