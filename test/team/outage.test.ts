import { once } from "node:events";
import net from "node:net";
import { expect, inject, onTestFinished } from "vitest";
import { logEvent } from "../../src/store/events.ts";
import { test } from "../support/team.ts";

/** Stands between a host and the database, and drops the connection at a COMMIT when told to. */
async function unreliable(url) {
  const faults = [];
  const proxy = net.createServer((caller) => {
    const database = net.connect(new URL(url).port, "127.0.0.1");
    for (const [socket, other] of [
      [caller, database],
      [database, caller],
    ])
      socket.on("error", () => {}).on("close", () => other.end());
    database.pipe(caller);
    caller.on("data", (bytes) => {
      const fault = faults.length > 0 && /COMMIT\0/.test(bytes) && faults.shift();
      if (fault !== "before") database.write(bytes);
      if (fault) caller.destroy();
    });
  });
  onTestFinished(() => void proxy.close());
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  return { faults, url: url.replace(/:\d+\//, `:${proxy.address().port}/`) };
}

test("a write whose answer is lost is made exactly once, or else reported as unknown", async ({ host }) => {
  const { url, faults } = await unreliable(inject("databaseUrl"));
  const one = host(url);
  await one.join("one");
  const write = (store, kind) => store.write((tx) => logEvent(tx, null, kind).then(() => kind));
  for (const fault of ["before", "after"]) {
    const store = await one.openStore();
    store.team.waitOutOutages(one.interrupt.signal, () => {});
    faults.push(fault);
    expect([await write(store, fault), faults]).toEqual([fault, []]);
  }
  faults.push("before");
  await expect(write(await one.openStore(), "impatient")).rejects.toMatchObject({ code: "STORE_UNAVAILABLE" });
  expect((await one.run("log")).events.map(({ kind }) => kind)).toEqual(["team.joined", "before", "after"]);
});

test("a lock is taken again after an outage", async ({ host, two }) => {
  const { url, faults } = await unreliable(inject("databaseUrl"));
  const one = host(url);
  await one.join("one");
  const [mine, theirs] = [await one.openStore(), await two.openStore()];
  const { signal } = one.interrupt;
  mine.team.waitOutOutages(signal, () => {});
  await mine.team.hold(signal, "lock", { wait: true }, async (lost) => {
    faults.push("before");
    await mine.write(async () => {});
    expect([lost.aborted, await theirs.team.hold(signal, "lock", { wait: false }, async () => "taken")]).toEqual([
      false,
      undefined,
    ]);
  });
  expect(await theirs.team.hold(signal, "lock", { wait: false }, async () => "taken")).toBe("taken");
});
