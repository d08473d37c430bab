import { type DefaultTreeAdapterTypes as Dom, defaultTreeAdapter, parse } from "parse5";

export type Node = Dom.Node;
export type Element = Dom.Element;

const treeAdapter: typeof defaultTreeAdapter = {
  ...defaultTreeAdapter,
  // Stray text in a table would be joined to the text before the table, whose range would then take in the cells.
  insertTextBefore: (parent, text, table) =>
    defaultTreeAdapter.insertBefore(parent, defaultTreeAdapter.createTextNode(text), table),
};

/** Every node of a page in document order, with its place in `source`. */
export function parsePage(source: string): Node[] {
  // parse5 takes a BOM for the start of the body. A space keeps every offset.
  const options = { sourceCodeLocationInfo: true, scriptingEnabled: false, treeAdapter };
  return descendants(parse(source.replace(/^\uFEFF/, " "), options));
}

/** Without recursion, since unclosed tags nest as deep as a page is long. */
export function descendants(root: Node, enter: (element: Element) => boolean = () => true): Node[] {
  const found: Node[] = [];
  const waiting = [root];
  for (let node = waiting.pop(); node; node = waiting.pop()) {
    found.push(node);
    if (!("childNodes" in node) || (isElement(node) && !enter(node))) continue;
    for (const child of node.childNodes.toReversed()) waiting.push(child);
  }
  return found;
}

function isElement(node: Node): node is Element {
  return "tagName" in node;
}

export function elementsNamed(nodes: readonly Node[], name: string): Element[] {
  return nodes.filter((node): node is Element => node.nodeName === name);
}

export function attribute(element: Element, name: string): string | undefined {
  return element.attrs.find((given) => given.name === name)?.value;
}

/** The words that a reader sees, on one line. */
export function textOf(element: Element): string {
  return descendants(element, ({ tagName }) => tagName !== "script" && tagName !== "style")
    .map((node) => ("value" in node ? node.value : node.nodeName === "br" ? " " : ""))
    .join("")
    .replace(/\s+/g, " ")
    .trim();
}
