import { expect } from "vitest";
import { watch } from "../dashboard/dashboard.ts";
import { test } from "../support/team.ts";

test("another host's session shows live, with its host, and is never judged", async ({ one, two }) => {
  await one.session("ann");
  const { sees } = watch(one);
  await (await two.session("bob")).claim("src/a.ts");
  const { rows, stuck } = await sees((board) => board.rows[1]?.changed === null && board.rows[1].claims === 1);
  expect([stuck, ...rows]).toMatchObject([[], { host: "one" }, { host: "two", standing: "working", ahead: null }]);
});
