import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { escapeText } from "../../contract/quoting.ts";
import type { TaskDetail } from "../board.ts";
import { Ago } from "./parts.tsx";
import { parse, useText } from "./server.ts";
import { TaskPill } from "./task-graph.tsx";

const MARKS = { pass: ["✓", "good"], fail: ["✗", "bad"], unknown: ["?", "warn"], unsupported: ["–", "idle"] };

function Evidence(query: { task: string; attempt: string; name: string }): VNode {
  const { text, fault } = useText("/evidence", query);
  const shown = fault ?? (text === "" ? "It is empty." : (text ?? "…"));
  return <pre>{escapeText(shown.replaceAll("\r\n", "\n"), "\n\t")}</pre>;
}

function Attempt({ attempt, files }: { attempt: TaskDetail["attempts"][number]; files: string[] }): VNode {
  const { task, report, audit, failure, dispatched_at } = attempt;
  const [open, setOpen] = useState<string>();
  return (
    <section>
      <h3>
        Attempt {attempt.attempt} <Ago time={dispatched_at} />
      </h3>
      <p>{report ? `${report.result}: ${report.summary}` : "No report."}</p>
      <ul class="checks">
        {audit?.checks.map(({ id, status, summary, evidence }) => (
          <li key={id} class={MARKS[status][1]}>
            <details open={status === "fail" && typeof evidence.output === "string"}>
              <summary>
                <i class="mark" role="img" aria-label={status}>
                  {MARKS[status][0]}
                </i>
                <b>{id}</b>
                <span>{summary}</span>
              </summary>
              <pre>{typeof evidence.output === "string" ? evidence.output : JSON.stringify(evidence, null, 2)}</pre>
            </details>
          </li>
        ))}
      </ul>
      {failure && failure.cause !== "audit" && <pre>{failure.findings.join("\n")}</pre>}
      <p>
        {files.map((name) => (
          <button
            key={name}
            type="button"
            class="chip"
            aria-pressed={name === open}
            onClick={() => setOpen(name === open ? undefined : name)}
          >
            {name}
          </button>
        ))}
      </p>
      {open && <Evidence key={open} task={task} attempt={String(attempt.attempt)} name={open} />}
    </section>
  );
}

export function TaskDialog({ task, version, onClose }: { task: string; version: string; onClose(): void }): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => {
    dialog.current?.showModal();
  }, []);
  const { text, fault } = useText("/task", { task }, version);
  const detail = text === undefined ? undefined : parse<TaskDetail>(text);
  const facts = detail && {
    Scope: detail.plan.scope?.length === 0 ? "read-only" : detail.plan.scope?.join(", "),
    Verify: detail.plan.verify.join("; "),
    After: detail.after.join(", "),
    "Landed on": detail.landed_on,
  };
  return (
    <dialog ref={dialog} onClose={onClose} aria-label={`Task ${task}`}>
      <header>
        <h2>{task}</h2>
        {detail && <TaskPill {...detail} />}
        <button type="button" class="chip" onClick={() => dialog.current?.close()}>
          Close
        </button>
      </header>
      <p>{fault ?? detail?.title}</p>
      <dl>
        {Object.entries(facts ?? {}).map(
          ([name, value]) =>
            value && (
              <div key={name}>
                <dt>{name}</dt>
                <dd>{value}</dd>
              </div>
            ),
        )}
      </dl>
      {detail?.attempts.length === 0 && <p class="muted">No worker has had it yet.</p>}
      {detail?.attempts.toReversed().map((attempt) => (
        <Attempt key={attempt.attempt} attempt={attempt} files={detail.evidence_files[attempt.attempt] ?? []} />
      ))}
    </dialog>
  );
}
