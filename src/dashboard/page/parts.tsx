import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";

/** What the person has singled out, and how to change that. */
export interface Focus {
  /** Whether a branch passes the filter and the selection. */
  includes(branch: string): boolean;
  selected: string | undefined;
  select(branch: string | undefined): void;
  openTask(task: string): void;
}

const slots = new Map<string, number>();
const GOLDEN_ANGLE = 137.508;

/** A branch keeps its colour while the page is open, and each new one is far from the last few. */
export function tint(branch: string): Record<string, string> {
  const slot = slots.get(branch) ?? slots.size;
  slots.set(branch, slot);
  return { "--hue": String(Math.round(235 + slot * GOLDEN_ANGLE) % 360) };
}

export function Swatch({ branch }: { branch: string }): VNode {
  return <i class="swatch" style={tint(branch)} />;
}

export function Panel(props: { id: string; title: string; note?: string; children: ComponentChildren }): VNode {
  return (
    <section id={props.id} class="panel" aria-label={props.title}>
      <header>
        <h2>{props.title}</h2>
        <span class="muted">{props.note}</span>
      </header>
      {props.children}
    </section>
  );
}

export function Empty({ children, command }: { children: ComponentChildren; command?: string }): VNode {
  return (
    <div class="empty">
      <p>{children}</p>
      {command && <Command command={command} />}
    </div>
  );
}

export function Command({ command, why, label }: { command: string; why?: string; label?: string }): VNode {
  const [isCopied, setCopied] = useState(false);
  const copy = async (): Promise<void> => {
    await navigator.clipboard.writeText(command);
    setCopied(true);
    setTimeout(() => setCopied(false), 1200);
  };
  return (
    <button type="button" class="command" title={why ? `${why}:\n${command}` : command} onClick={copy}>
      <code>
        {/* A line breaks between words, never after a flag's dashes. */}
        {(label ?? command).split(/(?<= )/).map((word) => (
          <span>{word}</span>
        ))}
      </code>
      <small aria-live="polite">{isCopied ? "Copied" : "Copy"}</small>
    </button>
  );
}

const UNITS = [
  [86_400, "d"],
  [3600, "h"],
  [60, "m"],
] as const;

export function Ago({ time }: { time: string }): VNode {
  const seconds = (Date.now() - Date.parse(time)) / 1000;
  const [size, unit] = UNITS.find(([least]) => seconds >= least) ?? [];
  return (
    <time dateTime={time} title={time}>
      {size ? `${Math.floor(seconds / size)}${unit}` : "now"}
    </time>
  );
}
