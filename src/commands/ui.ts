import * as v from "valibot";
import { defineCommand } from "../contract/command.ts";
import { optional } from "../contract/fields.ts";
import { Refusal } from "../contract/refusal.ts";
import { done, note } from "../contract/view.ts";
import { findRepository } from "../ownership/layout.ts";
import { withRepoAsItIs } from "./shared/repository.ts";

const NOT_A_PORT = "must be a whole number from 0 to 65535";
const Port = v.pipe(
  v.number(NOT_A_PORT),
  v.integer(NOT_A_PORT),
  v.minValue(0, NOT_A_PORT),
  v.maxValue(65_535, NOT_A_PORT),
);

export const command = defineCommand({
  summary: "Serve a live, read-only page of the sessions, tasks and landings",
  description:
    "It prints the page's address, and serves on loopback until it is interrupted. The address holds a secret token, and stays the same the next time.",
  effect: "read",
  input: { port: optional(Port, "The port, or 0 for any free one. Default: the same as last time", { value: "n" }) },
  needsTerminal: true,
  outlastsResult: true,
  result: v.object({ url: v.string() }),
  codes: ["PORT_IN_USE"],
  async run(ctx, { port }) {
    const place = await withRepoAsItIs(ctx, async (repo) => ({
      repository: (await findRepository(repo)).repository,
      commonDir: repo.here.commonDir,
      port,
    }));
    if (!ctx.serveDashboard) throw new Refusal("INVALID_ARGUMENT", "This caller cannot keep a server running");
    return { url: await ctx.serveDashboard(place) };
  },
  view: ({ url }) => [done(`The dashboard is at ${url}`), note("Ctrl-C stops it.")],
});
