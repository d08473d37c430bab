import type { VNode } from "preact";
import { count } from "../../contract/wording.ts";
import type { Board, TaskNode } from "../board.ts";
import { layOut } from "./graph-layout.ts";
import { type Focus, Panel } from "./parts.tsx";
import { useSize } from "./size.ts";

const NODE = { width: 244, height: 48 };
const STEP = { x: NODE.width + 44, y: NODE.height + 10 };

const TONES: Record<TaskNode["state"], string> = {
  draft: "idle",
  queued: "idle",
  assigned: "working",
  running: "working",
  reported: "working",
  accepted: "good",
  correction: "warn",
  blocked: "bad",
  stopped: "idle",
};

export function TaskPill({ state, landed_on }: Pick<TaskNode, "state" | "landed_on">): VNode {
  return <span class={`pill ${TONES[state]}`}>{landed_on ? "landed" : state}</span>;
}

export function TaskGraph({ board, focus }: { board: Board; focus: Focus }): VNode {
  const { nodes, total } = board.tasks;
  const [frame, { width }] = useSize();
  const places = layOut(nodes, Math.max(1, Math.floor((width + STEP.x - NODE.width) / STEP.x)));
  const corners = new Map([...places].map(([task, { column, row }]) => [task, [column * STEP.x, row * STEP.y]]));
  const extent = (axis: number): number => Math.max(...[...corners.values()].map((corner) => corner[axis] ?? 0));
  const link = (from: string, to: string): string => {
    const [[x1 = 0, y1 = 0] = [], [x2 = 0, y2 = 0] = []] = [corners.get(from), corners.get(to)];
    const [start, end, gap] = [y1 + NODE.height / 2, y2 + NODE.height / 2, STEP.x - NODE.width];
    return `M${x1 + NODE.width} ${start}H${x2 - gap}C${x2 - gap / 2} ${start} ${x2 - gap / 2} ${end} ${x2} ${end}`;
  };
  const accepted = nodes.filter(({ state }) => state === "accepted").length;
  const note =
    nodes.length < total ? `${nodes.length} of ${total} drawn` : `${accepted} of ${count(total, "task")} accepted`;

  return (
    <Panel id="tasks" title="Tasks" note={`${note} · open one for its audit`}>
      <div ref={frame} class="scroll">
        <div class="graph">
          <svg width={extent(0) + NODE.width} height={extent(1) + NODE.height} aria-hidden="true">
            {nodes.flatMap(({ task, after }) =>
              after.map((name) => places.has(name) && <path key={`${name}/${task}`} d={link(name, task)} />),
            )}
          </svg>
          {nodes.map((node) => {
            const [x, y] = corners.get(node.task) ?? [];
            return (
              <button
                key={node.task}
                type="button"
                class={`task ${TONES[node.state]}`}
                style={{ left: `${x}px`, top: `${y}px`, width: `${NODE.width}px`, height: `${NODE.height}px` }}
                title={[node.title, node.failure, node.after.length > 0 && `After ${node.after.join(", ")}`]
                  .filter(Boolean)
                  .join("\n")}
                onClick={() => focus.openTask(node.task)}
              >
                <b>{node.task}</b>
                <TaskPill {...node} />
                {node.failure ? <small class="failure">{node.failure}</small> : <small>{node.title}</small>}
              </button>
            );
          })}
        </div>
      </div>
    </Panel>
  );
}
