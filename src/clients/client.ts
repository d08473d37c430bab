import type { Context } from "../contract/context.ts";
import type { Conversations } from "./conversations.ts";
import type { ClientName } from "./events.ts";
import type { Headless, VersionQuery } from "./headless.ts";
import type { HookSpec } from "./hook-settings.ts";
import type { Settings } from "./settings-file.ts";
import type { Transcripts } from "./transcripts.ts";

/** All that Hedgerow knows of one agent client, except for its events. */
export interface Client {
  /** Also its program's name. */
  name: ClientName;
  title: string;
  /** Relative to the main checkout. It has to be one that the client also reads in linked worktrees. */
  hooksFile: string;
  hooks: readonly HookSpec[];
  /** False if a byte order mark makes it ignore the hooks file. */
  readsBom: boolean;
  mcp: {
    file(ctx: Context): string;
    /** The entry for Hedgerow's server in this repository, if there is one. */
    read(file: string, text: string, repository: string): unknown;
    /** Registers the server, or with no `launcher` takes it out. One that the user wrote is left alone. */
    edit(settings: Settings, text: string, repository: string, launcher: readonly string[] | undefined): string;
  };
  sandbox: {
    /** Names the folder in which it keeps its settings and login. */
    settingsVariable: string;
    /** What has to go before the user's arguments for it to work in Hedgerow's sandbox. */
    flags(args: readonly string[]): string[];
  };
  version: VersionQuery;
  headless: Headless;
  transcripts: Transcripts;
  conversations: Conversations;
  /** What the user still has to agree to in the client itself. */
  approval: string;
  /** Why hooks that are correctly listed would still not fire. */
  findSilencers(ctx: Context, repository: string): Promise<string[]>;
}
