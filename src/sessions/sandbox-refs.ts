import { HEADS, listRefs, updateRefs } from "../git/refs.ts";
import { confinementOf } from "../ownership/confinement.ts";
import { inRepository, type Repo } from "../ownership/repo.ts";
import { adminDirOfSession, type Session } from "../ownership/session.ts";
import { keptPrefix, supersededPrefix } from "../sandbox/bring-out.ts";
import { pinPrefix } from "./trash-entry.ts";

/** The refused commits, branches and stashes of a session's sandboxes that neither its branch nor its target has taken. */
export async function keptFromSandbox(repo: Repo, session: Session): Promise<string[]> {
  const wasSandboxed = confinementOf(adminDirOfSession(repo.here.commonDir, session)) !== undefined;
  return wasSandboxed ? untakenRefs(inRepository(repo), session) : [];
}

async function untakenRefs(scope: Repo, session: Session): Promise<string[]> {
  const own = session.state === "closed" ? `${pinPrefix(session)}head` : HEADS + session.branch;
  const takers = await listRefs(scope, [own, HEADS + session.target]);
  const refs = await listRefs(
    scope,
    [keptPrefix(session)],
    takers.map(({ sha }) => `--no-merged=${sha}`),
  );
  return refs.map(({ name }) => name).filter((name) => !name.startsWith(supersededPrefix(session)));
}

/** Drops all but the untaken ones. Those stay, like a stash or branch made outside a sandbox. Call it while the pins last. */
export async function dropSandboxRefs(repo: Repo, session: Session): Promise<void> {
  const scope = inRepository(repo);
  const all = await listRefs(scope, [keptPrefix(session)]);
  const staying = new Set(all.length > 0 ? await untakenRefs(scope, session) : []);
  await updateRefs(
    scope,
    "hedgerow: drop",
    all.filter(({ name }) => !staying.has(name)).map(({ name }) => ({ name, to: null })),
  );
}
