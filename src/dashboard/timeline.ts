import type { Tone } from "../contract/view.ts";
import { shortSha, some } from "../contract/wording.ts";
import type { LogEvent } from "../store/events.ts";
import type { Moment } from "./board.ts";

/** Bookkeeping, and the beginnings of what has an event for its end. `hedgerow log` shows them all. */
const UNSAID = /^(?!wait|agent|sandbox).*\.started$|^(spare\.|task\.health|trash\.slimmed|target\.moved|setup\.done)/;

const names = (list: unknown): string =>
  Array.isArray(list) ? some(list.map((item) => item?.resource ?? String(item))) : "";

function phrase({ kind, data }: LogEvent): [what: string, tone?: Tone] {
  const commit = shortSha(String(data.commit_sha ?? ""));
  switch (kind) {
    case "session.created":
      return ["opened its session"];
    case "session.closed":
      return ["closed its session"];
    case "claims.added":
      return [`claimed ${names(data.claims)}`];
    case "claims.released":
      return [`released ${names(data.claims)}`];
    case "claims.handed_off":
      return [`saw ${names(data.claims)} pass from ${data.from} to ${data.to}`];
    case "wait.started":
      return [`began to wait for ${names(data.claims)}`, "warn"];
    case "commit.made":
      return [`committed ${names(data.paths) || commit}`];
    case "land.queued":
      return [`queued for ${data.target}`];
    case "land.checking":
      return ["is being checked for landing"];
    case "land.landed":
      return [`landed as ${commit}`, "good"];
    case "land.failed":
      return [`failed to land: ${data.code}`, "bad"];
    case "task.audited":
      return names(data.failed) ? [`failed its audit: ${names(data.failed)}`, "bad"] : ["passed its audit", "good"];
    case "task.assigned":
      return [`was given attempt ${data.attempt}`];
    case "task.running":
      return ["started work"];
    case "task.queued":
      return ["was queued again"];
    case "task.reported":
      return ["reported"];
    case "task.accepted":
      return ["was accepted", "good"];
    case "task.correction":
      return ["needs a correction", "warn"];
    case "task.blocked":
      return ["is blocked", "bad"];
    default:
      return [kind.replace(/[._-]/g, " "), kind.endsWith(".failed") ? "bad" : undefined];
  }
}

/** Newest first. */
export function timelineOf(events: readonly LogEvent[]): Moment[] {
  return events
    .filter(({ kind }) => !UNSAID.test(kind))
    .map((event) => {
      const [what, tone] = phrase(event);
      const task = typeof event.data.task === "string" ? event.data.task : undefined;
      return { id: event.event_id, at: event.at, who: event.branch ?? task ?? null, task, what, tone };
    })
    .reverse();
}
