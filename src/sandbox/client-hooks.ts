import fs from "node:fs";
import path from "node:path";
import { isObject, parseSettings } from "../clients/settings-file.ts";
import { readOnly } from "./binds.ts";
import type { Mount } from "./mounts.ts";

/** The clients look for their hooks in the main checkout, which they find through the Git folder's place. */
const HOOK_FILES = [".claude/settings.local.json", ".codex/hooks.json"];

/** People keep tokens in these files too, so only the hooks and the deny rules go inside. */
export function mountClientHooks(repository: string, runFolder: string): Mount[] {
  return HOOK_FILES.flatMap((name) => {
    const [file, copy] = [path.join(repository, name), path.join(runFolder, path.basename(name))];
    const kept = fs.existsSync(file) && keptSettings(file);
    if (!kept) return [];
    fs.mkdirSync(runFolder, { recursive: true, mode: 0o700 });
    fs.writeFileSync(copy, JSON.stringify(kept));
    return readOnly(copy, file);
  });
}

function keptSettings(file: string): object | undefined {
  try {
    const { hooks, permissions } = parseSettings(file);
    return { hooks, ...(isObject(permissions) && { permissions: { deny: permissions.deny } }) };
  } catch {
    // The clients ignore a file that they cannot parse, and `doctor` reports it.
    return undefined;
  }
}
