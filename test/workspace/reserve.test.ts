import { expect } from "vitest";
import { test } from "../support/world.ts";

test("a number is above any here, in a sibling or on the target, and is never given twice", async ({ repo }) => {
  const [ann, bob] = await repo.sessions("ann", "bob");
  expect(await ann.run("reserve", "db")).toMatchObject({ number: 1 });
  repo.gitCommit({ "db/0007_users.sql": "", "db/utf16.txt": "" });
  repo.git("switch", "-q", "--detach", "HEAD~");
  expect(await ann.run("reserve", "db/")).toMatchObject({ number: 8, padded: "0008" });
  bob.write({ "db/V20__by_hand.sql": "" });
  const numbers = await Promise.all(
    [ann, bob, ann, bob].map(async (session) => (await session.at("src").cli("reserve", "../db")).json.number),
  );
  expect(numbers.sort()).toEqual([21, 22, 23, 24]);
  await bob.verb("discard");
  expect((await ann.run("reserve", "db")).number).toBe(25);
  await ann.refused("CLAIM_PATH_TRAVERSAL", "reserve", "../elsewhere");
});
