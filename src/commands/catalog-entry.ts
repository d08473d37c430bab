import type { Command } from "../contract/command.ts";

type Section =
  | "Agents"
  | "Sessions"
  | "Claims"
  | "Changes"
  | "Landing"
  | "Tasks"
  | "Records"
  | "Transfer"
  | "Lessons"
  | "Team"
  | "Upkeep"
  | "Discovery";

export interface CatalogEntry {
  section: Section;
  aliases?: readonly string[];
  /** Listed by plain `hedgerow --help`. */
  everyday?: boolean;
  /** Whether it is in the MCP server's default set, or no tool at all. The others come with `--tools all`. */
  tool?: "worker" | "never";
  load(): Promise<{ command: Command }>;
}
