import { isObject } from "./settings-file.ts";

/** Both clients describe a server as `command` and `args`. */
export function commandOf(entry: unknown): string[] | undefined {
  if (!isObject(entry)) return undefined;
  return [entry.command, ...(Array.isArray(entry.args) ? entry.args : [])].filter((word) => typeof word === "string");
}

/** Flags that the user has added after `mcp` stay. */
export function serverEntry(launcher: readonly string[], present: unknown): { command: string; args: string[] } {
  const words = commandOf(present) ?? [];
  const [command = "", ...args] = [
    ...launcher,
    ...(words.includes("mcp") ? words.slice(words.indexOf("mcp")) : ["mcp"]),
  ];
  return { command, args };
}
