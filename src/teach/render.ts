import type { Block } from "./blocks.ts";
import { type Html, html, lines, trusted } from "./html.ts";

export function renderBlocks(blocks: readonly Block[]): string {
  return lines(blocks.map(renderBlock)).markup;
}

function renderBlock(block: Block): Html {
  switch (block.type) {
    case "heading":
      return html`<h${block.level}>${block.text}</h${block.level}>`;
    case "paragraph": {
      const cites = block.cites?.map((cite) => html`<sup class="cite"><a href="#ref-${cite}">${cite}</a></sup>`);
      return html`<p${block.lede && html` class="lede"`}>${block.text}${cites}</p>`;
    }
    case "list": {
      const tag = block.ordered ? "ol" : "ul";
      return lines([html`<${tag}>`, ...block.items.map((item) => html`<li>${item}</li>`), html`</${tag}>`]);
    }
    case "refs": {
      const items = block.items.map(({ title, url, note }, index) => {
        const name = url ? html`<a href="${url}">${title}</a>` : html`<cite>${title}</cite>`;
        return html`<li id="ref-${index + 1}">${name}${note && html` — ${note}`}</li>`;
      });
      return lines([html`<ol class="refs">`, ...items, html`</ol>`]);
    }
    case "raw":
      return trusted(block.html);
  }
}
