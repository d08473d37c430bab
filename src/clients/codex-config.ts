import { isDeepStrictEqual } from "node:util";
import { parse, stringify } from "smol-toml";
import { badSettings, type FileEdit, isObject, type Json, readSettingsText } from "./settings-file.ts";

const HEADER = "[mcp_servers.hedgerow]";
const USER_NOTE = "# hedgerow init: ";
/** The header, the notes and the two keys that Hedgerow writes. Keys that the user adds after them stay. */
const OWN_LINES =
  /(\r?\n)?^\[mcp_servers\.hedgerow\]\r?\n((?:# hedgerow init: .*\r?\n)+)command = .*\r?\nargs = .*(?:\r?\n|$)/m;

function parseToml(file: string, text: string): Json {
  try {
    return parse(text.replace(/^\uFEFF/, ""), { integersAsBigInt: "asNeeded" });
  } catch (error) {
    throw badSettings(file, `is not valid TOML (${(error as Error).message.split("\n")[0]})`);
  }
}

function withoutOwnServer({ mcp_servers, ...rest }: Json): Json {
  const { hedgerow, ...others } = isObject(mcp_servers) ? mcp_servers : {};
  return { ...rest, others };
}

/** One server entry serves every repository, so it notes which ones use it and goes with the last. */
export function editCodexConfig(file: string, repository: string, server: readonly string[] | undefined): FileEdit {
  const before = readSettingsText(file);
  const text = before ?? "";
  const config = parseToml(file, text);
  const own = text.match(OWN_LINES);
  const isUsersOwn = !own && isObject(config.mcp_servers) && "hedgerow" in config.mcp_servers;
  if (isUsersOwn || (!own && !server)) return { file, before, after: before };

  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  const [whole = "", gap = text === "" ? "" : eol, noted = ""] = own ? [own[0], own[1] ?? "", own[2]] : [];
  const notes = new Set(noted.split(/\r?\n/).filter(Boolean));
  notes[server ? "add" : "delete"](USER_NOTE + JSON.stringify(repository));
  const keys = server
    ? stringify({ command: server[0], args: server.slice(1) })
        .trim()
        .split("\n")
    : whole.trimEnd().split(/\r?\n/).slice(-2);
  const block = notes.size === 0 ? "" : `${gap}${[HEADER, ...notes, ...keys].join(eol)}${eol}`;

  const edited = own ? text.replace(OWN_LINES, () => block) : text + block;
  const after = notes.size === 0 ? withoutLeftovers(edited, own?.index ?? 0, eol) : edited;
  if (!isDeepStrictEqual(withoutOwnServer(parseToml(file, after)), withoutOwnServer(config)))
    throw badSettings(file, `is laid out so that ${HEADER} cannot be edited safely`);
  return { file, before, after: after === "" ? undefined : after, mode: 0o600 };
}

/** What the user added to the server's table, or in tables below it, means nothing without the server. */
function withoutLeftovers(text: string, at: number, eol: string): string {
  const head = text.slice(0, at);
  const tables = text.slice(at).split(/^(?=\[)/m);
  const kept = tables.filter((table) => table.startsWith("[") && !table.startsWith("[mcp_servers.hedgerow.")).join("");
  return head + (head !== "" && kept !== "" ? eol : "") + kept;
}
