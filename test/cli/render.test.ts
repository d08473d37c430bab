import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { render } from "../../src/cli/render.ts";

const screen = { colour: false, now: new Date("2030-01-02T00:00:00Z") };
const hostile = fc.string({ unit: fc.constantFrom(..."a '\"\\$`*;!é\n\r\t\u001b\u007f\u009b\u202e\u200f\u2028") });

test("no block lets a control character through", async () => {
  await fc.assert(
    fc.asyncProperty(hostile, async (text) => {
      const view = [
        { line: [text, { text, tone: "bad" }] },
        { rows: [[text, text]] },
        { heading: text, items: [text] },
        { commands: [{ why: text, argv: [text] }] },
        { verbatim: text },
      ];
      expect((await render(view, screen)).replace(/[\n\t]/g, "")).toMatch(/^[ -~é]*$/);
    }),
  );
});

test("a suggested command reaches the shell with the same arguments", async () => {
  const argv = fc.sample(hostile, 200);
  const [, command] = (await render([{ commands: [{ why: "", argv }] }], screen)).split("\n");
  const printed = execFileSync("bash", ["--norc", "-c", `hedgerow() { printf '%s\\0' "$@"; }; ${command}`], {
    env: { PATH: process.env.PATH, LANG: "C.UTF-8" },
    encoding: "utf8",
  });
  expect(printed.split("\0").slice(0, -1)).toEqual(argv);
});

test("a table aligns wide characters, and drops an empty column", async () => {
  const rows = [
    ["日本語", null, { time: "2030-01-01T21:00:00Z" }],
    ["ab", "", { time: "2030-01-01T23:59:30Z" }],
  ];
  expect(await render([{ columns: ["name", "label", "active"], rows }], screen)).toBe(
    "NAME    ACTIVE\n日本語  3h ago\nab      just now\n",
  );
});

test("a long list says how much was cut", async () => {
  const items = Array.from({ length: 100 }, (_, index) => `file${index}`);
  expect(await render([{ heading: "Files", items }], screen)).toMatch(/file39\n {2}and 60 more\n$/);
});
