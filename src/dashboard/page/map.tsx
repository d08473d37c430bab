import type { VNode } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import { count, some } from "../../contract/wording.ts";
import type { Board, Holding } from "../board.ts";
import { Empty, type Focus, Panel, tint } from "./parts.tsx";
import { useSize } from "./size.ts";
import { type Box, divide, type Plot, survey } from "./treemap.ts";

const LABEL_HEIGHT = 19;
/** A folder shows its contents when each gets this many square pixels, or half that if some are held. */
const AREA_EACH = 1000;
const MOST_TILES_EACH = 400;
const MOST_STRIPES = 24;

interface Tile {
  plot: Plot;
  box: Box;
  label: string;
  /** Its own claims, or those of the nearest claimed folder above. */
  claims: Plot["claims"];
  isOpen: boolean;
  depth: number;
}

/** `a/b/c` is one tile while each folder holds only the next. */
function skipCorridors(plot: Plot): Plot {
  const [only] = plot.children.values();
  return only && plot.children.size === 1 && only.children.size > 0 && plot.claims.length === 0
    ? skipCorridors(only)
    : plot;
}

function tilesIn(folder: Plot, area: Box, inherited: Plot["claims"], depth: number): Tile[] {
  const children = [...folder.children.values()].sort((a, b) => b.holders.size - a.holders.size);
  return divide(children.slice(0, MOST_TILES_EACH), area).flatMap(([child, box]) => {
    const plot = skipCorridors(child);
    const claims = [...plot.claims, ...inherited].sort((a, b) => Number(a.mode === "read") - Number(b.mode === "read"));
    const inner = {
      x: box.x + 3,
      y: box.y + LABEL_HEIGHT,
      width: box.width - 6,
      height: box.height - LABEL_HEIGHT - 3,
    };
    const { size } = plot.children;
    const isOpen =
      size > 0 &&
      inner.height > 22 &&
      inner.width > 48 &&
      inner.width * inner.height > size * (plot.holders.size > 0 ? AREA_EACH / 2 : AREA_EACH);
    const label = plot.path.slice(folder.path ? folder.path.length + 1 : 0) + (size > 0 ? "/" : "");
    const tile = { plot, box, label, claims, isOpen, depth };
    return isOpen ? [tile, ...tilesIn(plot, inner, claims, depth + 1)] : [tile];
  });
}

function TileView({ tile, focus, enter }: { tile: Tile; focus: Focus; enter(path: string): void }): VNode {
  const { plot, box, label, claims, isOpen, depth } = tile;
  const within = isOpen ? [] : [...plot.holders];
  const branches = [...new Set([...claims.map(({ branch }) => branch), ...plot.holders.keys()])];
  const owner = claims[0]?.branch;
  const hasStripes = owner === undefined && within.length > 0;
  const classes = {
    tile: true,
    open: isOpen,
    held: owner !== undefined,
    read: claims[0]?.mode === "read",
    clash: plot.hasConflict && !isOpen,
    faded: !isOpen && owner !== undefined && !branches.some(focus.includes),
  };
  const who = claims.length > 0 ? claims.map(({ branch, mode }) => `${branch} (${mode})`) : branches;
  const about = `${plot.path}: ${who.length > 0 ? some(who) : "free"}${plot.hasConflict ? ", will conflict" : ""}`;
  return (
    <button
      type="button"
      class={Object.entries(classes)
        .flatMap(([name, applies]) => (applies ? name : []))
        .join(" ")}
      style={{
        ...(owner && tint(owner)),
        left: `${box.x}px`,
        top: `${box.y}px`,
        width: `${box.width}px`,
        height: `${box.height}px`,
      }}
      title={about}
      aria-label={about}
      tabIndex={depth === 0 ? 0 : -1}
      onClick={() =>
        plot.children.size > 0 ? enter(plot.path) : focus.select(owner === focus.selected ? undefined : owner)
      }
    >
      {box.width > Math.min(branches.length > 0 ? 36 : 64, label.length * 6.5 + 8) &&
        box.height > (hasStripes ? 24 : 17) && (
          <span>
            {label}
            {plot.claims[0] && isOpen && <small> {owner}</small>}
          </span>
        )}
      {plot.claims[0] && !isOpen && box.width > 50 && box.height > 38 && <small>{owner}</small>}
      {hasStripes && (
        <span class="stripes" style={{ "--held": String(Math.min(1, plot.held / plot.files)) }}>
          {within
            .sort(([a], [b]) => Number(focus.includes(b)) - Number(focus.includes(a)))
            .slice(0, MOST_STRIPES)
            .map(([branch, amount]) => (
              <i
                key={branch}
                class={focus.includes(branch) ? undefined : "faded"}
                style={{ ...tint(branch), flexGrow: String(amount) }}
              />
            ))}
        </span>
      )}
    </button>
  );
}

export function RepositoryMap({ board, focus }: { board: Board; focus: Focus }): VNode {
  const [ground, size] = useSize();
  const trail = useRef<HTMLElement>(null);
  const [path, setPath] = useState("");

  const { files, claims, rows, conflicts } = board;
  const owners = rows.map(({ id, branch }) => [id, branch] as const).sort();
  const root = useMemo(
    () =>
      survey(
        files,
        owners.map(([id, branch]): [string, Holding[]] => [branch, claims[id] ?? []]),
        conflicts?.paths ?? [],
      ),
    [files, claims, conflicts, owners.join()],
  );
  const way = [root];
  for (const name of path.split("/")) {
    const next = way.at(-1)?.children.get(name);
    if (!next?.children.size) break;
    way.push(next);
  }
  const folder = way.at(-1) ?? root;
  const inherited = way.toReversed().flatMap((plot) => plot.claims);
  const tiles = useMemo(() => tilesIn(folder, { x: 0, y: 0, ...size }, inherited, 0), [folder, size]);
  const enter = (next: string): void => {
    setPath(next);
    // The tile that had the focus is about to go.
    trail.current?.querySelector("button")?.focus();
  };

  return (
    <Panel id="map" title="Who holds what" note={root.holders.size ? count(root.holders.size, "holder") : "All free"}>
      <nav ref={trail} class="trail" aria-label="Folder shown">
        {way.map((plot) => (
          <button key={plot.path} type="button" class="name" onClick={() => enter(plot.path)}>
            {plot.name || "all"}
          </button>
        ))}
      </nav>
      <div ref={ground} class="ground">
        {root.children.size === 0 && <Empty>Files appear here once they are committed.</Empty>}
        {tiles.map((tile) => (
          <TileView key={tile.plot.path} tile={tile} focus={focus} enter={enter} />
        ))}
      </div>
    </Panel>
  );
}
