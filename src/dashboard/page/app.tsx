import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { covers } from "../../claims/pattern.ts";
import type { Board, Holding, Row } from "../board.ts";
import { Answers } from "./answers.tsx";
import { Queue, Timeline, Trash } from "./history.tsx";
import { RepositoryMap } from "./map.tsx";
import { Command, type Focus } from "./parts.tsx";
import { useBoard } from "./server.ts";
import { Sessions } from "./sessions.tsx";
import { TaskDialog } from "./task-dialog.tsx";
import { TaskGraph } from "./task-graph.tsx";
import { ThemeButton } from "./theme.tsx";

const CLOCK_MS = 30_000;

function matching({ rows, claims }: Board, filter: string): Row[] {
  const wanted = filter.trim().toLowerCase();
  const has = (text: string | null): boolean => !!text?.toLowerCase().includes(wanted);
  // A claim on everything would otherwise match any branch's name.
  const isPath = /[./]/.test(wanted);
  const holds = ([resource, kind]: Holding): boolean =>
    has(resource) || (isPath && covers({ resource, kind }, wanted, "case"));
  return rows.filter(
    ({ id, branch, label, host, standing }) => [branch, label, host, standing].some(has) || claims[id]?.some(holds),
  );
}

function Welcome(): VNode {
  return (
    <section class="welcome panel">
      <h2>No agent is at work here yet</h2>
      <p class="muted">Leave this page open. Sessions, claims and conflicts appear as they happen.</p>
      <ol>
        <li>
          Connect your agents to this repository
          <Command command="hedgerow init" />
        </li>
        <li>
          Start one in a worktree of its own
          <Command command="hedgerow start my-change --agent claude" />
        </li>
        <li>
          Or write tasks, and hand them all to <code>hedgerow run</code>
          <Command command="hedgerow task add --help" />
        </li>
      </ol>
    </section>
  );
}

function Panels({ board, filter }: { board: Board; filter: string }): VNode {
  const [chosen, select] = useState<string>();
  const [task, openTask] = useState<string>();
  const rows = matching(board, filter);
  const shown = new Set(rows.map(({ branch }) => branch));
  const selected = chosen !== undefined && shown.has(chosen) ? chosen : undefined;
  const includes = (branch: string): boolean => (selected ? branch === selected : !filter.trim() || shown.has(branch));
  const focus: Focus = { includes, selected, select, openTask };
  const isUnused = board.rows.length + board.tasks.total + board.timeline.length + board.faults.length === 0;
  const lastWord = board.timeline.find(({ task: about }) => about === task)?.id;
  return (
    <main>
      {board.faults.map((fault) => (
        <p key={fault} class="notice" role="alert">
          {fault}
          <Command command="hedgerow doctor" />
        </p>
      ))}
      {isUnused ? <Welcome /> : <Answers board={board} focus={focus} />}
      {!isUnused && <Sessions board={board} rows={rows} focus={focus} />}
      <RepositoryMap board={board} focus={focus} />
      {!isUnused && (
        <div class="flow">
          {board.tasks.total > 0 && <TaskGraph board={board} focus={focus} />}
          <Queue board={board} />
          <Trash board={board} />
        </div>
      )}
      {!isUnused && <Timeline board={board} focus={focus} />}
      {task !== undefined && <TaskDialog task={task} version={String(lastWord)} onClose={() => openTask(undefined)} />}
    </main>
  );
}

export function App(): VNode {
  const { board, isLive } = useBoard();
  const [filter, setFilter] = useState("");
  const [, setTime] = useState(0);
  const search = useRef<HTMLInputElement>(null);
  const name = board?.repository.split(/[\\/]/).at(-1);
  const problems = (board?.stuck.length ?? 0) + (board?.conflicts?.total ?? 0);

  useEffect(() => {
    document.title = `${problems > 0 ? `(${problems}) ` : ""}${name ? `${name} · ` : ""}Hedgerow`;
  }, [name, problems]);
  useEffect(() => {
    setInterval(() => setTime(Date.now()), CLOCK_MS);
    addEventListener("keydown", (event) => {
      if (event.key !== "/" || event.target === search.current) return;
      event.preventDefault();
      search.current?.focus();
    });
  }, []);

  return (
    <div class={isLive ? "app" : "app offline"}>
      <header class="bar">
        <img src={`/icon.svg${location.search}`} alt="Hedgerow" />
        <h1 title={board?.repository}>{name ?? "Hedgerow"}</h1>
        <span class="pulse" role="status">
          {isLive ? "Live" : "Reconnecting. Is hedgerow ui running?"}
        </span>
        <input
          ref={search}
          type="search"
          aria-label="Filter by branch, label, state or claimed path"
          placeholder="Filter by branch or path  ( / )"
          onInput={({ currentTarget }) => setFilter(currentTarget.value)}
        />
        <ThemeButton />
      </header>
      {board && <Panels board={board} filter={filter} />}
    </div>
  );
}
