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
  const isBrief = !all && group === undefined;
  const shown = commands.filter(({ everyday }) => everyday || !isBrief);
  const width = Math.max(...shown.map(({ about }) => about.name.length));
  const table = (entries: typeof shown): Block =>
    indented(entries.map(({ about }) => [about.name.padEnd(width), about.summary]));
  const sections = isBrief
    ? [BLANK, table(shown)]
    : [...new Set(shown.map(({ section }) => section))].flatMap((section) => [
        BLANK,
        line(toned("strong", section)),
        table(shown.filter((entry) => entry.section === section)),
      ]);
  const view: View = [
    line("Hedgerow lets many coding agents work in one Git repository without colliding or losing work."),
    BLANK,
    line(toned("strong", "Usage:"), `hedgerow [-C <dir>] ${group ? `${group} ` : ""}<command> [options] [--json]`),
    ...sections,
    BLANK,
    isBrief && note(`\`hedgerow --help --all\` lists all ${commands.length} commands.`),
    note("`hedgerow <command> --help` gives the options."),
  ];
  return {
    result: {
      commands: commands.map(({ about: { name, aliases, summary, usage } }) => ({ name, aliases, summary, usage })),
    },
    view,
  };
}
