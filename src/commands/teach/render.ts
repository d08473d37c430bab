import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { required } from "../../contract/fields.ts";
import { readBlocks } from "../../teach/blocks.ts";
import { renderBlocks } from "../../teach/render.ts";

const Blocks = v.union([v.string(), v.array(v.unknown())], "must be an array, or its JSON");

export const command = defineCommand({
  summary: "Turn a JSON array of blocks into a lesson's HTML",
  description:
    "A block's `type` is `heading` (`level`, `text`), `paragraph` (`text`, `lede`, `cites`), `list` (`items`, `ordered`), `refs` (`items` of `title`, `url`, `note`) or `raw` (`html`). All but `raw` is escaped.",
  effect: "read",
  input: { blocks: required(Blocks, "The blocks. Default: standard input", { value: "json" }) },
  stdin: "blocks",
  result: v.object({ html: v.string() }),
  codes: [],
  run: async (_ctx, { blocks }) => ({ html: renderBlocks(readBlocks(blocks)) }),
  view: ({ html }) => [{ verbatim: asReferences(html) }],
});

/** Printing would spell these out as `\u200f`, in what is on its way to a page. A browser reads a reference the same. */
function asReferences(html: string): string {
  return html
    .replace(/\r\n?/g, "\n")
    .replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu, (character) => `&#${character.charCodeAt(0)};`);
}
