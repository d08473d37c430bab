import path from "node:path";
import type { Client } from "./client.ts";
import { findUnapprovedHooks } from "./codex-approval.ts";
import { editCodexConfig } from "./codex-config.ts";
import { CODEX_HOOKS_FILE } from "./codex-folder.ts";
import { COMMON_HOOKS } from "./hook-settings.ts";

export const codex: Client = {
  name: "codex",
  title: "Codex",
  hooksFile: CODEX_HOOKS_FILE,
  hooks: COMMON_HOOKS,
  // A worktree does not inherit the project's own config.toml.
  editMcp: ({ env }, repository, server) =>
    editCodexConfig(
      path.join(env.CODEX_HOME || path.join(env.HOME ?? "", ".codex"), "config.toml"),
      repository,
      server,
    ),
  approval:
    "Start `codex` in the main checkout, trust the project and approve each Hedgerow hook. Until then, Codex skips them without a word.",
  findSilencers: findUnapprovedHooks,
};
