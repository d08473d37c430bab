import { isDeepStrictEqual } from "node:util";
import { parse, stringify } from "smol-toml";
import { entryAt } from "../host/files.ts";
import { badSettings } from "./file-change.ts";
import { serverEntry } from "./mcp-entry.ts";
import { isObject, type Json } from "./settings-file.ts";
import { lineEndOf, linesOf, withoutParagraph, withParagraph } from "./text-lines.ts";

const HEADER = "[mcp_servers.hedgerow]";
const NOTE = "# hedgerow init: ";
/** Codex gives a server only the variables that its entry names. */
const PASSED = ["HEDGEROW_DATABASE_URL", "HEDGEROW_DATABASE_RELAY"];
const SERVER_KEYS = /^[ \t]*(?:command[ \t]*=.*|args[ \t]*=[ \t]*\[(?:"(?:[^"\\]|\\.)*"|'[^']*'|[^"'\]])*\])/gm;

/** Hedgerow's server, and everything else. */
export function readCodexConfig(file: string, text: string): { server: unknown; rest: Json } {
  try {
    const { mcp_servers, ...rest } = parse(text.replace(/^\uFEFF/, ""), { integersAsBigInt: "asNeeded" });
    const { hedgerow, ...others } = isObject(mcp_servers) ? (mcp_servers as Json) : {};
    return { server: hedgerow, rest: { ...rest, others } };
  } catch (error) {
    const { message, line } = error as Error & { line: number };
    throw badSettings(file, `is not valid TOML at line ${line} (${message.split("\n")[0]})`);
  }
}

/** The first and last line of a table. Comments after its last key belong to what follows. */
function findTable(lines: readonly string[], start: string): [number, number] | undefined {
  const first = lines.findIndex((line) => line.trim().startsWith(start));
  const next = lines.findIndex((line, index) => index > first && /^\s*\[/.test(line));
  const last = lines.slice(0, next < 0 ? undefined : next).findLastIndex((line) => /^\s*[^\s#]/.test(line));
  return first < 0 ? undefined : [first, last];
}

function withoutTables(text: string): string {
  const lines = linesOf(text);
  const table = findTable(lines, HEADER) ?? findTable(lines, "[mcp_servers.hedgerow.");
  return table ? withoutTables(withoutParagraph(lines, ...table)) : text;
}

function keyLines(entry: Json): string[] {
  return stringify(entry).trim().split("\n");
}

function repositoryOf(line: string): string | undefined {
  return line.startsWith(NOTE) ? decodeURI(line.slice(NOTE.length).trim()) : undefined;
}

function noteOf(repository: string): string {
  return NOTE + encodeURI(repository);
}

function edit(text: string, server: unknown, repository: string, launcher: readonly string[] | undefined): string {
  const lines = linesOf(text);
  const [first, last] = findTable(lines, HEADER) ?? [0, -1];
  const [header = "", ...body] = lines.slice(first, last + 1);
  const users = body.flatMap((line) => repositoryOf(line) ?? []);
  const withBody = (edited: string): string =>
    [...lines.slice(0, first), header, edited, ...lines.slice(last + 1)].join("");
  const entry = launcher && serverEntry(launcher, server);

  // A server that carries no note is the user's own.
  if (users.length === 0)
    return entry && !server
      ? withParagraph(text, [HEADER, noteOf(repository), ...keyLines({ ...entry, env_vars: PASSED })])
      : text;
  if (!entry) {
    return users.some((user) => user !== repository && entryAt(user))
      ? withBody(body.filter((line) => repositoryOf(line) !== repository).join(""))
      : withoutTables(text);
  }
  const noted = (users.includes(repository) ? "" : noteOf(repository) + lineEndOf(text)) + body.join("");
  if (isDeepStrictEqual({ ...(server as Json), ...entry }, { ...(server as Json) })) return withBody(noted);
  const [command = "", args = ""] = keyLines(entry);
  return withBody(noted.replace(SERVER_KEYS, (key) => (key.trim().startsWith("command") ? command : args)));
}

/** One server entry serves every repository, so it notes which ones use it and goes with the last. With no `launcher`, this one leaves. */
export function editCodexConfig(
  file: string,
  text: string,
  repository: string,
  launcher: readonly string[] | undefined,
): string {
  const { server, rest } = readCodexConfig(file, text);
  try {
    const edited = edit(text, server, repository, launcher);
    if (isDeepStrictEqual(readCodexConfig(file, edited).rest, rest)) return edited;
  } catch {
    // The fault is in the edit, since the file itself parsed.
  }
  throw badSettings(file, `is laid out so that ${HEADER} cannot be edited safely`);
}
