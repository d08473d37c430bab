import fs from "node:fs";
import { expect } from "vitest";
import { loadCommand } from "../../src/commands/catalog.ts";
import { execute } from "../../src/commands/execute.ts";
import { exitStatusOf } from "../../src/contract/codes.ts";
import { isId, newId } from "../../src/contract/ids.ts";
import { excerpt, LIMITS } from "../../src/contract/limits.ts";
import { asRefusal } from "../../src/contract/refusal.ts";
import { test } from "../support/world.ts";

test("a failed system call is the machine's fault, and anything else is a bug", async () => {
  expect(asRefusal(await fs.promises.readFile(import.meta.dirname).catch((error) => error)).code).toBe(
    "FILESYSTEM_ERROR",
  );
  for (const thrown of [new TypeError("x"), "text", undefined]) expect(exitStatusOf(asRefusal(thrown).code)).toBe(70);
});

test.for([
  [{ brnach: "ann" }, "Did you mean branch?"],
  [{ branch: 1 }, "The branch must be string"],
  [{ label: "a\0b" }, "--label must not hold a NUL"],
  [null, "The input must be Object"],
])("the input %j is refused for any face", async ([input, cause], { repo }) => {
  await expect(execute(repo.context(repo.dir), await loadCommand("session create"), input)).rejects.toMatchObject({
    code: "INVALID_ARGUMENT",
    message: expect.stringContaining(cause),
  });
});

test("input at a limit is taken, and past it is refused by name", async ({ repo }) => {
  const maximum = LIMITS.label_characters;
  await repo.session("ann", "--label", "x".repeat(maximum));
  const { details } = await repo.refused("LIMIT_EXCEEDED", "session", "create", "--label", "x".repeat(maximum + 1));
  expect(details).toMatchObject({ limit: "label_characters", maximum, actual: maximum + 1 });
});

test("a cut list gives its total", () => {
  const { paths, ...rest } = excerpt("paths", new Array(LIMITS.listed_details + 1).fill("a"));
  expect([paths.length, rest]).toEqual([LIMITS.listed_details, { total: LIMITS.listed_details + 1, truncated: true }]);
});

test("ids are distinct UUIDv7s, also within one millisecond", () => {
  const ids = Array.from({ length: 10_000 }, () => newId({ now: () => new Date(1) }));
  expect(new Set(ids.filter((id) => isId(id) && id[14] === "7")).size).toBe(ids.length);
});
