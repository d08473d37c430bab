import { COMMAND_NAMES, type CommandName, entryOf, loadCommand } from "../commands/catalog.ts";
import { type CommandDescription, describeCommand } from "../commands/shared/describe.ts";
import { type Block, line, note, toned, type View } from "../contract/view.ts";

export interface Help {
  result: object;
  view: View;
}

const BLANK = line();
const INDENT = " ";

const GLOBAL_OPTIONS = [
  ["--json", "Print one JSON document"],
  ["-C <dir>", "Run as if started there"],
];

async function describe(name: CommandName): Promise<CommandDescription> {
  return describeCommand(name, entryOf(name).aliases ?? [], await loadCommand(name));
}

function indented(rows: string[][]): Block {
  return { rows: rows.map(([name = "", text = ""]) => [`${INDENT} ${name}`, text]) };
}

export async function commandHelp(name: CommandName): Promise<Help> {
  const result = await describe(name);
  const options = result.options.map(({ syntax, description, repeatable }) => [
    `${syntax}${repeatable ? "…" : ""}`,
    description,
  ]);
  const view: View = [
    line(result.summary),
    BLANK,
    line(toned("strong", "Usage:"), result.usage),
    ...result.aliases.map((alias) => note(`       also: hedgerow ${alias}`)),
    ...(result.description ? [BLANK, { verbatim: result.description.replace(/(.{1,96})(?: |$)/g, "$1\n") }] : []),
    BLANK,
    indented([...options, ...GLOBAL_OPTIONS]),
  ];
  return { result, view };
}

/** The everyday commands, or those of one group, or all. */
export async function overview(group: string | undefined, all: boolean): Promise<Help> {
  const inGroup = (name: CommandName): boolean =>
    [name, ...(entryOf(name).aliases ?? [])].some((spelling) => spelling.startsWith(`${group} `));
  const commands = await Promise.all(
    COMMAND_NAMES.filter((name) => group === undefined || inGroup(name)).map(async (name) => ({
      ...entryOf(name),
      about: await describe(name),
    })),
  );
  const shown = commands.filter(({ everyday }) => everyday || all || group !== undefined);
  const width = Math.max(...shown.map(({ about }) => about.name.length));
  const sections = [...new Set(shown.map(({ section }) => section))].flatMap((section) => [
    BLANK,
    line(toned("strong", section)),
    indented(
      shown.filter((entry) => entry.section === section).map(({ about }) => [about.name.padEnd(width), about.summary]),
    ),
  ]);
  const others = commands.filter((entry) => !shown.includes(entry)).map(({ about }) => about.name);
  const view: View = [
    line("Hedgerow lets many coding agents work in one Git repository without colliding or losing work."),
    BLANK,
    line(toned("strong", "Usage:"), `hedgerow [-C <dir>] ${group ? `${group} ` : ""}<command> [options] [--json]`),
    ...sections,
    BLANK,
    others.length > 0 && { verbatim: `Also: ${condense(others)}`.replace(/(.{1,96})(?: |$)/g, "$1\n") },
    note(
      `${others.length > 0 ? "`hedgerow --help --all` describes them all. " : ""}\`hedgerow <command> --help\` gives the options.`,
    ),
  ];
  return {
    result: {
      commands: commands.map(({ about: { name, aliases, summary, usage } }) => ({ name, aliases, summary, usage })),
    },
    view,
  };
}

/** "trash list, trash purge" as "trash list|purge". */
function condense(names: readonly string[]): string {
  const verbs = new Map<string, string[]>();
  for (const [first = "", ...rest] of names.map((name) => name.split(" ")))
    verbs.set(first, [...(verbs.get(first) ?? []), ...rest]);
  return [...verbs].map(([first, rest]) => `${first} ${rest.join("|")}`.trim()).join(", ");
}
