import { setMaxListeners } from "node:events";
import type { Context } from "../contract/context.ts";
import { asRefusal } from "../contract/refusal.ts";
import { ask } from "./ask.ts";
import { type Facts, READERS, type Topic } from "./facts.ts";
import { nowAndThen, ownCpuMs, paced, rest, wallMs } from "./pace.ts";
import { type Change, Worktrees } from "./worktrees.ts";

/** The store's topics, and the events that can change each. */
const FROM_STORE = {
  events: /^/,
  roster: /^/,
  claims: /^(claims|session|create|restore)\./,
  queue: /^(land|target)\./,
  trash: /^(session|trash)\./,
  plan: /^(task|land|target)\./,
} satisfies Partial<Record<Topic, RegExp>>;
const STORE_TOPICS = Object.keys(FROM_STORE) as (keyof typeof FROM_STORE)[];
const TOPICS = Object.keys(READERS) as Topic[];

const RETRY_MS = 1000;
/** Reading every worktree fills the cores, so the first board gets time to be drawn. */
const HEAD_START = { ms_each: 3, most_ms: 600 };

/** Keeps the facts current until the context is cancelled. The store's come first, and Git's follow. */
export async function follow(
  caller: Context,
  commonDir: string,
  onNews: (facts: Facts, ctx: Context) => void | Promise<void>,
): Promise<void> {
  const { signal } = caller;
  setMaxListeners(0, signal);
  const facts: Facts = { edits: new Map(), faults: new Map() };
  const worktrees = new Worktrees(commonDir, onChange);
  const ctx: Context = { ...caller, watcher: worktrees, progress: () => {} };
  const announce = paced(signal, 4, async () => onNews(facts, ctx));
  let hasPainted = false;

  const read = async (topic: Topic): Promise<void> => {
    try {
      Object.assign(facts, { [topic]: await READERS[topic](ctx, facts) });
      facts.faults.delete(topic);
    } catch (error) {
      facts.faults.set(topic, asRefusal(error).message);
    }
    if (hasPainted) void announce();
    if (hasPainted && (topic === "plan" || topic === "events")) void refresh("setbacks");
  };
  const feeds = new Map(TOPICS.map((topic) => [topic, paced(signal, topic === "files" ? 20 : 1, () => read(topic))]));
  const refresh = (...topics: Topic[]): Promise<unknown> => Promise.all(topics.map((topic) => feeds.get(topic)?.()));
  const settle = paced(signal, 1, async () => {
    await worktrees.settle(facts, signal).catch(() => {});
  });
  const refreshWork = (): Promise<unknown> => settle().then(() => refresh("tips", "status", "forecast"));

  function onChange(change: Change): void {
    if (change.of === "worktree") facts.edits.set(change.sessionId, ctx.now().toISOString());
    if (change.of !== "plan") void refreshWork();
    if (change.of === "branches") void refresh("review", "files");
    if (change.of === "plan") void refresh("plan");
  }

  async function followLog(): Promise<void> {
    let after = facts.events?.at(-1)?.event_id ?? 0;
    while (!signal.aborted) {
      const batch = await ask(ctx, "log", { after, follow: true, limit: 1000 }).catch(() => undefined);
      if (!batch) {
        await refresh("events");
        await rest(RETRY_MS, signal);
        continue;
      }
      after = batch.events.at(-1)?.event_id ?? after;
      for (const { session_id } of batch.events) if (session_id) worktrees.forget(session_id);
      const isStale = (topic: keyof typeof FROM_STORE): boolean =>
        facts.faults.has(topic) || batch.events.some(({ kind }) => FROM_STORE[topic].test(kind));
      void refresh(...STORE_TOPICS.filter(isStale)).then(refreshWork);
      if (isStale("queue")) void refresh("review");
    }
  }

  // A process dies, or a lease lapses, with neither an event nor a change of files.
  const lookForDeaths = (): Promise<unknown> => refresh("roster", "queue", "plan", "status", ...facts.faults.keys());
  const rereadSome = (): Promise<unknown> => {
    worktrees.forgetOldest();
    return Promise.all([refresh("review"), refreshWork()]);
  };
  const followGit = async (): Promise<unknown> => {
    await rest(Math.min(HEAD_START.most_ms, HEAD_START.ms_each * (facts.roster?.sessions.length ?? 0)), signal);
    await Promise.all([refresh("setbacks", "files", "review"), refreshWork()]);
    return Promise.all([nowAndThen(signal, ownCpuMs, lookForDeaths), nowAndThen(signal, wallMs, rereadSome)]);
  };

  // The log is read first, so that whatever happens during the other reads comes after its last event.
  await refresh("events");
  await refresh(...STORE_TOPICS.filter((topic) => topic !== "events"));
  hasPainted = true;
  await announce();
  await Promise.all([followLog(), followGit()]);
  worktrees.close();
  // A cancelled forecast still has its scratch folder to remove.
  await refresh("forecast");
}
