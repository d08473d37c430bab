import { entryOf, listCommands } from "../src/commands/catalog.ts";
import { type CommandDescription, describeCommand, jsonSchemaOf } from "../src/commands/shared/describe.ts";
import { CODES, COMMON_CODES } from "../src/contract/codes.ts";
import { Config } from "../src/contract/config.ts";
import { LIMITS } from "../src/contract/limits.ts";

/** The content of each generated file, by its path in the project. */
export async function generatedFiles(): Promise<Record<string, string>> {
  return {
    "docs/reference.md": await reference(),
    "hedgerow.schema.json": `${JSON.stringify({ title: "hedgerow.json", ...jsonSchemaOf(Config) }, null, 2)}\n`,
  };
}

async function reference(): Promise<string> {
  const commands = (await listCommands()).map(({ name, aliases, command }) => ({
    section: entryOf(name as Parameters<typeof entryOf>[0]).section,
    about: describeCommand(name, aliases, command),
  }));
  const sections = [...new Set(commands.map(({ section }) => section))].flatMap((title) => [
    `## ${title}`,
    ...commands.filter(({ section }) => section === title).flatMap(({ about }) => commandEntry(about)),
  ]);
  const paragraphs = [
    "# Reference",
    "<!-- Generated from the command catalog by `npm run docs`. -->",
    "Every command also takes `--json`, `-C <dir>` and `--help`. A `…` marks an option that can be repeated. [The contract](contract.md) describes what all results and refusals share, and `hedgerow capabilities --json` gives their JSON Schemas.",
    table(
      ["Command", "Summary"],
      commands.map(({ about }) => [`[${code(about.name)}](#${about.name.replace(" ", "-")})`, about.summary]),
    ),
    ...sections,
    "## Codes",
    "Any command can raise the common ones.",
    table(
      ["Code", "Exit", "Common", "Meaning"],
      Object.entries(CODES).map(([name, [exit, meaning]]) => [
        code(name),
        `${exit}`,
        isCommon(name) ? "yes" : "",
        meaning,
      ]),
    ),
    "## Limits",
    table(
      ["Limit", "Value"],
      Object.entries(LIMITS).map(([name, value]) => [code(name), value.toLocaleString("en-US")]),
    ),
  ];
  return `${paragraphs.join("\n\n")}\n`;
}

function commandEntry(about: CommandDescription): string[] {
  const options = about.options.map(({ syntax, repeatable, description }) => [
    code(`${syntax}${repeatable ? "…" : ""}`),
    description,
  ]);
  return [
    `### ${about.name}`,
    `${about.summary}. ${about.description ?? ""}`.trim(),
    `\`\`\`\n${about.usage}\n\`\`\``,
    options.length > 0 ? table(["Option", "Meaning"], options) : "",
    listed("Also", about.aliases),
    listed("Result", Object.keys(about.result_schema.properties ?? {})),
    listed(
      "Codes",
      about.codes.filter((name) => !isCommon(name)),
    ),
  ].filter(Boolean);
}

function isCommon(name: string): boolean {
  return COMMON_CODES.some((common) => common === name);
}

function code(text: string): string {
  return `\`${text}\``;
}

function listed(label: string, names: readonly string[]): string {
  return names.length > 0 ? `${label}: ${names.map(code).join(", ")}` : "";
}

function table(columns: string[], rows: string[][]): string {
  return [columns, columns.map(() => "---"), ...rows]
    .map((row) => `| ${row.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`)
    .join("\n");
}
