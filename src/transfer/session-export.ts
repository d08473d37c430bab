import fs from "node:fs";
import path from "node:path";
import * as v from "valibot";
import { Strings, warnings } from "../contract/fields.ts";
import { newId } from "../contract/ids.ts";
import { asRefusal, Refusal } from "../contract/refusal.ts";
import { withSessionLock } from "../ownership/locks.ts";
import { inRepository, inWorktree, type Repo } from "../ownership/repo.ts";
import { type Session, SessionRecord, toRecord } from "../ownership/session.ts";
import { type Records, recordsOf } from "../records/folder.ts";
import type { Observation } from "../sessions/observe.ts";
import { uniqueName } from "../sessions/placement.ts";
import { type Retired, retire } from "../sessions/retire.ts";
import { slimSoon } from "../sessions/slim-soon.ts";
import { logEvent } from "../store/events.ts";
import { leaveTask } from "../tasks/travel.ts";
import { changedMeanwhile } from "./archive-write.ts";
import { inspectBundle } from "./bundle.ts";
import { chosenDestination, credentialWarning, defaultDestination, Written, writeBundle } from "./bundle-write.ts";
import { writeGitBundle } from "./git-bundle.ts";
import { COMMITS, SessionManifest } from "./manifest.ts";
import { type PackedSession, packSession } from "./session-pack.ts";
import { leftBehind, observeForExport } from "./session-readiness.ts";
import { type Destination, settleAbandoned, withTransfer } from "./transfer.ts";
import { captureWork } from "./work-capture.ts";

export const ExportedSession = v.object({
  ...Written.entries,
  session: SessionRecord,
  head: v.string(),
  changed_paths: v.number(),
  claims: v.number(),
  task: v.nullable(v.string()),
  conversations: Strings,
  handoff: v.nullable(v.string()),
  ignored: Strings,
  moved: v.boolean(),
  warnings,
});
export type ExportedSession = v.InferOutput<typeof ExportedSession>;

export interface ExportInput {
  out?: string;
  move?: boolean;
}

function destinationOf(repo: Repo, records: Records, session: Session, { out, move }: ExportInput): Destination {
  if (out !== undefined)
    return chosenDestination(repo, records, out, [
      "session",
      "export",
      session.session_id,
      ...(move ? ["--move"] : []),
    ]);
  // A moved session's bundle has a name of its own, so that it is never replaced.
  const name = move
    ? `${uniqueName(session.branch, newId(repo))}.moved`
    : uniqueName(session.branch, session.session_id);
  return defaultDestination(records, name);
}

/** The bundle of a move becomes the only copy outside the trash, so it is read back first. */
function writeSession(
  repo: Repo,
  records: Records,
  session: Session,
  { manifest, members, captured }: PackedSession,
  destination: Destination,
  move: boolean,
): Promise<Written> {
  const { branch, head, work } = manifest;
  const base = session.base_revision;
  return withTransfer(repo, records, newId(repo), async (transfer) => {
    const file = path.join(transfer.scratch, COMMITS);
    await writeGitBundle(inRepository(repo), file, { branch, head, base, work });
    const commits = { name: COMMITS, file, size: fs.statSync(file).size };
    const contents = { manifest: { ...manifest, moved: move }, members: [commits, ...members] };
    return writeBundle(repo, transfer, destination, contents, async (draft) => {
      if (move) await inspectBundle(repo, draft, "session", SessionManifest);
      const now = await captureWork(inWorktree(repo, session.worktree), base, head, draft);
      if (now.fingerprint !== captured.fingerprint) throw changedMeanwhile(branch);
    });
  });
}

async function leave(repo: Repo, seen: Observation, { task }: SessionManifest, { bundle }: Written): Promise<Retired> {
  try {
    const retired = await retire(repo, seen, "discard");
    if (task) await leaveTask(repo, task);
    await slimSoon(repo, retired.session);
    return retired;
  } catch (error) {
    const { code, message, details, next } = asRefusal(error);
    throw new Refusal(code, `${message}. The bundle ${bundle} was written`, { details: { ...details, bundle }, next });
  }
}

export function exportSession(caller: Repo, selected: Session, input: ExportInput): Promise<ExportedSession> {
  return withSessionLock(caller, selected, async (repo, session) => {
    const { move = false } = input;
    const records = await recordsOf(repo);
    settleAbandoned(records);
    const destination = destinationOf(repo, records, session, input);
    const { seen, head } = await observeForExport(repo, session, move ? destination.target : undefined);
    const packed = await packSession(repo, records, session, head);
    const { manifest, captured } = packed;
    const written = await writeSession(repo, records, session, packed, destination, move);
    await repo.store.write((tx) =>
      logEvent(tx, session.session_id, "session.exported", { head, bundle: written.bundle }),
    );
    const retired = move ? await leave(repo, seen, manifest, written) : undefined;
    const { deleted, files, links } = manifest.work;
    return {
      ...written,
      session: toRecord(retired?.session ?? session),
      head,
      changed_paths: deleted.length + files.length + links.length,
      claims: manifest.session.claims.length,
      task: manifest.task?.task ?? null,
      conversations: manifest.conversations.map(({ conversation_id }) => conversation_id),
      handoff: manifest.handoff,
      ignored: captured.ignored,
      moved: move,
      warnings: [
        ...leftBehind(seen, captured),
        ...packed.warnings,
        ...(retired?.warnings ?? []),
        ...credentialWarning(written),
      ],
    };
  });
}
