import fs from "node:fs";
import path from "node:path";
import { applyEdits, modify } from "jsonc-parser";
import { Refusal } from "../contract/refusal.ts";
import { ifPresent, realPath, remove } from "../host/files.ts";

/** A file as it is and as it should be. Undefined means absent. */
export interface FileEdit {
  file: string;
  before: string | undefined;
  after: string | undefined;
  /** For a new file. */
  mode?: number;
}

export type Json = Record<string, unknown>;

export function isObject(value: unknown): value is Json {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function readSettingsText(file: string): string | undefined {
  return ifPresent(() => fs.readFileSync(file, "utf8"));
}

export function badSettings(file: string, problem: string): Refusal {
  return new Refusal("INVALID_CONFIG", `${file} ${problem}. No file was changed`, {
    details: { file },
    next: [{ id: "preview-init", why: "Correct the file, then see what init would do", argv: ["init", "--dry-run"] }],
  });
}

export function parseSettings(file: string, text: string | undefined): Json {
  let json: unknown;
  try {
    json = JSON.parse(text?.trim() || "{}");
  } catch (error) {
    throw badSettings(file, `is not valid JSON (${(error as Error).message})`);
  }
  if (isObject(json)) return json;
  throw badSettings(file, "does not hold a JSON object");
}

export function valueAt(file: string, json: Json, keys: readonly string[]): unknown {
  return keys.reduce<unknown>((value, key, depth) => {
    if (value === undefined || isObject(value)) return value?.[key];
    throw badSettings(file, `has something other than an object at "${keys.slice(0, depth).join(".")}"`);
  }, json);
}

/** Sets one value and leaves every other byte alone. Removing the last entry of an object removes that too, and at last the file. */
export function withValue(
  file: string,
  text: string | undefined,
  keys: readonly string[],
  value: unknown,
): string | undefined {
  const json = parseSettings(file, text);
  if (JSON.stringify(valueAt(file, json, keys)) === JSON.stringify(value)) return text;
  const parentKeys = keys.slice(0, -1);
  if (value === undefined && Object.keys(valueAt(file, json, parentKeys) as Json).length === 1) {
    return parentKeys.length === 0 ? undefined : withValue(file, text, parentKeys, undefined);
  }
  const [, bom = "", body = ""] = (text?.trim() ? text : "{}\n").match(/^(\uFEFF?)(.*)$/s) ?? [];
  const indent = body.match(/^[ \t]+(?=")/m)?.[0] ?? "  ";
  const formattingOptions = {
    insertSpaces: !indent.includes("\t"),
    tabSize: indent.length,
    eol: body.includes("\r\n") ? "\r\n" : "\n",
  };
  return bom + applyEdits(body, modify(body, [...keys], value, { formattingOptions }));
}

/** Replaces the file in one step, through any link, and keeps its mode. */
export function applyEdit({ file, after, mode }: FileEdit): void {
  const real = realPath(file);
  if (after === undefined && real === file) {
    remove(file);
    return;
  }
  const draft = `${real}.hedgerow-draft`;
  fs.mkdirSync(path.dirname(real), { recursive: true });
  fs.writeFileSync(draft, after ?? (file.endsWith(".json") ? "{}\n" : ""), { flush: true, mode: 0o600 });
  fs.chmodSync(draft, fs.statSync(real, { throwIfNoEntry: false })?.mode ?? mode ?? 0o644);
  fs.renameSync(draft, real);
}
