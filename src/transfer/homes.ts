import { claude } from "../clients/claude.ts";
import type { Client } from "../clients/client.ts";
import { codex } from "../clients/codex.ts";
import type { ClientName } from "../clients/events.ts";
import type { Context } from "../contract/context.ts";
import { Refusal } from "../contract/refusal.ts";
import { isWithin, realPath } from "../host/files.ts";
import { sandboxPath } from "../ownership/confinement.ts";

/** One folder in which a client keeps conversations. */
export interface Home {
  client: Client;
  folder: string;
  /** It is the one that a repository's sandboxes share, and can write. */
  sandboxed: boolean;
}

export function ownHome(ctx: Context, name: ClientName): Home {
  const client = { claude, codex }[name];
  return { client, folder: client.conversations.home(ctx), sandboxed: false };
}

export function sandboxHome(ctx: Context, name: ClientName, commonDir: string): Home {
  return { ...ownHome(ctx, name), folder: sandboxPath(commonDir, "shared-home"), sandboxed: true };
}

/** A sandbox could plant a link, so as to have the host read or write elsewhere. */
export function requireInside({ folder, sandboxed }: Home, file: string): void {
  if (sandboxed && !isWithin(realPath(folder), realPath(file)))
    throw new Refusal("SANDBOX_FORBIDDEN", `${file} leads out of the sandboxes' home through a link. Remove that link`);
}

/** A missing registry means that nothing is live. A sandbox's pids are its own, so its records say nothing. */
export async function liveIds({ client, folder, sandboxed }: Home): Promise<Set<string | undefined>> {
  return new Set((sandboxed ? undefined : await client.conversations.roster(folder))?.map(({ id }) => id));
}
