import type { Context } from "../contract/context.ts";
import { hideRecords, type Records } from "../records/folder.ts";
import type { Sink } from "./archive-read.ts";
import { type Bundle, fileSink, readMembers } from "./bundle.ts";
import type { ConversationsPlan } from "./conversation-plan.ts";
import { planHandoff } from "./handoff.ts";
import { HANDOFF, type Source } from "./manifest.ts";
import { appeared, type Transfer } from "./transfer.ts";

/** Puts a bundle's conversations and note in place, and returns the note's path. */
export async function unpack(
  ctx: Context,
  records: Records,
  transfer: Transfer,
  bundle: Bundle<Source>,
  { writes }: ConversationsPlan,
): Promise<string | null> {
  const note = await planHandoff(ctx, records, bundle);
  const sinks = new Map<string, () => Sink>();
  for (const file of note && !note.isPresent
    ? [{ ...note, member: HANDOFF, replaces: undefined }, ...writes]
    : writes) {
    const draft = transfer.draft(file);
    // What it replaces must not be lost to a power cut.
    sinks.set(file.member, () => fileSink(draft, { flush: file.replaces !== undefined }));
  }
  transfer.begin();
  ctx.progress("Unpacking the bundle");
  await readMembers(ctx, bundle, sinks);
  transfer.place();
  for (const { home, id, target } of writes) {
    const rival = id && home.client.conversations.findAll(home.folder, id).find((file) => file !== target);
    if (rival) throw appeared(rival);
  }
  if (note) hideRecords(records);
  return note?.target ?? null;
}
