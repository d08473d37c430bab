import path from "node:path";
import type { Markdown } from "../markdown/document.ts";
import { countLineEnds, NO_BREAK_SPACE } from "../markdown/frontmatter.ts";
import { relativeLinks } from "../markdown/links.ts";
import type { Remark } from "./remark.ts";

const KEYS = ["name", "description", "license", "compatibility", "metadata", "allowed-tools"];
const SHAPE = "lowercase letters, digits and single inner hyphens";
const file = "SKILL.md";

const lengthOf = (text: string): number => [...text].length;
const isText = (value: unknown): value is string => typeof value === "string";

function isWellShaped(name: string): boolean {
  const plain = name.normalize("NFKC");
  return plain === plain.toLowerCase() && plain.split("-").every((word) => /^[\p{L}\p{N}\p{M}]+$/u.test(word));
}

export function* checkPublicRules(folder: string, skill: Markdown | undefined): Iterable<Remark> {
  if (!isWellShaped(folder)) yield { rule: "A4", file: "", line: null, message: `A folder's name takes only ${SHAPE}` };
  if (!skill) {
    yield { rule: "A5", file, line: null, message: "There is no SKILL.md, spelt in that letter case" };
    return;
  }
  const { frontmatter } = skill;
  const error = frontmatter?.error;
  if (error) yield { rule: "A5", file, line: error.line, message: `The frontmatter cannot be read. ${error.message}` };
  else if (skill.text.slice(0, skill.bodyOffset).search(NO_BREAK_SPACE) >= 0)
    yield {
      rule: "A5",
      file,
      line: 1,
      message: "A no-break space follows a key's colon, so other programs cannot read it",
    };
  else if (!frontmatter?.keyLines.size)
    yield { rule: "A5", file, line: 1, message: "It does not start with frontmatter between --- lines" };

  for (const [rule, key, message] of checkFields(folder, frontmatter?.value ?? {}))
    yield { rule, file, line: frontmatter?.keyLines.get(key) ?? 1, message };
  for (const [line, message] of advise(skill)) yield { file, line, message };
}

type FieldRemark = [rule: Remark["rule"], key: string, message: string];

function* checkFields(folder: string, given: Record<string, unknown>): Iterable<FieldRemark> {
  const [name, description, , compatibility, metadata, tools] = KEYS.map((key) => {
    const value = given[key] ?? undefined;
    return isText(value) ? value.trim() || undefined : value;
  });
  yield* checkName(folder, name);

  if (description === undefined) yield ["A2", "description", "There is no description"];
  else if (typeof description === "object")
    yield ["A2", "description", "The description is not text. Put it in quotes"];
  else if (lengthOf(String(description)) > 1024)
    yield ["A3", "description", `The description has ${lengthOf(String(description))} characters, and may have 1024`];
  if (isText(description) && /[<>]/.test(description))
    yield [undefined, "description", "Some validators reject < and > in a description"];

  if (compatibility !== undefined && !(isText(compatibility) && lengthOf(compatibility) <= 500))
    yield ["A7", "compatibility", "compatibility must be text of at most 500 characters"];
  const isMapping = typeof metadata === "object" && !Array.isArray(metadata);
  if (metadata !== undefined && !(isMapping && Object.values(metadata ?? {}).every(isText)))
    yield ["A8", "metadata", 'metadata must map strings to strings. Quote a value such as "1.0"'];
  if (tools !== undefined && !(Array.isArray(tools) ? tools : [tools]).every(isText))
    yield ["A9", "allowed-tools", "allowed-tools must be a space-separated string, or a list of strings"];

  for (const key of Object.keys(given).filter((other) => !KEYS.includes(other))) {
    const remedy = KEYS.includes(key.toLowerCase()) ? "Write it in lower case" : "Some validators reject it";
    yield [undefined, key, `${key} is no key of the public format. ${remedy}`];
  }
}

function* checkName(folder: string, given: unknown): Iterable<FieldRemark> {
  if (given === undefined || typeof given === "object") {
    yield ["A6", "name", given === undefined ? "There is no name" : "The name is not text"];
    return;
  }
  const name = String(given).normalize("NFKC");
  if (name !== folder.normalize("NFKC"))
    yield ["A1", "name", `The name "${name.slice(0, 80)}" is not the folder's, "${folder}"`];
  if (lengthOf(name) > 64 || !isWellShaped(name))
    yield ["A6", "name", `A name has 1 to 64 characters, and takes only ${SHAPE}`];
  else if (/[^ -~]/.test(given + folder)) yield [undefined, "name", "Some validators take only ASCII names"];
}

const CHARACTERS_PER_TOKEN = 4;

function* advise(skill: Markdown): Iterable<[line: number, message: string]> {
  if ((skill.frontmatter?.line ?? 1) > 1) yield [1, "Some clients find frontmatter only on the first line"];
  if (countLineEnds(skill.text) >= 500) yield [500, "The format advises a SKILL.md of under 500 lines"];
  if (skill.body.replaceAll("\r", "").length > 5000 * CHARACTERS_PER_TOKEN)
    yield [skill.bodyLine, "The format advises a body of under about 5000 tokens"];
  for (const link of relativeLinks(skill))
    if (/^(?!\.\.\/)[^/]+\/[^/]+\/./.test(path.posix.normalize(link.path)))
      yield [link.line, `The format advises links only one level deep, and ${link.path} is deeper`];
}
