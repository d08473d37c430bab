import { MODES } from "../claims/modes.ts";
import { loadCommand, spellings } from "../commands/catalog.ts";
import { withRepoAsItIs } from "../commands/shared/repository.ts";
import { at, type Context } from "../contract/context.ts";
import { describeFields } from "../contract/input.ts";
import { LIMITS } from "../contract/limits.ts";
import { openBranches, sessionById } from "../ownership/session-table.ts";
import { pageOfTrash } from "../sessions/trash-table.ts";
import { splitInvocation } from "./invocation.ts";

/** The ways to finish the last of `words`. None leaves it to the shell's own file names. */
export async function complete(ctx: Context, words: readonly string[]): Promise<string[]> {
  const [current = "", previous] = words.toReversed();
  const offers = previous === "-C" ? [] : await candidates(ctx, words.slice(0, -1), current).catch(() => []);
  return [...new Set(offers)].filter((offer) => offer.startsWith(current));
}

async function candidates(ctx: Context, before: readonly string[], current: string): Promise<readonly string[]> {
  const call = splitInvocation(before, ctx.cwd);
  if (!call.name && before.at(-1) === "--session") return branches(at(ctx, call.cwd), false);
  if (!call.name && current.startsWith("-")) return ["--help", "--json", "--version"];
  if (!call.name) {
    const names = [...spellings().keys()].map((name) => name.split(" "));
    return names
      .filter((name) => call.words.every((word, index) => name[index] === word))
      .flatMap((name) => name[call.words.length] ?? []);
  }
  const command = await loadCommand(call.name);
  const fields = describeFields(command.input);
  if (current.startsWith("-"))
    return [...fields.flatMap(({ flag, pair }) => [flag, pair?.[1]]), "json", "help"].flatMap((flag) =>
      flag ? `--${flag}` : [],
    );
  if (before.at(-1) === "--mode") return MODES;
  const info =
    fields.find(
      ({ flag, short, type }) => [`--${flag}`, `-${short}`].includes(before.at(-1) ?? "") && type !== "boolean",
    ) ?? fields.find(({ field }) => field === command.positional);
  return info?.value === "session"
    ? branches(at(ctx, call.cwd), call.name === "session restore" || call.name.startsWith("trash "))
    : (info?.choices ?? []);
}

function branches(ctx: Context, inTrash: boolean): Promise<string[]> {
  return withRepoAsItIs(ctx, async ({ store }) => {
    if (!inTrash) return openBranches(store);
    const { rows } = await pageOfTrash(store, { limit: LIMITS.listed_sessions, offset: 0 });
    const sessions = await Promise.all(rows.map(({ session_id }) => sessionById(store, session_id)));
    return sessions.flatMap((session) => session?.branch ?? []);
  });
}
