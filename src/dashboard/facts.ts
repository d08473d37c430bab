import type { Context } from "../contract/context.ts";
import { lossyRecords } from "../git/records.ts";
import { HEADS, listRefs } from "../git/refs.ts";
import { git } from "../git/run.ts";
import type { LogEvent } from "../store/events.ts";
import { type Answer, ask, EVERY } from "./ask.ts";

const SHOWN = { events: 300, landings: 100, trash: 50, troubled_tasks: 50, files: 20_000 };

/** How each kind of fact is read. */
export const READERS = {
  async roster(ctx: Context) {
    const [{ sessions }, { repository, waits }] = await Promise.all([
      ask(ctx, "session list", EVERY),
      // Past its last page, `status` reads no worktree.
      ask(ctx, "status", { offset: EVERY.limit }),
    ]);
    return { repository, sessions, waits };
  },
  claims: async (ctx: Context) => (await ask(ctx, "session claims", EVERY)).claims,
  events: async (ctx: Context) => (await ask(ctx, "log", { limit: SHOWN.events })).events,
  async queue(ctx: Context) {
    const { entries: open } = await ask(ctx, "queue", EVERY);
    const { entries } = await ask(ctx, "queue", { all: true, limit: SHOWN.landings });
    return { open, ended: entries.filter(({ state }) => state !== "waiting" && state !== "checking") };
  },
  trash: (ctx: Context) => ask(ctx, "trash list", { limit: SHOWN.trash }),
  plan: (ctx: Context) => ask(ctx, "task list", EVERY),
  /** `task show` costs far more than a line of the list, so a task is asked about once for each setback. */
  async setbacks(ctx: Context, known: { plan?: { tasks: Task[] }; events?: LogEvent[]; setbacks?: Setbacks }) {
    const setbacks: Setbacks = new Map();
    for (const { task } of known.plan?.tasks.filter(mayHaveFailed).slice(0, SHOWN.troubled_tasks) ?? []) {
      const [earlier, event] = [known.setbacks?.get(task), lastSetback(known.events, task)?.event_id];
      const isCurrent = earlier && (event === undefined || event === earlier.event);
      setbacks.set(task, isCurrent ? earlier : { event, shown: await ask(ctx, "task show", { task }) });
    }
    return setbacks;
  },
  status: async (ctx: Context) => (await ask(ctx, "status", EVERY)).sessions,
  /** Where the branches are whose landing failed, since plain Git moves them without an event. */
  async tips(ctx: Context, known: { queue?: { ended: Landing[] } }) {
    const failed = known.queue?.ended.flatMap(({ state, branch }) => (state === "failed" ? HEADS + branch : [])) ?? [];
    const refs = failed.length > 0 ? await listRefs(ctx, failed) : [];
    return new Map(refs.map(({ name, sha }) => [name.slice(HEADS.length), sha]));
  },
  forecast: (ctx: Context) => ask(ctx, "forecast"),
  review: (ctx: Context) => ask(ctx, "task list", { ...EVERY, in_review: true }),
  /** The ground that the map is drawn on. A repository without a commit has none. */
  async files(ctx: Context) {
    const { stdout } = await git(ctx, ["ls-tree", "-r", "-z", "--name-only", "--full-tree", "HEAD"], {
      expect: [0, 128],
    });
    const files = lossyRecords(stdout);
    return files.length > SHOWN.files ? files.sort((a, b) => a.length - b.length).slice(0, SHOWN.files) : files;
  },
};

export type Topic = keyof typeof READERS;

/** What the commands last said. A topic is absent until it has been read. */
export type Facts = { [Name in Topic]?: Awaited<ReturnType<(typeof READERS)[Name]>> } & {
  /** When each session's files were last seen to change. */
  edits: Map<string, string>;
  /** Why a topic could not be read this time. */
  faults: Map<Topic, string>;
};

export type Task = Answer<"task list">["tasks"][number];

export type Landing = Answer<"queue">["entries"][number];

type Setbacks = Map<string, { event: number | undefined; shown: Answer<"task show"> }>;

function lastSetback(events: readonly LogEvent[] = [], task: string): LogEvent | undefined {
  return events.findLast(({ kind, data }) => data.task === task && /^task\.(audited|blocked|correction)$/.test(kind));
}

function mayHaveFailed({ state, attempt }: Task): boolean {
  if (state === "assigned" || state === "running") return attempt > 1;
  return attempt > 0 && state !== "accepted" && state !== "stopped";
}
