import type { JsonSchema } from "@valibot/to-json-schema";

/** Writes a JSON Schema as a TypeScript type. A part that has the shape of a `named` schema gets that name. */
export function typeOf(schema: JsonSchema, named: ReadonlyMap<string, string>, indent = ""): string {
  const inner = (part: unknown, depth = indent): string =>
    named.get(shapeOf(part as JsonSchema)) ?? typeOf(part as JsonSchema, named, depth);
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices) return choices.map((choice) => inner(choice)).join(" | ");
  if (schema.const !== undefined) return JSON.stringify(schema.const);
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(" | ");
  if (schema.type === "array") {
    const item = inner(schema.items);
    return /^\w+$/.test(item) ? `${item}[]` : `Array<${item}>`;
  }
  if (schema.type !== "object") return schema.type === "integer" ? "number" : String(schema.type ?? "unknown");

  const members = Object.entries(schema.properties ?? {}).flatMap(([key, part]) => {
    const { description } = part as JsonSchema;
    const type = inner(part, `${indent}  `);
    const member = schema.required?.includes(key) ? `${key}: ${type};` : `${key}?: ${type} | undefined;`;
    return description ? [docComment(description), member] : [member];
  });
  if (members.length > 0) return `{\n${members.map((member) => `${indent}  ${member}\n`).join("")}${indent}}`;
  return `Record<string, ${schema.additionalProperties ? inner(schema.additionalProperties) : "never"}>`;
}

/** What two schemas of one type have in common. */
export function shapeOf({ $schema, description, ...shape }: JsonSchema): string {
  return JSON.stringify(shape);
}

export function docComment(text: string): string {
  return `/** ${text.replaceAll("*/", "*\\/")} */`;
}
