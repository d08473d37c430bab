import * as v from "valibot";
import type { Client } from "../clients/client.ts";
import { Strings } from "../contract/fields.ts";
import { shellLine } from "../host/programs.ts";

/** A way to go on with work that has arrived. `argv` starts with the program, and runs in `cwd`. */
export const Route = v.object({
  id: v.picklist(["resume", "fresh"]),
  why: v.string(),
  cwd: v.string(),
  argv: Strings,
  command: v.string(),
});
export type Route = v.InferOutput<typeof Route>;

export interface Starter {
  cwd: string;
  /** The whole command line that gives the client these arguments. */
  argv(client: Client, args: string[]): string[];
}

function route(id: Route["id"], why: string, cwd: string, argv: string[]): Route {
  return { id, why, cwd, argv, command: shellLine(argv) };
}

export function resumeRoute({ cwd, argv }: Starter, client: Client, id: string): Route {
  const why = `Resume the ${client.title} conversation with its history`;
  return route("resume", why, cwd, argv(client, client.conversations.resumeArgs(id, cwd)));
}

export function freshRoute({ cwd, argv }: Starter, client: Client, note: string | null): Route {
  return note === null
    ? route("fresh", "Start afresh. There is no handoff note", cwd, argv(client, []))
    : route(
        "fresh",
        "Start afresh from the handoff note",
        cwd,
        argv(client, [`Continue from the handoff note ${note}`]),
      );
}
