import type { VNode } from "preact";
import { shortSha } from "../../contract/wording.ts";
import type { Board } from "../board.ts";
import { Ago, Command, Empty, type Focus, Panel } from "./parts.tsx";

const LISTED_MOMENTS = 100;
const TONES = { waiting: "warn", checking: "landing", landed: "good", failed: "bad", withdrawn: "idle" };

export function Timeline({ board, focus }: { board: Board; focus: Focus }): VNode {
  const moments = board.timeline.filter(({ who }) => focus.includes(who ?? "")).slice(0, LISTED_MOMENTS);
  return (
    <Panel id="timeline" title="Timeline" note={focus.selected}>
      {moments.length === 0 && <Empty>Nothing has happened lately.</Empty>}
      <ul class="lines scroll">
        {moments.map(({ id, at, who, what, tone }) => (
          <li key={id}>
            <p title={what}>
              <b>{who}</b> <span class={tone ? `toned ${tone}` : "muted"}>{what}</span>
            </p>
            <Ago time={at} />
          </li>
        ))}
      </ul>
    </Panel>
  );
}

export function Queue({ board: { queue } }: { board: Board }): VNode {
  const open = queue.filter(({ state }) => state === "waiting" || state === "checking").length;
  return (
    <Panel id="queue" title="Merge queue" note={`${open} in line`}>
      {queue.length === 0 && <Empty>Nothing has been landed yet.</Empty>}
      <ul class="lines scroll">
        {queue.map(({ entry_id, branch, target, state, code, landed_sha, updated_at }) => (
          <li key={entry_id}>
            <p>
              <b>{branch}</b>{" "}
              <span class="muted" title={landed_sha ? shortSha(landed_sha) : undefined}>
                → {target} {code}
              </span>
            </p>
            <span class={`pill ${TONES[state]}`}>{state}</span>
            <Ago time={updated_at} />
          </li>
        ))}
      </ul>
    </Panel>
  );
}

export function Trash({ board: { trash } }: { board: Board }): VNode {
  return (
    <Panel id="trash" title="Trash" note={`${trash.total} restorable`}>
      {trash.total === 0 && <Empty>Closed and discarded sessions wait here, and can be restored.</Empty>}
      <ul class="lines scroll">
        {trash.entries.map(({ id, branch, how, at, command }) => (
          <li key={id}>
            <p>
              <b>{branch}</b> <span class="muted">{how}</span>
            </p>
            <Command command={command} label="restore" why="Bring it back" />
            <Ago time={at} />
          </li>
        ))}
      </ul>
    </Panel>
  );
}
