import fc from "fast-check";
import * as v from "valibot";
import { expect } from "vitest";
import { projectFolderName } from "../../src/clients/claude-conversations.ts";
import { lengthOfWholeLines, linesFromEnd } from "../../src/clients/lines-from-end.ts";
import { LIMITS } from "../../src/contract/limits.ts";
import { ID, talk } from "../support/machines.ts";
import { test } from "../support/world.ts";

test("an origin is the same however it is reached, and holds no secret", async ({ repo }) => {
  talk(repo);
  repo.git("config", "url.https://example.com/.insteadOf", "short:");
  for (const url of [
    "https://user:p%40ss@Example.com:8443/team/app.git/",
    "http://example.com/team/app?token=1",
    "ssh://git@example.com:22/team/app.git",
    "git@example.com:team/app.git",
    "short:team/app",
  ]) {
    repo.git("config", "remote.origin.url", url);
    expect((await repo.run("conversation", "export", ID)).origin, url).toBe("example.com/team/app");
  }
});

test("a project's folder is named by UTF-16 units", () => {
  expect(["/srv/my_app.v2", "/a/😀"].map(projectFolderName)).toEqual(["-srv-my-app-v2", "-a---"]);
});

async function numbersFromEnd(repo, text) {
  repo.top.write({ lines: text });
  const found = [];
  for await (const { mark } of linesFromEnd(repo.top.path("lines"), "mark", v.object({ mark: v.number() })))
    found.push(mark);
  return [found, await lengthOfWholeLines(repo.top.path("lines"))];
}

test("reading from the end finds each whole line once, wherever the chunks part", async ({ repo }) => {
  const padding = fc.oneof(
    fc.nat(40),
    fc.nat(40).map((short) => 2 ** 20 - short),
    fc.nat(2 ** 21),
  );
  const property = fc.asyncProperty(fc.array(padding, { maxLength: 5 }), fc.boolean(), async (lengths, isTorn) => {
    const whole = lengths.map((length, mark) => `{"pad":"${"x".repeat(length)}","mark":${mark}}\n`).join("");
    expect(await numbersFromEnd(repo, whole + (isTorn ? '{"mark":9}' : ""))).toEqual([
      [...lengths.keys()].reverse(),
      whole.length,
    ]);
  });
  await fc.assert(property, { numRuns: 25 });
  const long = `{"mark":0}\n{"mark":1,"pad":"${"x".repeat(LIMITS.transcript_line_bytes)}"}\n{"mark":2}\n`;
  expect((await numbersFromEnd(repo, long))[0]).toEqual([2, 0]);
});
