import { Fragment, type VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { quoteWord } from "../../contract/quoting.ts";
import { count } from "../../contract/wording.ts";
import type { Board, Holding, Row } from "../board.ts";
import { Ago, Command, Empty, type Focus, Panel, Swatch } from "./parts.tsx";

const LISTED_CLAIMS = 60;

function Figure({ amount }: { amount: number | null | undefined }): VNode {
  return <td class={amount ? "figure" : "figure zero"}>{amount === undefined ? "…" : (amount ?? "?")}</td>;
}

function Details({ row, claims, columns }: { row: Row; claims: Holding[]; columns: number }): VNode {
  const line = useRef<HTMLTableRowElement>(null);
  useEffect(() => {
    line.current?.scrollIntoView({ block: "nearest" });
  }, []);
  return (
    <tr class="details" ref={line}>
      <td colSpan={columns}>
        <p>
          {row.doing && `${row.branch} ${row.doing}. `}Lands on <code>{row.target}</code>, from{" "}
          <code>{row.worktree}</code>
        </p>
        <p>
          {claims.slice(0, LISTED_CLAIMS).map(([resource, kind, mode]) => (
            <code key={resource + kind} class="chip" title={mode}>
              {resource}
              {kind === "tree" && "/"}
              {mode === "read" && " (read)"}
            </code>
          ))}
          {claims.length > LISTED_CLAIMS && `and ${claims.length - LISTED_CLAIMS} more`}
        </p>
        <Command command={`hedgerow checkpoint --session ${quoteWord(row.branch)}`} why="See what it has changed" />
      </td>
    </tr>
  );
}

/** The table is one stop for Tab, and the arrow keys move within it. */
function moveWithArrows(event: KeyboardEvent & { currentTarget: HTMLElement }): void {
  const names = [...(event.currentTarget.closest("table")?.querySelectorAll<HTMLElement>(".name") ?? [])];
  const at = names.indexOf(event.currentTarget);
  const next = names[{ ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: names.length - 1 }[event.key] ?? -1];
  if (!next) return;
  event.preventDefault();
  next.focus();
}

export function Sessions({ board, rows, focus }: { board: Board; rows: Row[]; focus: Focus }): VNode {
  const hasHosts = board.rows.some(({ host }) => host !== null);
  const claims = rows.reduce((sum, row) => sum + row.claims, 0);
  const amount = rows.length < board.rows.length ? `${rows.length} of ${board.rows.length}` : `${rows.length} open`;
  const headings = ["Session", ...(hasHosts ? ["Host"] : []), "State", "Activity"];
  const figures = ["Changed", "Ahead", "Behind", "Claims", "Active"];
  const stop = focus.selected ?? rows[0]?.branch;
  return (
    <Panel id="sessions" title="Sessions" note={`${amount} · ${count(claims, "claim")}`}>
      {board.rows.length === 0 && <Empty command="hedgerow session create my-change">No session is open.</Empty>}
      {board.rows.length > 0 && rows.length === 0 && <Empty>No session matches the filter.</Empty>}
      <div class="scroll" hidden={rows.length === 0}>
        <table>
          <thead>
            <tr>
              {[...headings, ...figures].map((name) => (
                <th key={name} class={`${figures.includes(name) ? "figure" : ""} ${name.toLowerCase()}`}>
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row) => (
              <Fragment key={row.id}>
                <tr class={row.branch === focus.selected ? "selected" : undefined}>
                  <td title={[row.branch, row.label].filter(Boolean).join("\n")}>
                    <Swatch branch={row.branch} />
                    <button
                      type="button"
                      class="name"
                      tabIndex={row.branch === stop ? 0 : -1}
                      aria-expanded={row.branch === focus.selected}
                      onKeyDown={moveWithArrows}
                      onClick={() => focus.select(row.branch === focus.selected ? undefined : row.branch)}
                    >
                      {row.branch}
                    </button>{" "}
                    <span class="muted">{row.label}</span>
                  </td>
                  {hasHosts && <td>{row.host}</td>}
                  <td>
                    <span class={`pill ${row.standing}`}>{row.standing}</span>
                  </td>
                  <td class="muted" title={row.doing}>
                    {row.doing}
                  </td>
                  <Figure amount={row.changed} />
                  <Figure amount={row.ahead} />
                  <Figure amount={row.behind} />
                  <Figure amount={row.claims} />
                  <td class="figure muted">
                    <Ago time={row.active_at} />
                  </td>
                </tr>
                {row.branch === focus.selected && (
                  <Details row={row} claims={board.claims[row.id] ?? []} columns={headings.length + figures.length} />
                )}
              </Fragment>
            ))}
          </tbody>
        </table>
      </div>
    </Panel>
  );
}
