import type { Context } from "../contract/context.ts";
import type { ClientName } from "./events.ts";
import type { HookSpec } from "./hook-settings.ts";
import type { FileEdit } from "./settings-file.ts";

/** What `init` and `doctor` need to know of one agent client. */
export interface Client {
  /** Also its program's name. */
  name: ClientName;
  title: string;
  /** Relative to the main checkout. It has to be one that the client also reads in linked worktrees. */
  hooksFile: string;
  hooks: readonly HookSpec[];
  /** Registers the MCP server for this repository, or with no `server` takes it out. */
  editMcp(ctx: Context, repository: string, server: readonly string[] | undefined): FileEdit;
  /** What the user still has to agree to in the client itself. */
  approval: string;
  /** Why hooks that are correctly listed would still not fire. */
  findSilencers(ctx: Context, repository: string): Promise<string[]>;
}
