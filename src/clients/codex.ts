import path from "node:path";
import type { Client } from "./client.ts";
import { findUnapprovedHooks } from "./codex-approval.ts";
import { editCodexConfig, readCodexConfig } from "./codex-config.ts";
import { codexConversations } from "./codex-conversations.ts";
import { CODEX_HOOKS_FILE } from "./codex-folder.ts";
import { codexHeadless, WITHOUT_OWN_SANDBOX } from "./codex-headless.ts";
import { codexTranscripts } from "./codex-transcripts.ts";
import { VERSION_FLAG } from "./headless.ts";
import { codexHome } from "./homes.ts";
import { COMMON_HOOKS } from "./hook-settings.ts";

const CHOOSES_SANDBOX = /^(-s|--sandbox\b|--yolo$|--dangerously-bypass-approvals-and-sandbox$)/;

export const codex: Client = {
  name: "codex",
  title: "Codex",
  hooksFile: CODEX_HOOKS_FILE,
  hooks: COMMON_HOOKS,
  readsBom: false,
  // A worktree does not inherit the project's own config.toml.
  mcp: {
    file: (ctx) => path.join(codexHome(ctx), "config.toml"),
    read: (file, text) => readCodexConfig(file, text).server,
    edit: ({ file }, ...edit) => editCodexConfig(file, ...edit),
  },
  sandbox: {
    settingsVariable: "CODEX_HOME",
    // It refuses to be given two modes.
    flags: (args) => (args.some((arg) => CHOOSES_SANDBOX.test(arg)) ? [] : WITHOUT_OWN_SANDBOX),
  },
  version: VERSION_FLAG,
  headless: codexHeadless,
  transcripts: codexTranscripts,
  conversations: codexConversations,
  approval:
    "Start `codex` in the main checkout, trust the project and approve each Hedgerow hook. Until then, Codex skips them without a word.",
  findSilencers: findUnapprovedHooks,
};
