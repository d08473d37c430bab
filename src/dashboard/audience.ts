import { withOwnSignal } from "../api/own-signal.ts";
import type { Context } from "../contract/context.ts";
import { arrange } from "./arrange.ts";
import { follow } from "./follow.ts";

/** Takes a JSON object with some of the board's fields. */
type Listener = (json: string) => void;

/** A reloaded page is back within this time, and finds everything still known. */
const LINGER_MS = 5000;

/** Follows the repository for as long as any page listens. Returns the way to join, which returns the way to leave. */
export function gatherAudience(ctx: Context, commonDir: string): (listener: Listener) => () => void {
  const listeners = new Set<Listener>();
  const sent = new Map<string, string>();
  let following: AbortController | undefined;
  let ending: NodeJS.Timeout | undefined;
  const asObject = (fields: Iterable<[string, string]>): string =>
    `{${[...fields].map(([name, json]) => `"${name}":${json}`).join(",")}}`;

  const begin = (): AbortController => {
    const own = new AbortController();
    void withOwnSignal(AbortSignal.any([ctx.signal, own.signal]), (signal) =>
      follow({ ...ctx, signal }, commonDir, (facts) => {
        const news = Object.entries(arrange(facts, ctx.now()))
          .map(([name, value]): [string, string] => [name, JSON.stringify(value)])
          .filter(([name, json]) => sent.get(name) !== json);
        if (news.length === 0) return;
        for (const [name, json] of news) sent.set(name, json);
        const message = asObject(news);
        for (const listener of listeners) listener(message);
      }),
    );
    return own;
  };
  const end = (): void => {
    following?.abort();
    following = undefined;
    sent.clear();
  };

  return (listener) => {
    clearTimeout(ending);
    listeners.add(listener);
    if (sent.size > 0) listener(asObject(sent));
    following ??= begin();
    return () => {
      listeners.delete(listener);
      if (listeners.size === 0) ending = setTimeout(end, LINGER_MS).unref();
    };
  };
}
