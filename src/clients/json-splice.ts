import { type Node, parseTree } from "jsonc-parser";
import { lineEndOf } from "./text-lines.ts";

// Edits of valid JSON by position. The library's own `modify` reformats the neighbours of what it changes.

export type Keys = readonly (string | number)[];

/** A key's property, or a list's item. Of two equal keys the last counts, as in JSON.parse. */
function memberOf(container: Node | undefined, key: Keys[number] | undefined): Node | undefined {
  const members = container?.children;
  return typeof key === "number" ? members?.[key] : members?.findLast(({ children }) => children?.[0]?.value === key);
}

export function nodeAt(text: string, keys: Keys): Node | undefined {
  return keys.reduce<Node | undefined>(
    (node, key) => (typeof key === "number" ? memberOf(node, key) : memberOf(node, key)?.children?.[1]),
    parseTree(text.replace(/^\uFEFF/, " ")),
  );
}

function endOf({ offset, length }: Node): number {
  return offset + length;
}

function splice(text: string, from: number, to: number, inserted = ""): string {
  return text.slice(0, from) + inserted + text.slice(to);
}

/** What starts a new line that is level with the one that a node starts on. */
function newLineAt(text: string, { offset }: Node): string {
  return lineEndOf(text) + text.slice(text.lastIndexOf("\n", offset) + 1, offset).match(/^[ \t]*/)?.[0];
}

function indentOf(text: string): string {
  return text.match(/^[ \t]+(?=")/m)?.[0] ?? "  ";
}

function isOneLine(text: string): boolean {
  return !/\n|^\{\s*\}$/.test(text.trim());
}

function written(text: string, value: unknown, newLine: string): string {
  return JSON.stringify(value, null, isOneLine(text) ? "" : indentOf(text)).replaceAll("\n", newLine);
}

export function replaceNode(text: string, node: Node, value: unknown): string {
  return splice(text, node.offset, endOf(node), written(text, value, newLineAt(text, node)));
}

/** Only ever adds bytes, and `removeMember` takes away the same ones. */
export function appendMember(text: string, container: Node, key: Keys[number], value: unknown): string {
  const last = container.children?.at(-1);
  const outer = isOneLine(text) ? "" : newLineAt(text, container);
  const inner = outer && outer + indentOf(text);
  const member = inner + (typeof key === "number" ? "" : `${JSON.stringify(key)}: `) + written(text, value, inner);
  const at = last ? endOf(last) : container.offset + 1;
  return splice(text, at, at, last ? `,${member}` : member + outer);
}

export function removeMember(text: string, container: Node, key: Keys[number] | undefined): string {
  const member = memberOf(container, key);
  if (!member) return text;
  const members = container.children ?? [];
  const [previous, next] = [-1, 1].map((step) => members[members.indexOf(member) + step]);
  if (previous) return splice(text, endOf(previous), endOf(member));
  if (next) return splice(text, member.offset, next.offset);
  const outer = newLineAt(text, container);
  return splice(text, container.offset + 1, endOf(member) + (text.startsWith(outer, endOf(member)) ? outer.length : 0));
}
