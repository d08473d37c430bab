import * as v from "valibot";
import { unlandedCommits } from "../changes/unlanded.ts";
import { Claim } from "../claims/claim.ts";
import { claimsOf } from "../claims/claim-table.ts";
import { Strings, warnings } from "../contract/fields.ts";
import { Refusal } from "../contract/refusal.ts";
import { some } from "../contract/wording.ts";
import { readConfigFor } from "../ownership/layout.ts";
import { withSessionLock } from "../ownership/locks.ts";
import { inRepository, type Repo } from "../ownership/repo.ts";
import { currentSession, requireActive } from "../ownership/select.ts";
import { SESSION_STATES, type Session, SessionRecord, sessionDetails, toRecord } from "../ownership/session.ts";
import { type Observation, observeSession } from "./observe.ts";
import { retire } from "./retire.ts";
import { keptFromSandbox } from "./sandbox-refs.ts";
import { slimSoon } from "./slim-soon.ts";
import { keptPaths } from "./trash-entry.ts";

export const Discarded = v.object({
  session: SessionRecord,
  preview: v.boolean(),
  previous_head: v.nullable(v.string()),
  commits: v.array(v.object({ sha: v.string(), subject: v.string() })),
  files: Strings,
  claims: v.array(Claim),
  kept: Strings,
  kept_refs: Strings,
  worktree_removed: v.boolean(),
  branch_removed: v.boolean(),
  released_claims: v.array(Claim),
  final_state: v.picklist(SESSION_STATES),
  idempotent: v.boolean(),
  warnings,
});
export type Discarded = v.InferOutput<typeof Discarded>;

function untouched(session: Session, preview: boolean): Discarded {
  const record = toRecord(session);
  const nothing = {
    previous_head: null,
    commits: [],
    files: [],
    claims: [],
    kept: [],
    kept_refs: [],
    released_claims: [],
    warnings: [],
  };
  return {
    session: record,
    preview,
    ...nothing,
    worktree_removed: false,
    branch_removed: false,
    final_state: record.state,
    idempotent: session.state === "closed",
  };
}

export async function discardSession(
  caller: Repo,
  selected: Session,
  { force = false, preview = false },
): Promise<Discarded> {
  if (selected.state === "closed") return untouched(selected, preview);
  if (preview) return { ...untouched(selected, true), ...(await findStakes(caller, selected)).stakes };
  const current = await currentSession(caller);
  if (current && current.session_id !== selected.session_id && !force) throw fromSibling(current, selected);

  return withSessionLock(caller, selected, async (repo, session) => {
    if (session.state === "closed") return untouched(session, false);
    const { seen, stakes } = await findStakes(repo, session);
    const retired = await retire(repo, seen, "discard");
    await slimSoon(repo, retired.session);
    const running =
      seen.processes.length > 0
        ? [`Still running, now in the trash: process ${some(seen.processes.map(({ pid }) => String(pid)))}`]
        : [];
    const record = toRecord(retired.session);
    return {
      ...stakes,
      ...retired,
      session: record,
      preview: false,
      final_state: record.state,
      idempotent: false,
      warnings: [...retired.warnings, ...running],
    };
  });
}

type Stakes = Pick<Discarded, "previous_head" | "commits" | "files" | "claims" | "kept" | "kept_refs">;

async function findStakes(repo: Repo, session: Session): Promise<{ seen: Observation; stakes: Stakes }> {
  const seen = await observeSession(repo, requireActive(session), {
    config: await readConfigFor(repo, session),
    skipProof: true,
  });
  const facts = seen.worktree instanceof Refusal ? undefined : seen.worktree;
  const commits = seen.tip ? await unlandedCommits(inRepository(repo), session, seen.tip, [], { lenient: true }) : [];
  const stakes = {
    previous_head: seen.tip ?? null,
    commits: commits.map(({ sha, subject }) => ({ sha, subject })),
    files: facts?.changed ?? [],
    claims: await claimsOf(repo.store, session.session_id),
    kept: keptPaths({ ignored: facts?.ignored ?? [], disposable: seen.disposable }),
    kept_refs: await keptFromSandbox(repo, session),
  };
  return { seen, stakes };
}

function fromSibling(current: Session, selected: Session): Refusal {
  const discard = ["session", "discard", selected.session_id];
  return new Refusal(
    "WORKTREE_OWNED_BY_OTHER_SESSION",
    `This is the worktree of ${current.branch}. Discarding ${selected.branch} from here needs --force`,
    {
      details: { ...sessionDetails(selected), owner_session_id: current.session_id },
      next: [
        { id: "preview-discard", why: "See what is at stake", argv: [...discard, "--preview"] },
        { id: "force-discard", why: "Discard it all the same", argv: [...discard, "--force"], destructive: true },
      ],
    },
  );
}
