import type { Command, ListedCommand } from "../contract/command.ts";
import type { capabilitiesCommand } from "./capabilities.ts";
import type { CatalogEntry } from "./catalog-entry.ts";
import { RECORD_COMMANDS } from "./records/catalog.ts";
import { TASK_COMMANDS } from "./tasks/catalog.ts";
import { TEACH_COMMANDS } from "./teach/catalog.ts";
import { TRANSFER_COMMANDS } from "./transfer/catalog.ts";

/** Every command, by name. One is loaded only when it runs. */
export const CATALOG = {
  init: { section: "Agents", tool: "never", everyday: true, load: () => import("./agents/init.ts") },
  start: { section: "Agents", everyday: true, load: () => import("./agents/start.ts") },
  cd: { section: "Agents", tool: "never", load: () => import("./agents/cd.ts") },
  "shell-init": { section: "Agents", tool: "never", load: () => import("./agents/shell-init.ts") },
  mcp: { section: "Agents", load: () => import("./agents/mcp.ts") },
  hook: { section: "Agents", load: () => import("./agents/hook.ts") },
  "session run": { section: "Agents", aliases: ["session exec"], load: () => import("./sandbox/run.ts") },
  "session shell": { section: "Agents", load: () => import("./sandbox/shell.ts") },
  "session run-hook": { section: "Agents", load: () => import("./sandbox/run-hook.ts") },
  "git-hook": { section: "Agents", load: () => import("./agents/git-hook.ts") },

  "session create": { section: "Sessions", tool: "worker", everyday: true, load: () => import("./session/create.ts") },
  status: { section: "Sessions", tool: "worker", everyday: true, load: () => import("./status.ts") },
  ui: { section: "Sessions", everyday: true, load: () => import("./ui.ts") },
  "session setup": { section: "Sessions", load: () => import("./workspace/setup.ts") },
  "session env": { section: "Sessions", load: () => import("./workspace/env.ts") },
  "session id": { section: "Sessions", load: () => import("./session/id.ts") },
  "session show": { section: "Sessions", load: () => import("./session/show.ts") },
  "session list": { section: "Sessions", load: () => import("./session/list.ts") },
  "session inspect": { section: "Sessions", load: () => import("./session/inspect.ts") },
  "session close": { section: "Sessions", load: () => import("./session/close.ts") },
  "session discard": { section: "Sessions", everyday: true, load: () => import("./session/discard.ts") },
  "session restore": { section: "Sessions", everyday: true, load: () => import("./session/restore.ts") },
  log: { section: "Sessions", load: () => import("./log.ts") },

  "session claim": {
    section: "Claims",
    tool: "worker",
    everyday: true,
    aliases: ["resource claim"],
    load: () => import("./claims/claim.ts"),
  },
  "session claims": {
    section: "Claims",
    tool: "worker",
    aliases: ["resource list"],
    load: () => import("./claims/list.ts"),
  },
  "session transition": {
    section: "Claims",
    aliases: ["resource transition"],
    load: () => import("./claims/transition.ts"),
  },
  "session mutate": { section: "Claims", aliases: ["resource mutate"], load: () => import("./claims/mutate.ts") },
  "session update": { section: "Claims", aliases: ["resource update"], load: () => import("./claims/update.ts") },
  "session release": {
    section: "Claims",
    tool: "worker",
    aliases: ["resource release"],
    load: () => import("./claims/release.ts"),
  },
  "session handoff": { section: "Claims", tool: "worker", load: () => import("./claims/handoff.ts") },
  reserve: { section: "Claims", tool: "worker", load: () => import("./workspace/reserve.ts") },
  guard: { section: "Claims", load: () => import("./claims/guard.ts") },
  authorize: { section: "Claims", tool: "worker", load: () => import("./claims/authorize.ts") },

  checkpoint: { section: "Changes", tool: "worker", load: () => import("./changes/checkpoint.ts") },
  "evidence snapshot": { section: "Changes", load: () => import("./changes/snapshot.ts") },
  diff: { section: "Changes", tool: "worker", load: () => import("./changes/diff.ts") },
  commit: { section: "Changes", tool: "worker", everyday: true, load: () => import("./changes/commit.ts") },
  push: { section: "Changes", load: () => import("./changes/push.ts") },

  land: { section: "Landing", tool: "worker", everyday: true, load: () => import("./landing/land.ts") },
  "session sync": { section: "Landing", tool: "worker", everyday: true, load: () => import("./landing/sync.ts") },
  forecast: { section: "Landing", load: () => import("./landing/forecast.ts") },
  queue: { section: "Landing", load: () => import("./landing/queue.ts") },

  ...TASK_COMMANDS,
  ...RECORD_COMMANDS,
  ...TRANSFER_COMMANDS,
  ...TEACH_COMMANDS,

  "team join": { section: "Team", tool: "never", load: () => import("./team/join.ts") },
  work: { section: "Team", load: () => import("./team/work.ts") },
  "team status": { section: "Team", load: () => import("./team/status.ts") },

  "spares fill": { section: "Upkeep", load: () => import("./workspace/spares-fill.ts") },
  "spares clear": { section: "Upkeep", load: () => import("./workspace/spares-clear.ts") },
  gc: { section: "Upkeep", load: () => import("./gc.ts") },
  "trash list": { section: "Upkeep", load: () => import("./trash/list.ts") },
  "trash slim": { section: "Upkeep", load: () => import("./trash/slim.ts") },
  "trash purge": { section: "Upkeep", load: () => import("./trash/purge.ts") },
  doctor: { section: "Upkeep", everyday: true, load: () => import("./doctor.ts") },
  migrate: { section: "Upkeep", load: () => import("./migrate.ts") },

  capabilities: {
    section: "Discovery",
    load: async (): Promise<{ command: ReturnType<typeof capabilitiesCommand> }> => ({
      command: (await import("./capabilities.ts")).capabilitiesCommand(listCommands),
    }),
  },
  completion: { section: "Discovery", tool: "never", load: () => import("./completion.ts") },
} satisfies Record<string, CatalogEntry>;

export type CommandName = keyof typeof CATALOG;

export const COMMAND_NAMES = Object.keys(CATALOG) as CommandName[];

export function entryOf(name: CommandName): CatalogEntry {
  return CATALOG[name];
}

/** Every name and alias, with the command that it stands for. */
export function spellings(): Map<string, CommandName> {
  return new Map(
    COMMAND_NAMES.flatMap((name) =>
      [name, ...(entryOf(name).aliases ?? [])].map((spelling) => [spelling, name] as const),
    ),
  );
}

export async function loadCommand(name: CommandName): Promise<Command> {
  return { ...(await entryOf(name).load()).command, name };
}

export async function listCommands(): Promise<ListedCommand[]> {
  const listed: ListedCommand[] = [];
  // One by one: jiti, which runs the scripts, hands half-loaded modules to imports that run side by side.
  for (const name of COMMAND_NAMES)
    listed.push({ name, aliases: entryOf(name).aliases ?? [], command: await loadCommand(name) });
  return listed;
}
