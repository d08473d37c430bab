import type { Context } from "../contract/context.ts";
import { arrange } from "./arrange.ts";
import { follow } from "./follow.ts";
import { paced } from "./pace.ts";

/** Takes a JSON object with the board's changed fields. A page that is slow to take one skips those in between. */
type Send = (json: string) => Promise<unknown>;

/** A reloaded page is back within this time, and finds everything still known. */
const LINGER_MS = 5000;

/** Follows the repository for as long as any page listens. Returns the way to join, which returns the way to leave. */
export function gatherAudience(ctx: Context, commonDir: string): (send: Send) => () => void {
  const pages = new Set<() => Promise<void>>();
  let fields: string[] = [];
  let following: AbortController | undefined;
  let ending: NodeJS.Timeout | undefined;

  const begin = (): AbortController => {
    const own = new AbortController();
    void follow({ ...ctx, signal: AbortSignal.any([ctx.signal, own.signal]) }, commonDir, (facts) => {
      fields = Object.entries(arrange(facts, ctx.now())).map(([name, value]) => `"${name}":${JSON.stringify(value)}`);
      for (const update of pages) void update();
    });
    return own;
  };
  const end = (): void => {
    following?.abort();
    following = undefined;
    fields = [];
  };

  return (send) => {
    let sent: string[] = [];
    const update = paced(ctx.signal, 0, async () => {
      const news = fields.filter((field, place) => field !== sent[place]);
      sent = fields;
      if (news.length > 0) await send(`{${news.join(",")}}`);
    });
    clearTimeout(ending);
    pages.add(update);
    following ??= begin();
    void update();
    return () => {
      pages.delete(update);
      if (pages.size === 0) ending = setTimeout(end, LINGER_MS).unref();
    };
  };
}
