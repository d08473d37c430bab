import { isDeepStrictEqual } from "node:util";
import { badSettings, readSettingsText } from "./file-change.ts";
import { appendMember, type Keys, nodeAt, removeMember, replaceNode } from "./json-splice.ts";
import type { Quirks } from "./quirks.ts";
import { lineEndOf } from "./text-lines.ts";

export type Json = Record<string, unknown>;

/** A settings file that is being edited. */
export interface Settings {
  file: string;
  quirks: Quirks;
}

export function isObject(value: unknown): value is Json {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Comments are refused, because both clients ignore a file that has one. */
export function parseSettings(file: string, text = readSettingsText(file)): Json {
  let json: unknown;
  try {
    json = JSON.parse(text?.replace(/^\uFEFF/, " ").replace(/^\s*$/, "{}") ?? "{}");
  } catch (error) {
    throw badSettings(file, `is not valid JSON (${(error as Error).message})`);
  }
  if (isObject(json)) return json;
  throw badSettings(file, "does not hold a JSON object");
}

export function valueAt(file: string, json: Json, keys: Keys): unknown {
  return keys.reduce<unknown>((value, key, depth) => {
    const isList = typeof key === "number";
    if (value === undefined || (isList ? Array.isArray(value) : isObject(value))) return (value as Json)?.[key];
    const where = keys.slice(0, depth).join(".");
    throw badSettings(file, `has something other than ${isList ? "a list" : "an object"} at "${where}"`);
  }, json);
}

function emptyAt(keys: Keys): string {
  return `empty at /${keys.join("/")}`;
}

/** Sets one value, making the objects and lists that lead to it, and leaves every other byte alone. */
export function withValue(settings: Settings, text: string, keys: Keys, value: unknown): string {
  const { file, quirks } = settings;
  if (isDeepStrictEqual(valueAt(file, parseSettings(file, text), keys), value)) return text;
  const isBlank = text.trim() === "";
  const source = isBlank ? `${text}{}${lineEndOf(text)}` : text;
  const node = nodeAt(source, keys);
  if (node) return replaceNode(source, node, value);
  const [parentKeys, key = ""] = [keys.slice(0, -1), keys.at(-1)];
  const parent = nodeAt(source, parentKeys);
  if (!parent) return withValue(settings, text, parentKeys, typeof key === "number" ? [value] : { [key]: value });
  if (!isBlank && parent.children?.length === 0) quirks.note(file, emptyAt(parentKeys));
  return appendMember(source, parent, key, value);
}

/** Removes one value, and each object or list that was only there to hold it. */
export function withoutValue(settings: Settings, text: string, keys: Keys): string {
  if (keys.length === 0) return text.replace(/\{\s*\}(\r?\n)?/, "");
  const parentKeys = keys.slice(0, -1);
  const parent = nodeAt(text, parentKeys);
  const edited = parent ? removeMember(text, parent, keys.at(-1)) : text;
  const isLeftEmpty = edited !== text && parent?.children?.length === 1;
  return isLeftEmpty && !settings.quirks.take(settings.file, emptyAt(parentKeys))
    ? withoutValue(settings, edited, parentKeys)
    : edited;
}
