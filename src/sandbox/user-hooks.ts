import fs from "node:fs";
import path from "node:path";
import type { Settings } from "../git/settings.ts";
import { entriesOf, isWithin, realPath } from "../host/files.ts";
import type { Repo } from "../ownership/repo.ts";
import { readOnly } from "./binds.ts";
import { INSIDE, type Mount } from "./mounts.ts";

function configuredHooks({ here, env }: Repo, settings: Settings, worktree: string): string {
  const setting = settings.get("core.hookspath")?.replace(/^~(?=\/)/, () => env.HOME ?? "~");
  return path.resolve(worktree, setting ?? path.join(here.commonDir, "hooks"));
}

/** The user's Git hooks as the sandbox has them: the private `core.hooksPath`, and what must be mounted or kept read-only for it. */
export function placeHooks(
  repo: Repo,
  settings: Settings,
  worktree: string,
  isWritable: (file: string) => boolean,
): { hooksPath: string; guarded: string[]; mounts: Mount[] } {
  const folder = configuredHooks(repo, settings, worktree);
  if (isWithin(worktree, folder)) {
    const name = path.relative(worktree, folder);
    // Husky's `_` folder calls the scripts beside it.
    return { hooksPath: name || ".", guarded: name ? [name.replace(/\/_$/, "")] : [], mounts: [] };
  }
  // A hook is often a link to a script in the main checkout, and Git passes over one that leads nowhere.
  const linked = entriesOf(folder)
    .filter((entry) => entry.isSymbolicLink())
    .map(({ name }) => path.join(folder, name))
    .map((link) => ({ script: realPath(link), inside: path.resolve(INSIDE.hooks, fs.readlinkSync(link)) }))
    .filter(({ script, inside }) => !isWritable(script) && !isWritable(inside) && !isWithin(INSIDE.hooks, inside))
    .flatMap(({ script, inside }) => readOnly(script, inside))
    .filter((mount) => "isFile" in mount && mount.isFile);
  return { hooksPath: INSIDE.hooks, guarded: [], mounts: [...readOnly(folder, INSIDE.hooks), ...linked] };
}
