import path from "node:path";
import * as v from "valibot";
import { CLIENT_NAMES } from "../clients/events.ts";
import type { Context } from "../contract/context.ts";
import { warnings } from "../contract/fields.ts";
import { newId } from "../contract/ids.ts";
import type { Records } from "../records/folder.ts";
import { inspectBundle, requireMembers } from "./bundle.ts";
import { alreadyHere, findIncoming, planConversations, requireNotLive } from "./conversation-plan.ts";
import { ownHome } from "./homes.ts";
import { ConversationManifest, HANDOFF } from "./manifest.ts";
import { freshRoute, Route, resumeRoute, type Starter } from "./routes.ts";
import { Behind, findBehind, requireSameRepository } from "./source.ts";
import { settleAbandoned, withTransfer } from "./transfer.ts";
import { unpack } from "./unpack.ts";

export const ImportedConversation = v.object({
  conversation_id: v.string(),
  client: v.picklist(CLIENT_NAMES),
  root: v.string(),
  folder: v.string(),
  transcript: v.string(),
  extended: v.boolean(),
  handoff: v.nullable(v.string()),
  recommend: v.picklist(["handoff", "transcript"]),
  behind: Behind,
  routes: v.array(Route),
  warnings,
});
export type ImportedConversation = v.InferOutput<typeof ImportedConversation>;

export async function importConversation(ctx: Context, records: Records, file: string): Promise<ImportedConversation> {
  settleAbandoned(records);
  const bundle = await inspectBundle(ctx, file, "conversation", ConversationManifest);
  const { manifest } = bundle;
  const { conversation_id, client } = manifest;
  const incoming = findIncoming(bundle, manifest, ownHome(ctx, client));
  requireMembers(bundle, [incoming.member], [HANDOFF, ...incoming.companions], [incoming.folder]);
  await requireSameRepository(ctx, records, manifest);

  const plan = await planConversations(ctx, bundle, [incoming], records.root);
  const { transcript = "", relation } = plan.arrivals[0] ?? {};
  if (relation && relation !== "extends") throw alreadyHere(conversation_id, transcript, relation);
  await requireNotLive(plan);
  const { behind, warnings } = await findBehind(ctx, records, manifest);

  const handoff = await withTransfer(ctx, records, newId(ctx), async (transfer) => {
    const note = await unpack(ctx, records, transfer, bundle, plan);
    transfer.keep();
    return note;
  });
  const starter: Starter = { cwd: records.root, argv: ({ name }, args) => [name, ...args] };
  return {
    conversation_id,
    client,
    root: records.root,
    folder: path.dirname(transcript),
    transcript,
    extended: relation === "extends",
    handoff,
    recommend: handoff ? "handoff" : "transcript",
    behind,
    routes: [
      resumeRoute(starter, incoming.home.client, conversation_id),
      freshRoute(starter, incoming.home.client, handoff),
    ],
    warnings: [...plan.warnings, ...warnings],
  };
}
