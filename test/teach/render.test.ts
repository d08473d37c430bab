import fc from "fast-check";
import { expect } from "vitest";
import { teachRender } from "../../src/api/index.ts";
import { parsePage } from "../../src/teach/dom.ts";
import { test } from "../support/world.ts";

const REFS = { type: "refs", items: [{ title: "Pro Git", url: "https://example.com/?a=1&b=2", note: "ch. 10" }] };
const paragraph = (more) => ({ type: "paragraph", text: "Text", ...more });

test("each kind of block has its markup", async () => {
  const { html } = await teachRender({
    blocks: [
      { type: "heading", level: 1, text: "One" },
      { type: "heading", level: 2, text: "Two" },
      paragraph({ lede: true }),
      paragraph({ lede: false, cites: [2, 1] }),
      { type: "list", items: ["a"] },
      { type: "list", items: ["b"], ordered: true },
      { type: "refs", items: [...REFS.items, { title: "A book" }] },
      { type: "raw", html: "<div class=quiz>&</div>" },
    ],
  });
  expect(html.split("\n")).toEqual([
    "<h1>One</h1>",
    "<h2>Two</h2>",
    '<p class="lede">Text</p>',
    '<p>Text<sup class="cite"><a href="#ref-2">2</a></sup><sup class="cite"><a href="#ref-1">1</a></sup></p>',
    ...["<ul>", "<li>a</li>", "</ul>", "<ol>", "<li>b</li>", "</ol>"],
    '<ol class="refs">',
    '<li id="ref-1"><a href="https://example.com/?a=1&amp;b=2">Pro Git</a> — ch. 10</li>',
    '<li id="ref-2"><cite>A book</cite></li>',
    "</ol>",
    "<div class=quiz>&</div>",
  ]);
});

test("any text stays text", async () => {
  const piece = fc.constantFrom("<b>", "</li>", "&amp;", '"', "'", "<!--", "$&", "é", "x");
  const words = fc.array(piece, { minLength: 1 }).map((pieces) => pieces.join(""));
  await fc.assert(
    fc.asyncProperty(words, async (text) => {
      const url = `https://example.com/${text}`;
      const blocks = [
        { type: "heading", level: 1, text },
        paragraph({ text }),
        { type: "list", items: [text] },
        { type: "refs", items: [{ title: text, url, note: text }] },
      ];
      const nodes = parsePage((await teachRender({ blocks })).html);
      const texts = nodes.map(({ value }) => value).filter((value) => value?.trim());
      expect(texts).toEqual([text, text, text, text, ` — ${text}`]);
      expect(nodes.find(({ tagName }) => tagName === "a").attrs).toEqual([{ name: "href", value: url }]);
    }),
    { numRuns: 50 },
  );
});

test.for([
  [{ type: "table" }, "heading, paragraph, list, refs or raw"],
  [null, "must be an object"],
  [{ type: "heading", level: 3, text: "x" }, "level must be 1 or 2"],
  [{ type: "heading", level: 1 }, "text is required"],
  [paragraph({ text: 7 }), "text must be a string"],
  [paragraph({ lede: "yes" }), "lede must be true or false"],
  [paragraph({ cite: [1] }), "Did you mean cites?"],
  [paragraph({ cites: [2] }), "cites reference 2"],
  [paragraph({ cites: [0] }), "cites reference 0"],
  [paragraph({ cites: ["1"] }), "cites.0 must be a number"],
  [paragraph({ cites: [1], lede: true }), "a lede cannot"],
  [{ type: "list", items: ["a", 1] }, "items.1 must be a string"],
  [REFS, "only one refs"],
  [{ type: "refs", items: [{ title: "x", url: "javascript:void 0" }] }, "items.0.url must be an http"],
  [{ type: "refs", items: [{ title: "x", url: "notes.html" }] }, "items.0.url must be an http"],
])("a bad block is refused by its index: %j", async ([block, cause], { repo }) => {
  const blocks = JSON.stringify([REFS, paragraph(), block]);
  const { message, details } = await repo.refused("INVALID_ARGUMENT", "teach", "render", "--blocks", blocks);
  expect(message).toMatch(/^Block 2: /);
  expect(message).toContain(cause);
  expect(details.index).toBe(2);
});

test("the CLI reads standard input anywhere, and prints HTML that means the same", async ({ repo }) => {
  const render = (input, ...flags) => repo.top.start(["teach", "render", ...flags], { input });
  const blocks = `\uFEFF${JSON.stringify([paragraph({ text: "a\u200fb" })])}\r\n`;
  expect(await render(blocks)).toMatchObject({ status: 0, stdout: "<p>a&#8207;b</p>\n" });
  expect((await render(blocks, "--json")).json.html).toBe("<p>a\u200fb</p>");
  for (const [input, cause] of Object.entries({ "": "empty", "[{": "not JSON", "{}": "not an array" }))
    expect(await render(input)).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });
});
