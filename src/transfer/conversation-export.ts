import * as v from "valibot";
import { startOf } from "../clients/conversations.ts";
import { CLIENT_NAMES } from "../clients/events.ts";
import { warnings } from "../contract/fields.ts";
import { newId } from "../contract/ids.ts";
import { Refusal } from "../contract/refusal.ts";
import type { Repo } from "../ownership/repo.ts";
import { recordsOf } from "../records/folder.ts";
import { chosenDestination, credentialWarning, defaultDestination, Written, writeBundle } from "./bundle-write.ts";
import { checkoutAt } from "./checkout.ts";
import { packConversation } from "./conversation-pack.ts";
import { notesSince, packHandoff } from "./handoff.ts";
import { ownHome } from "./homes.ts";
import { FORMAT } from "./manifest.ts";
import { originOf, recordsHeadOf } from "./source.ts";
import { settleAbandoned, withTransfer } from "./transfer.ts";

const Absent = v.nullable(v.string());

export const ExportedConversation = v.object({
  ...Written.entries,
  transcript: v.string(),
  format: v.number(),
  conversation_id: v.string(),
  client: v.picklist(CLIENT_NAMES),
  file_name: v.string(),
  title: Absent,
  cwd: Absent,
  root: v.string(),
  origin: Absent,
  branch: Absent,
  head: Absent,
  records_head: Absent,
  compacted: v.boolean(),
  live: v.boolean(),
  handoff: Absent,
  handoff_committed: v.boolean(),
  recommend: v.picklist(["handoff", "transcript"]),
  warnings,
});
export type ExportedConversation = v.InferOutput<typeof ExportedConversation>;

function notFound(repo: Repo, id: string): Refusal {
  const tried = CLIENT_NAMES.map((name) => ownHome(repo, name).folder);
  return new Refusal("NOT_FOUND", `There is no conversation ${id} in ${tried.join(" or ")}`, {
    details: { conversation_id: id, tried },
    next: [{ id: "list-conversations", why: "See the ones that are running", argv: ["conversation", "list"] }],
  });
}

export async function exportConversation(
  repo: Repo,
  id: string,
  out: string | undefined,
): Promise<ExportedConversation> {
  const records = await recordsOf(repo);
  settleAbandoned(records);
  const packed = await packConversation(repo, CLIENT_NAMES, id);
  if (!packed) throw notFound(repo, id);
  const destination =
    out === undefined
      ? defaultDestination(records, id)
      : chosenDestination(repo, records, out, ["conversation", "export", id]);

  const [note] = notesSince(records, await startOf(packed.transcript));
  const [{ here, branch }, origin, records_head, { members, ...handoff }] = await Promise.all([
    checkoutAt(repo, packed.entry.cwd),
    originOf(repo, records),
    recordsHeadOf(repo, records),
    packHandoff(repo, records, note),
  ]);
  const manifest = {
    format: FORMAT,
    ...packed.entry,
    root: records.root,
    origin,
    branch,
    head: here?.head ?? null,
    records_head,
    ...handoff,
    recommend: note ? ("handoff" as const) : ("transcript" as const),
  };
  const written = await withTransfer(repo, records, newId(repo), (transfer) =>
    writeBundle(repo, transfer, destination, { manifest, members: [...members, ...packed.members] }),
  );
  const elsewhere =
    here && here.commonDir !== repo.here.commonDir
      ? [`It worked in another repository, at ${here.folder}. The bundle only imports into a clone of this one`]
      : [];
  return {
    ...written,
    transcript: packed.transcript,
    ...manifest,
    warnings: [...packed.warnings, ...elsewhere, ...credentialWarning(written)],
  };
}
