import { stampOf } from "../clients/undo-log.ts";
import type { Context } from "../contract/context.ts";
import { Refusal } from "../contract/refusal.ts";
import { entryAt } from "../host/files.ts";
import { notABundle } from "./archive-read.ts";
import type { Bundle } from "./bundle.ts";
import { compareMembers, type Relation } from "./compare.ts";
import { type Home, liveIds, requireInside } from "./homes.ts";
import type { ConversationEntry } from "./manifest.ts";
import type { Destination } from "./transfer.ts";

/** A conversation in a bundle, and the home that it is bound for. */
export interface Incoming {
  entry: ConversationEntry;
  home: Home;
  /** Its transcript's member. */
  member: string;
  /** Its companions' members all start with this. */
  folder: string;
  companions: string[];
}

export function findIncoming(bundle: Bundle, entry: ConversationEntry, home: Home, prefix = ""): Incoming {
  const { conversation_id: id, file_name } = entry;
  const folder = `${prefix}${id}/`;
  const companions = [...bundle.members.keys()].filter((name) => name.startsWith(folder));
  const names = companions.map((name) => name.slice(folder.length));
  if (!home.client.conversations.accepts(id, file_name, names))
    throw notABundle(bundle.file, `the files of ${id} are not named as ${home.client.title} names them`);
  return { entry, home, member: `${prefix}${id}.jsonl`, folder, companions };
}

export interface IncomingFile extends Destination {
  member: string;
  home: Home;
  /** Set for a transcript. */
  id?: string | undefined;
}

export interface ConversationsPlan {
  /** Companions come before their transcripts, so that a client never finds half of a conversation. */
  writes: IncomingFile[];
  arrivals: { incoming: Incoming; transcript: string; relation: Relation | undefined }[];
  warnings: string[];
}

const SEE_RUNNING = { id: "list-conversations", why: "See whether it is running", argv: ["conversation", "list"] };

const CAUSES: Record<Relation, string> = {
  same: "is already here",
  behind: "is already here, and has gone further than the bundle's copy",
  differs: "is already here, and the two copies have diverged. To take the bundle's, move this one away",
  extends: "is here more than once. Move all but one of the copies away",
};

export function alreadyHere(id: string | undefined, file: string, relation: Relation): Refusal {
  return new Refusal("EXISTS", `The conversation ${id} ${CAUSES[relation]}: ${file}`, {
    details: { conversation_id: id, path: file, relation },
    next: relation === "same" || relation === "behind" ? [SEE_RUNNING] : [],
  });
}

/** A transcript stays where it already is, since a second copy could shadow it. */
function placeOf(home: Home, member: string, wanted: { target: string; id?: string }): IncomingFile {
  const copies = wanted.id === undefined ? [] : home.client.conversations.findAll(home.folder, wanted.id);
  const [target = wanted.target, second] = copies;
  if (second) throw alreadyHere(wanted.id, second, "extends");
  requireInside(home, target);
  return { member, home, id: wanted.id, target, replaces: stampOf(target) };
}

function filesOf(
  { entry, home, member, folder, companions }: Incoming,
  project: string,
): [IncomingFile, ...IncomingFile[]] {
  const { conversations } = home.client;
  const id = entry.conversation_id;
  const transcript = placeOf(home, member, {
    target: conversations.place(home.folder, id, entry.file_name, project),
    id,
  });
  const side = conversations.sideFolder?.(transcript.target);
  if (side && !transcript.replaces && entryAt(side))
    throw new Refusal("EXISTS", `The side folder of ${id} is already here. To import it, move ${side} away`, {
      details: { conversation_id: id, path: side },
    });
  const companion = (name: string): IncomingFile =>
    placeOf(home, name, conversations.placeCompanion(home.folder, transcript.target, name.slice(folder.length)));
  return [transcript, ...companions.map(companion)];
}

/** Decides what to write for conversations that are to go on in `project`. Nothing local is ever lost. */
export async function planConversations(
  ctx: Context,
  bundle: Bundle,
  all: readonly Incoming[],
  project: string,
): Promise<ConversationsPlan> {
  const groups = all.map((incoming) => ({ incoming, files: filesOf(incoming, project) }));
  const sizeOf = ({ member }: IncomingFile): number => bundle.members.get(member) ?? 0;
  // A fork's parent can come twice: its start as a companion, and the whole of it by itself.
  const longest = new Map<string, IncomingFile>();
  for (const file of groups.flatMap(({ files }) => files.toReversed()))
    if (sizeOf(file) >= sizeOf(longest.get(file.target) ?? file)) longest.set(file.target, file);

  const files = [...longest.values()];
  const present = files.filter(({ replaces }) => replaces);
  const relations = await compareMembers(ctx, bundle, new Map(present.map(({ member, target }) => [member, target])));
  const differing = present.filter(({ member }) => relations.get(member) === "differs");
  const diverged = differing.find(({ id }) => id);
  if (diverged) throw alreadyHere(diverged.id, diverged.target, "differs");
  return {
    writes: files.filter(({ member }) => (relations.get(member) ?? "extends") === "extends"),
    arrivals: groups.map(({ incoming, files: [{ target }] }) => ({
      incoming,
      transcript: target,
      relation: relations.get(longest.get(target)?.member ?? ""),
    })),
    warnings: [
      ...differing.map(({ target }) => `${target} differs from the bundle's copy, and was left as it is`),
      ...all.flatMap(({ entry }) =>
        entry.live
          ? `${entry.conversation_id} was running when it was exported. If it went on, the two copies have diverged`
          : [],
      ),
    ],
  };
}

export async function requireNotLive({ writes }: ConversationsPlan): Promise<void> {
  for (const { home, id } of writes) {
    if (id === undefined || !(await liveIds(home)).has(id)) continue;
    throw new Refusal("LIVE_HERE", `The conversation ${id} is running on this machine. End it, then import again`, {
      details: { conversation_id: id },
      next: [{ ...SEE_RUNNING, why: "See where it runs" }],
    });
  }
}
