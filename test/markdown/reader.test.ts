import fs from "node:fs";
import fc from "fast-check";
import { expect } from "vitest";
import { fieldLine, fieldText, parseMarkdown, readMarkdown } from "../../src/markdown/document.ts";
import { editMarkdown } from "../../src/markdown/edit.ts";
import { contentLines, proseLines } from "../../src/markdown/lines.ts";
import { lineOf, nodesIn, spanOf, treeOf } from "../../src/markdown/tree.ts";
import { test } from "../support/world.ts";

test("positions are those of the text as it was saved", () => {
  const block = fc.constantFrom(
    "# Hé 😀",
    "- a `span` b",
    "```\n`no`\n```",
    "> quote\twith `span`",
    "| a |\n|-|\n| `span` |",
  );
  const saved = fc.record({
    bom: fc.constantFrom("", "\uFEFF"),
    head: fc.constantFrom("", "---\ntitle: x\n---\n", "\n--- \n---\n"),
    eol: fc.constantFrom("\n", "\r\n", "\r"),
    blocks: fc.array(block),
  });
  fc.assert(
    fc.property(saved, ({ bom, head, eol, blocks }) => {
      const text = (bom + head + blocks.join("\n\n")).replaceAll("\n", eol);
      const document = parseMarkdown(text);
      const spans = [...nodesIn(treeOf(document))].filter(({ type }) => type === "inlineCode");
      expect(spans).toHaveLength(text.split("`span`").length - 1);
      for (const node of spans) {
        expect(text.slice(spanOf(node).start, spanOf(node).end)).toBe("`span`");
        expect(text.split(eol)[lineOf(node) - 1]).toContain("`span`");
      }
      for (const line of contentLines(document)) expect(text.slice(line.start, line.end)).toBe(line.text);
      for (const line of proseLines(document)) expect(line.text).not.toMatch(/`|span|no/);
    }),
  );
});

test("frontmatter gives its values and their lines, in any letter case", () => {
  const document = parseMarkdown(
    "\uFEFF---\r\nTitle:\u00A0A # note\r\ndescription: >\r\n  b\r\n  c\r\nempty:\r\n---\r\nBody",
  );
  expect(["title", "description", "empty"].map((key) => [fieldText(document, key), fieldLine(document, key)])).toEqual([
    ["A", 2],
    ["b c", 3],
    [undefined, 6],
  ]);
  expect(document).toMatchObject({ body: "Body", bodyLine: 8, eol: "\r\n" });
});

test.for([
  ["---\na: 1\nb: c: d\n---\n", 3],
  ["---\na: 1\na: 2\n---\n", 3],
  ["---\n- a\n---\n", 2],
  ["---\na: *nothing\n---\n", 2],
  ["---\na: 1\n", 1],
])("unreadable frontmatter has an error with its line: %j", ([text, line]) => {
  expect(parseMarkdown(text).frontmatter).toMatchObject({ value: {}, error: { line } });
});

test("fences of every kind are no content, and indented lines are", () => {
  const text = "a\n- b\n  ~~~\n  no\n  ~~~\n\n<details>\n````\n```\nno\n````\n\n    c\n\n```\nno";
  const lines = contentLines(parseMarkdown(text)).map((line) => line.text);
  expect(lines.filter(Boolean)).toEqual(["a", "- b", "<details>", "    c"]);
});

test("an edit keeps the mode, and starts over when someone saves meanwhile", ({ repo }) => {
  repo.write({ "a.md": "one\r\n" }, 0o640);
  editMarkdown(repo.path("a.md"), ({ text }) => {
    if (text === "one\r\n") repo.write({ "a.md": "one\r\ntwo\r\n" });
    return { edits: [{ start: 0, end: 3, text: "1" }] };
  });
  expect(repo.read("a.md")).toBe("1\r\ntwo\r\n");
  expect(fs.statSync(repo.path("a.md")).mode & 0o777).toBe(0o640);
  expect(repo.git("status", "--porcelain")).toBe("?? a.md");
});

test("a file that is not UTF-8 is not edited, and one past the limit is not read", ({ repo }) => {
  repo.write({ "a.md": Buffer.from("café", "latin1"), "big.md": Buffer.alloc(5 << 20) });
  expect(() => editMarkdown(repo.path("a.md"), () => ({ edits: [{ start: 0, end: 0, text: "x" }] }))).toThrow(/UTF-8/);
  expect(() => readMarkdown(repo.path("big.md"))).toThrow(/big\.md is too large/);
});
