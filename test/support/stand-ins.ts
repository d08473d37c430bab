import fs from "node:fs";
import path from "node:path";

export const CLAUDE_HOOKS = "repo/.claude/settings.local.json";
export const CODEX_HOOKS = "repo/.codex/hooks.json";
export const CLAUDE_SERVERS = "home/.claude/.claude.json";
export const CODEX_SERVERS = "home/.codex/config.toml";
export const BOTH = ["--agent", "claude", "--agent", "codex"];

/** Leaves on a world's PATH only what Hedgerow's own scripts need, so that no client of this machine's is ever found. */
export function withoutClients(world) {
  const folder = world.top.at("programs");
  fs.mkdirSync(folder.dir);
  for (const name of ["git", "git-lfs", "sh", "cat", "grep", "tail", "sleep", "ps", "bash", "zsh", "fish", "tmux"]) {
    const found = process.env.PATH.split(path.delimiter).find((place) => fs.existsSync(path.join(place, name)));
    if (found) fs.symlinkSync(path.join(found, name), folder.path(name));
  }
  world.env.PATH = folder.dir;
  return world;
}

export function standIn(world, name, script = "") {
  world.top.write({ [`programs/${name}`]: `#!/bin/sh\n${script}\n` }, 0o755);
}

/** Runs the world's commands as if Hedgerow were installed elsewhere. */
export function launchBy(world, launcher) {
  world.context = (cwd) => ({ ...Object.getPrototypeOf(world).context.call(world, cwd), launcher });
}

/** What `doctor` finds wrong with the hooks. */
export async function hookFindings(world) {
  const report = await world.run("doctor").catch(({ details }) => details);
  return report.checks.find(({ id }) => id === "hooks").findings.map(({ message }) => message);
}
