import type { Holding } from "../board.ts";
import { filesMatching } from "./matches.ts";

/** A file, a folder, or a claimed pattern that matches no file. */
export interface Plot {
  name: string;
  path: string;
  children: Map<string, Plot>;
  /** The claims on exactly this, writers first. */
  claims: { branch: string; mode: Holding[2] }[];
  /** How many files each branch holds here or below. */
  holders: Map<string, number>;
  files: number;
  /** How many of them are claimed, counting a claim on what does not exist yet as one. */
  held: number;
  hasConflict: boolean;
}

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

function newPlot(name: string, path: string): Plot {
  return { name, path, children: new Map(), claims: [], holders: new Map(), files: 0, held: 0, hasConflict: false };
}

/** The plots from the root down to a path, made where they are missing. */
function wayTo(root: Plot, path: string): Plot[] {
  const way = [root];
  let plot = root;
  for (const name of path === "." ? [] : path.split("/")) {
    const child = plot.children.get(name) ?? newPlot(name, plot.path ? `${plot.path}/${name}` : name);
    plot.children.set(name, child);
    plot = child;
    way.push(child);
  }
  return way;
}

function spread(files: readonly string[], holding: Holding): Holding[] {
  const [resource, kind, mode] = holding;
  const matched = kind === "pattern" ? filesMatching(files, resource) : [];
  return matched.length > 0 ? matched.map((file) => [file, "file", mode]) : [holding];
}

export function survey(files: readonly string[], claims: [string, Holding[]][], conflicts: readonly string[]): Plot {
  const root = newPlot("", "");
  for (const file of files) for (const plot of wayTo(root, file)) plot.files++;
  for (const [branch, holdings] of claims)
    for (const [resource, , mode] of holdings.flatMap((holding) => spread(files, holding))) {
      const way = wayTo(root, resource);
      const size = Math.max(1, way.at(-1)?.files ?? 0);
      for (const plot of way) {
        plot.holders.set(branch, (plot.holders.get(branch) ?? 0) + size);
        plot.held += size;
      }
      way.at(-1)?.claims[mode === "read" ? "push" : "unshift"]({ branch, mode });
    }
  for (const file of conflicts) for (const plot of wayTo(root, file)) plot.hasConflict = true;
  return root;
}

/** Size grows slower than the number of files, and faster with claims, so that one held file shows in a large repository. */
function weightOf({ files, holders }: Plot): number {
  return Math.max(1, files) ** 0.6 + 2.5 * holders.size ** 0.8;
}

/** Splits a box among plots, in the order of their names so that each stays where the eye left it. */
export function divide(plots: Iterable<Plot>, box: Box): [Plot, Box][] {
  const sorted = [...plots].sort((a, b) => (a.name < b.name ? -1 : 1));
  const sums = [0];
  for (const plot of sorted) sums.push((sums.at(-1) ?? 0) + weightOf(plot));
  const between = (from: number, to: number): number => (sums[to] ?? 0) - (sums[from] ?? 0);

  const split = (from: number, to: number, { x, y, width, height }: Box): [Plot, Box][] => {
    if (to - from <= 1) return sorted.slice(from, to).map((plot) => [plot, { x, y, width, height }]);
    let middle = from + 1;
    while (middle < to - 1 && between(from, middle) + between(from, middle + 1) < between(from, to)) middle++;
    const share = between(from, middle) / between(from, to);
    // Names read across, so wide boxes are preferred.
    const [first, second] =
      width > height * 1.8
        ? [{ width: width * share }, { x: x + width * share, width: width * (1 - share) }]
        : [{ height: height * share }, { y: y + height * share, height: height * (1 - share) }];
    return [
      ...split(from, middle, { x, y, width, height, ...first }),
      ...split(middle, to, { x, y, width, height, ...second }),
    ];
  };
  return split(0, sorted.length, box);
}
