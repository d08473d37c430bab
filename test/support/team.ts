import { inject } from "vitest";
import { test as anywhere } from "./world.ts";

/** Another machine: its own home and clone of `origin`, which has not joined yet. */
export function addHost(makeWorld, origin, url) {
  const host = makeWorld();
  host.git("remote", "add", "origin", origin.dir);
  host.git("fetch", "-q", "origin");
  host.git("checkout", "-q", "-B", "main", "origin/main");
  host.git("remote", "set-head", "origin", "main");
  host.join = (name, ...flags) => {
    host.env.HEDGEROW_DATABASE_URL = url;
    return host.run("team", "join", "--host", name, ...flags);
  };
  return host;
}

/** `origin` is the remote that all share, `host()` makes a machine, and `one` and `two` have joined. */
export const test = anywhere.extend({
  origin: async ({ makeWorld, skip }, use) => {
    skip(!inject("databaseUrl"), "needs PostgreSQL");
    await use(makeWorld().addOrigin());
  },
  host: ({ makeWorld, origin }, use) => use((url = inject("databaseUrl")) => addHost(makeWorld, origin, url)),
  one: async ({ host }, use) => {
    const made = host();
    await made.join("one");
    await use(made);
  },
  two: async ({ host }, use) => {
    const made = host();
    await made.join("two");
    await use(made);
  },
});
