import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { logEvent, readEvents } from "../../src/store/events.ts";
import { MIGRATIONS } from "../../src/store/migrations.ts";
import { insert } from "../../src/store/store.ts";
import { test } from "../support/world.ts";

// What every engine must do alike.

const number = (tx, folder, value) => insert(tx, "reserved_numbers", { folder, number: value });
const numbers = (reader) => reader.all("SELECT folder, number FROM reserved_numbers ORDER BY folder");

test("a write is whole or not at all, and a failed one leaves the store usable", async ({ repo }) => {
  const store = await repo.openStore();
  const faults = [
    () => Promise.reject(new Error("changed its mind")),
    (tx) => number(tx, "a", 2),
    (tx) => number(tx, "a", 2).then(() => numbers(tx)),
  ];
  for (const fault of faults)
    await expect(store.write((tx) => number(tx, "a", 1).then(() => fault(tx)))).rejects.toThrow(/its mind|unique/i);
  await store.write((tx) => number(tx, "b", 2 ** 40));
  expect(await numbers(store)).toEqual([{ folder: "b", number: 2 ** 40 }]);
});

test("text comes back as it was, in the order of its bytes", async ({ repo }) => {
  const store = await repo.openStore();
  const names = ["", " ", "'?\\%", "B", "a", "a-b", "a/b", "a0", "é", "😀"];
  await store.write(async (tx) => {
    for (const name of names.toReversed()) await number(tx, name, 0);
  });
  expect((await numbers(store)).map(({ folder }) => folder)).toEqual(names);
});

test("writers take turns, so check-then-write is safe and events are in order", async ({ repo }) => {
  const stores = [];
  for (let count = 0; count < 6; count++) stores.push(await repo.openStore());
  await stores[0].write((tx) => number(tx, "n", 0));
  const add = async (tx) => {
    const [{ number: seen }] = await numbers(tx);
    await sleep(1);
    await tx.run("UPDATE reserved_numbers SET number = ?", seen + 1);
    await logEvent(tx, null, "added", { seen });
  };
  await Promise.all(stores.flatMap((store) => [1, 2, 3, 4].map(() => store.write(add))));
  const { events } = await readEvents(stores[0], { limit: 24 });
  expect(events.map(({ data }) => data.seen)).toEqual([...Array(24).keys()]);
});

test("a read sees one state, and a watcher wakes for a write", async ({ repo }) => {
  const [mine, theirs] = [await repo.openStore(), await repo.openStore()];
  const nextChange = mine.watch(1);
  await nextChange();
  await mine.read(async (reader) => {
    expect(await numbers(reader)).toEqual([]);
    await theirs.write((tx) => number(tx, "a", 1));
    expect(await numbers(reader)).toEqual([]);
  });
  await nextChange();
  expect(await numbers(mine)).toHaveLength(1);
});

test("an older store is upgraded whole or not at all, and a newer one is refused", async ({ repo }) => {
  const addColour = ({ text }) => `ALTER TABLE reserved_numbers ADD COLUMN colour ${text} NOT NULL DEFAULT 'green'`;
  await (await repo.openStore()).write((tx) => number(tx, "a", 1));
  await expect(repo.openStore([...MIGRATIONS, addColour, () => "NOT SQL"])).rejects.toThrow();
  await repo.run("status");
  const upgraded = await repo.openStore([...MIGRATIONS, addColour]);
  expect(await upgraded.all("SELECT folder, colour FROM reserved_numbers")).toEqual([{ folder: "a", colour: "green" }]);
  await repo.refused("UNSUPPORTED_REGISTRY_VERSION", "status");
});
