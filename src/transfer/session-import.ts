import path from "node:path";
import * as v from "valibot";
import { CLIENT_NAMES } from "../clients/events.ts";
import { warnings } from "../contract/fields.ts";
import { recordAgent } from "../ownership/agent-table.ts";
import { markConfined } from "../ownership/confinement.ts";
import { inRepository, inWorktree, type Repo } from "../ownership/repo.ts";
import { adminDirOfSession, type Session, SessionRecord, toRecord } from "../ownership/session.ts";
import { createSession } from "../sessions/create.ts";
import type { Arrival } from "../sessions/create-plan.ts";
import { logEvent } from "../store/events.ts";
import { liveTasks } from "../tasks/board/files.ts";
import { Standing } from "../tasks/transition.ts";
import { receiveTask, requireRoomForTask } from "../tasks/travel.ts";
import { fileSink, readMembers } from "./bundle.ts";
import { readGitBundle } from "./git-bundle.ts";
import { ownHome } from "./homes.ts";
import { COMMITS } from "./manifest.ts";
import { freshRoute, Route, resumeRoute, type Starter } from "./routes.ts";
import type { ImportPlan } from "./session-import-plan.ts";
import { Behind, findBehind } from "./source.ts";
import { withTransfer } from "./transfer.ts";
import { unpack } from "./unpack.ts";
import { restoreWork } from "./work-restore.ts";

export const ImportedSession = v.object({
  ...SessionRecord.entries,
  source_session_id: v.string(),
  head: v.string(),
  conversations: v.array(
    v.object({ conversation_id: v.string(), client: v.picklist(CLIENT_NAMES), transcript: v.string() }),
  ),
  task: v.nullable(Standing),
  handoff: v.nullable(v.string()),
  behind: Behind,
  routes: v.array(Route),
  warnings,
});
export type ImportedSession = v.InferOutput<typeof ImportedSession>;

/** A relative `core.hooksPath` would find its hooks among the bundle's files. What Git LFS lacks, the bundle has as bytes. */
const RUN_NOTHING = {
  GIT_CONFIG_PARAMETERS: "'core.hooksPath=/dev/null' 'core.fsmonitor=false'",
  GIT_LFS_SKIP_DOWNLOAD_ERRORS: "1",
};

/** The latest conversation comes first. */
function routesOf(repo: Repo, { bundle, conversations }: ImportPlan, session: Session, note: string | null): Route[] {
  const confinement = bundle.manifest.session.confinement;
  const starter: Starter = {
    cwd: session.worktree,
    argv: ({ name }, args) =>
      confinement
        ? ["hedgerow", "start", session.branch, "--agent", name, "--sandbox", "--", ...args]
        : [name, ...args],
  };
  const latestFirst = conversations.arrivals.map(({ incoming }) => incoming).toReversed();
  return [
    ...latestFirst.map(({ home, entry }) => resumeRoute(starter, home.client, entry.conversation_id)),
    freshRoute(starter, (latestFirst[0]?.home ?? ownHome(repo, "claude")).client, note),
  ];
}

function missingTaskFile({ records, bundle: { manifest } }: ImportPlan): string[] {
  const stem = manifest.task?.task;
  return stem === undefined || liveTasks(records).some((file) => file.stem === stem)
    ? []
    : [`The file of the task ${stem} is not here. Run \`hedgerow records pull\``];
}

/** The session's setup is left for its owner to start, since it would run what the bundle holds. */
export function importSession(caller: Repo, plan: ImportPlan): Promise<ImportedSession> {
  const { bundle, records, create, conversations } = plan;
  const { branch, head, work, task, session: source } = bundle.manifest;
  const arrived = conversations.arrivals.map(({ incoming: { entry }, transcript }) => ({
    conversation_id: entry.conversation_id,
    client: entry.client,
    transcript,
  }));
  return withTransfer(caller, records, create.session.session_id, async (transfer) => {
    const { behind, warnings } = await findBehind(caller, records, { ...bundle.manifest, head: null });
    let handoff: string | null = null;
    let standing: Standing | null = null;
    const arrival: Arrival = {
      claims: source.claims,
      async fetch(repo) {
        const file = path.join(transfer.scratch, COMMITS);
        await readMembers(repo, bundle, new Map([[COMMITS, () => fileSink(file)]]));
        await readGitBundle(inRepository(repo), file, { branch, head, base: source.base_revision, work }, bundle.file);
      },
      async fill(repo, session) {
        await restoreWork(inWorktree(repo, session.worktree), bundle);
        handoff = await unpack(repo, records, transfer, bundle, conversations);
        if (source.confinement) markConfined(adminDirOfSession(repo.here.commonDir, session), source.confinement);
      },
      async record(tx, session) {
        const { session_id } = session;
        if (task) {
          await requireRoomForTask(tx, task, plan.withoutTask);
          standing = await receiveTask(tx, records, session, task, handoff);
        }
        for (const conversation of arrived) await recordAgent(tx, { session_id, ...conversation, process: undefined });
        await logEvent(tx, session_id, "session.imported", { source_session_id: source.session_id, head });
        transfer.keep();
      },
    };
    const { session } = await createSession({ ...caller, gitEnv: RUN_NOTHING }, { ...create, head, arrival }, {});
    return {
      ...toRecord(session),
      source_session_id: source.session_id,
      head,
      conversations: arrived,
      task: standing,
      handoff,
      behind,
      routes: routesOf(caller, plan, session, handoff),
      warnings: [...conversations.warnings, ...warnings, ...missingTaskFile(plan)],
    };
  });
}
