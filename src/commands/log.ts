import * as v from "valibot";
import { defineCommand } from "../contract/command.ts";
import { flag, paged, text, wholeNumber } from "../contract/fields.ts";
import { LIMITS } from "../contract/limits.ts";
import { note, toned } from "../contract/view.ts";
import { shortSha, some } from "../contract/wording.ts";
import { namedSession } from "../ownership/select.ts";
import { LogEvent, readEvents } from "../store/events.ts";
import type { Store } from "../store/store.ts";
import { withRepo, withStore } from "./shared/repository.ts";

const POLL_MS = 100;

export const command = defineCommand({
  summary: "Show the event log: who did what, and when",
  effect: "read",
  input: {
    session: text("session", "Only this session's events"),
    limit: wholeNumber(1, `How many to show. Default: the latest ${LIMITS.listed_events}`),
    after: wholeNumber(0, "Read forward from this event id", "id"),
    follow: flag("Keep printing new events. With --json, each batch is one document on a line of its own", {
      short: "f",
    }),
  },
  result: v.object({ events: v.array(LogEvent), ...paged }),
  codes: ["INVALID_SESSION_ID", "SESSION_NOT_FOUND"],
  run: (ctx, { after, limit = LIMITS.listed_events, ...input }) =>
    withRepo(ctx, async ({ store, here }, { foundVersion }) => {
      const sessionId = input.session === undefined ? undefined : (await namedSession(store, input.session)).session_id;
      const read = (from: Store): ReturnType<typeof readEvents> =>
        from.read((reader) => readEvents(reader, { sessionId, after, limit }));
      for (const nextChange = store.watch(POLL_MS); ; ) {
        // A store that is not there yet may come into being while this waits.
        const { events, total } = await (foundVersion > 0
          ? read(store)
          : withStore(ctx, here, false, (repo) => read(repo.store)));
        if (events.length > 0 || !input.follow || after === undefined)
          return { events, total, truncated: events.length < total };
        await nextChange(ctx.signal);
        ctx.signal.throwIfAborted();
      }
    }),
  resume: (input, { events }) =>
    input.follow ? { ...input, after: events.at(-1)?.event_id ?? input.after ?? 0 } : undefined,
  view: ({ events, total, truncated }) => [
    {
      rows: events.map((event) => [
        toned("dim", `${event.at.slice(0, 19)}Z`),
        event.branch,
        event.kind,
        toned("dim", event.actor),
        gist(event),
      ]),
    },
    truncated && note(`${events.length} of ${total} events shown. See others with --limit or --after.`),
  ],
});

function gist({ data }: LogEvent): string {
  const claims = Array.isArray(data.claims)
    ? some(data.claims.map(({ resource }: { resource: string }) => resource))
    : undefined;
  const commit = data.commit_sha ?? data.source_sha ?? data.head;
  const warnings = Array.isArray(data.warnings) ? data.warnings : [];
  return [
    typeof commit === "string" && shortSha(commit),
    claims,
    data.worktree,
    data.code,
    data.reason,
    data.outcome,
    warnings.join(". "),
  ]
    .filter(Boolean)
    .join(" ");
}
