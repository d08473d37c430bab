import { styleText } from "node:util";
import { escapeText, quoteWord } from "../contract/quoting.ts";
import type { Block, Cell, Tone, View } from "../contract/view.ts";

export interface Screen {
  colour: boolean;
  now: Date;
  /** The folder that `-C` named, which a suggested command needs too. */
  folder?: string;
}

const STYLES = { good: "green", bad: "red", warn: "yellow", dim: "dim", strong: "bold" } as const satisfies Record<
  Tone,
  string
>;
/** A list is for reading; the whole of it is in --json. */
const LONGEST_LIST = 40;

function paint({ colour }: Screen, tone: Tone | undefined, text: string): string {
  return colour && tone && text ? styleText(STYLES[tone], text, { validateStream: false }) : text;
}

function ago(time: string, now: Date): string {
  const seconds = (now.getTime() - Date.parse(time)) / 1000;
  const [size, unit] =
    (
      [
        [86_400, "d"],
        [3600, "h"],
        [60, "m"],
      ] as const
    ).find(([least]) => seconds >= least) ?? [];
  return size ? `${Math.floor(seconds / size)}${unit} ago` : "just now";
}

function plain(cell: Cell, { now }: Screen): { text: string; tone?: Tone } {
  if (cell === null || typeof cell !== "object") return { text: escapeText(String(cell ?? "")) };
  return "time" in cell ? { text: ago(cell.time, now) } : { text: escapeText(cell.text), tone: cell.tone };
}

async function table(rows: Cell[][], columns: string[] | undefined, screen: Screen): Promise<string[]> {
  if (rows.length === 0) return [];
  const body = rows.map((row) => row.map((cell) => plain(cell, screen)));
  const isUsed = (_cell: unknown, column: number): boolean => body.some((row) => row[column]?.text);
  const used = Array.from({ length: Math.max(...new Set(rows.map(({ length }) => length))) }, isUsed);
  const header = columns ? [columns.map((name) => ({ text: name.toUpperCase(), tone: "dim" as const }))] : [];
  const cells = [...header, ...body].map((row) => row.filter((_cell, column) => used[column]));
  // Its tables take longer to load than most commands take to run.
  const widthOf = cells.flat().every(({ text }) => /^[ -~]*$/.test(text))
    ? (text: string): number => text.length
    : (await import("string-width")).default;
  const widths = used.map((_used, column) =>
    cells.reduce((widest, row) => Math.max(widest, widthOf(row[column]?.text ?? "")), 0),
  );
  return cells.map((row) =>
    row
      .map(({ text, tone }, column) => paint(screen, tone, text) + " ".repeat((widths[column] ?? 0) - widthOf(text)))
      .join("  ")
      .trimEnd(),
  );
}

async function renderBlock(block: Block, screen: Screen): Promise<string[]> {
  if ("rows" in block) return table(block.rows, block.columns, screen);
  if ("verbatim" in block) return [escapeText(block.verbatim.replaceAll("\r\n", "\n").replace(/\n$/, ""), "\n\t")];
  if ("exports" in block)
    return Object.entries(block.exports).map(([name, value]) => `export ${name}=${quoteWord(value)}`);
  if ("line" in block)
    return [
      block.line
        .map((cell) => plain(cell, screen))
        .map(({ text, tone }) => paint(screen, tone, text))
        .join(" ")
        .trimEnd(),
    ];
  if ("commands" in block) {
    const start = ["hedgerow", ...(screen.folder ? ["-C", screen.folder] : [])];
    return block.commands.flatMap(({ why, argv, destructive }) => [
      `  ${paint(screen, "dim", `${escapeText(why)}${destructive ? " (destructive)" : ""}:`)}`,
      `    ${paint(screen, "strong", [...(argv[0] === "-C" || argv.includes("--help") ? ["hedgerow"] : start), ...argv].map(quoteWord).join(" "))}`,
    ]);
  }
  const { heading, items } = block;
  const rest = items.length > LONGEST_LIST ? [paint(screen, "dim", `  and ${items.length - LONGEST_LIST} more`)] : [];
  return items.length === 0
    ? []
    : [
        paint(screen, "dim", `${escapeText(heading)}:`),
        ...items.slice(0, LONGEST_LIST).map((item) => `  ${escapeText(item)}`),
        ...rest,
      ];
}

export async function render(view: View, screen: Screen): Promise<string> {
  const blocks = await Promise.all(view.map((block) => (block ? renderBlock(block, screen) : [])));
  return blocks
    .flat()
    .map((line) => `${line}\n`)
    .join("");
}
