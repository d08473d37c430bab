import path from "node:path";
import type { Settings } from "../git/settings.ts";
import { entryAt, isWithin } from "../host/files.ts";
import { unavailable } from "./probe.ts";

/** The settings whose commands the host's Git starts in a worktree, during Hedgerow's own calls. */
const RUN_IN_WORKTREE =
  /^(filter\..+\.(clean|smudge|process)|merge\..+\.driver|core\.(sshcommand|askpass)|gpg\.(.+\.)?program|credential\.(.+\.)?helper)$/;
/** These find what they run in the current folder. */
const PACKAGE_RUNNERS = ["npm", "npx", "pnpm", "pnpx", "yarn", "bun", "bunx", "make"];

/** Hooks can be moved into a sandbox, and these cannot. So one that the command could rewrite stops the launch. */
export function requireNoCommandFrom(worktree: string, settings: Settings): void {
  const isFromWorktree = (word: string): boolean => {
    const file = path.resolve(worktree, word);
    const isScript = /[./]/.test(word) && isWithin(worktree, file) && entryAt(file)?.isDirectory() === false;
    return isScript || word.startsWith("./") || PACKAGE_RUNNERS.includes(word);
  };
  for (const [key, command] of settings) {
    const word = RUN_IN_WORKTREE.test(key) && command.split(/[\s"'!;&|()<>]+/).find(isFromWorktree);
    if (word)
      throw unavailable(
        "git-configuration",
        `Git's ${key} runs ${word} from the worktree, so the host would run what the sandbox writes there. Make it name a program outside, by its absolute path`,
      );
  }
}
