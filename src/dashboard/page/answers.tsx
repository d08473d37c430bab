import type { ComponentChildren, VNode } from "preact";
import { count } from "../../contract/wording.ts";
import { type Board, hasBeenRead, type Item } from "../board.ts";
import { Command, type Focus, Swatch } from "./parts.tsx";

const LISTED = 100;

interface CardProps {
  id: string;
  title: string;
  amount: number | undefined;
  tone: string;
  note?: string;
  children: ComponentChildren;
}

function Card({ id, title, amount, tone, note, children }: CardProps): VNode {
  return (
    <section id={id} class={`card panel ${amount ? tone : "calm"}`} aria-label={title}>
      <header>
        <strong>{amount ?? "…"}</strong>
        <h2>{title}</h2>
        <span class="muted">{note}</span>
      </header>
      {children}
    </section>
  );
}

function Items({ items, focus, none }: { items: Item[]; focus: Focus; none: string }): VNode {
  if (items.length === 0) return <p class="none muted">{none}</p>;
  return (
    <ul class="items scroll">
      {items.slice(0, LISTED).map(({ title, detail, tone, branches: [branch], task, steps }) => (
        <li key={title + detail}>
          <p title={`${title} ${detail}`}>
            {branch && <Swatch branch={branch} />}
            <button type="button" class="name" onClick={() => (task ? focus.openTask(task) : focus.select(branch))}>
              {title}
            </button>{" "}
            {detail}
          </p>
          {tone !== "good" && <small>{steps[0]?.why}:</small>}
          {steps.map((step) => (
            <Command key={step.command} {...step} />
          ))}
        </li>
      ))}
      {items.length > LISTED && <li class="muted">and {items.length - LISTED} more</li>}
    </ul>
  );
}

/** The four things that a supervisor comes to learn. */
export function Answers({ board, focus }: { board: Board; focus: Focus }): VNode {
  const { rows, stuck, conflicts, ready } = board;
  const tally = Map.groupBy(rows, ({ standing }) => standing);
  const working = tally.get("working")?.length ?? 0;
  const isRead = hasBeenRead(board);
  const isNamed = rows.length <= 10;
  const { overlaps = 0, warnings = [] } = conflicts ?? {};
  const allClear =
    warnings.length > 0
      ? "No conflict in what could be read."
      : "Everything merges cleanly, uncommitted work included.";
  const unknown = board.faults.length > 0 ? "Not known." : "Merging in memory…";
  return (
    <div class="answers">
      <Card id="working" title="Working" amount={working} tone="working" note={`of ${count(rows.length, "session")}`}>
        {/* The table below is the way in for a keyboard, and says all of this in words. */}
        <div class={`field scroll ${isNamed ? "named" : rows.length > 40 ? "dense" : ""}`} aria-hidden="true">
          {rows.map(({ id, branch, standing, doing }) => (
            <button
              key={id}
              type="button"
              tabIndex={-1}
              class={focus.includes(branch) ? standing : `${standing} faded`}
              title={`${branch}: ${doing}`}
              onClick={() => focus.select(branch === focus.selected ? undefined : branch)}
            >
              {isNamed && branch}
            </button>
          ))}
        </div>
        <p class="legend muted">
          {[...tally].map(([standing, { length }]) => (
            <span key={standing} class={standing}>
              {length} {standing}
            </span>
          ))}
        </p>
      </Card>
      <Card
        id="stuck"
        title="Stuck or waiting"
        amount={isRead ? stuck.length : stuck.length || undefined}
        tone={stuck.some(({ tone }) => tone === "bad") ? "bad" : "warn"}
      >
        <Items items={stuck} focus={focus} none={isRead ? "Nobody is held up." : "Reading the worktrees…"} />
      </Card>
      <Card
        id="conflicts"
        title="Will conflict"
        amount={conflicts?.total}
        tone="bad"
        note={overlaps > 0 ? count(overlaps, "clean overlap") : undefined}
      >
        <Items items={conflicts?.items ?? []} focus={focus} none={conflicts ? allClear : unknown} />
        {warnings.length > 0 && (
          <p class="legend warn" title={warnings.join("\n")}>
            {warnings[0]}
          </p>
        )}
      </Card>
      <Card id="ready" title="Ready to review" amount={isRead ? ready.length : ready.length || undefined} tone="good">
        <Items items={ready} focus={focus} none={isRead ? "Nothing waits for you." : "Reading the worktrees…"} />
      </Card>
    </div>
  );
}
