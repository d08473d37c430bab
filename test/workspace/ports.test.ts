import net from "node:net";
import { expect, onTestFinished, vi } from "vitest";
import { blockToGive, unheldBlocks } from "../../src/workspace/ports.ts";
import { test, until } from "../support/world.ts";

/** Another process may be trying the port at this moment. */
function occupy(port) {
  return until(
    () =>
      new Promise((resolve) => {
        const server = net.createServer().on("error", () => resolve(false));
        server.listen(port, "127.0.0.1", () => resolve(server));
      }),
  );
}

test("sessions get blocks of their own, and a restored one gives up a block that is in use", async ({ repo }) => {
  const [ann, ...others] = await repo.sessions("ann", "bob", "cy");
  await ann.verb("close");
  const server = await occupy(ann.record.port + 9);
  onTestFinished(() => server.close());
  const ports = [ann, ...others].map(({ record }) => record.port).concat((await ann.verb("restore")).port);
  expect(new Set(ports.map((port) => Math.floor(port / 10))).size).toBe(4);
});

test("every block that is not held is offered once, and then there is a refusal", () => {
  const all = [];
  const drain = (held, into) => {
    for (const first of unheldBlocks(held)) into.push(first);
  };
  expect(() => drain(new Set(), all)).toThrow("No block of 10 ports is free");
  expect(new Set(all).size).toBe(all.length);
  expect(all.every((first) => first % 10 === 0 && first + 9 <= 65_535)).toBe(true);
  const left = [];
  expect(() => drain(new Set(all.slice(1)), left)).toThrow();
  expect(left).toEqual([all[0]]);
});

test("a block that someone was given meanwhile is not given again", async () => {
  const reader = { all: async () => [{ port: 20_000 }] };
  expect(await blockToGive(reader, 20_000)).not.toBe(20_000);
  expect(await blockToGive(reader, 20_010)).toBe(20_010);
});

test("a session can be made where listening is forbidden", async ({ repo }) => {
  const listen = vi.spyOn(net.Server.prototype, "listen").mockImplementation(function () {
    this.emit("error", Object.assign(new Error("forbidden"), { code: "EPERM" }));
  });
  onTestFinished(() => listen.mockRestore());
  expect((await repo.session("ann")).record.port).toBeGreaterThan(0);
});
