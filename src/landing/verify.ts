import { git } from "../git/run.ts";
import type { Layout } from "../ownership/layout.ts";
import type { Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";
import { confinementOfSession } from "../sandbox/one-off.ts";
import { slugOf } from "../sessions/placement.ts";
import { disposableOf } from "../workspace/disposable.ts";
import { copyIncludes } from "../workspace/includes.ts";
import { freeBlock } from "../workspace/ports.ts";
import { checkOutScratch, scratchSite } from "../workspace/scratch.ts";
import { type Failed, runUserCommand, sessionVariables } from "../workspace/user-command.ts";

/** Runs `setup` and `verify` on exactly one commit, in the queue's own worktree. The caller leads that queue. */
export async function verifyCommit(
  repo: Repo,
  layout: Layout,
  session: Session,
  commit: string,
): Promise<Failed | undefined> {
  const { config, repository } = layout;
  // The dependencies that sandboxed code leaves behind must never be run on the host.
  const confinement = confinementOfSession(repo, session);
  const site = scratchSite(layout, `${confinement ? `sandboxed-${confinement}-` : ""}${verifyName(session.target)}`);
  const scope = await checkOutScratch(repo, site, commit, { whole: true });
  // Dependencies are kept for speed. Anything else that an earlier run built could make a broken tree pass.
  const disposable = disposableOf(config);
  await git(scope, [
    "clean",
    "--quiet",
    "-ffdx",
    ...disposable.map((name) => `--exclude=${name.replace(/^\.\//, "/").replace(/\/?$/, "/")}`),
  ]);
  await copyIncludes(repo, repository, site.worktree, disposable);

  // If the session's own server is up, a check on its port would test that and not this tree.
  const variables = {
    ...sessionVariables({ ...session, port: await freeBlock(repo.store, session.port) }),
    HEDGEROW_COMMIT: commit,
  };
  const place = { folder: site.worktree, variables, config, author: session, logName: `land-${commit.slice(0, 12)}` };
  const failed = await runUserCommand(repo, place, "setup", config.setup);
  if (failed) return failed;
  if (config.setup) await checkOutScratch(repo, site, commit, { whole: true });
  return runUserCommand(repo, place, "verify", config.verify);
}

/** Two targets with one slug must not share a worktree, since their queues run at once. */
function verifyName(target: string): string {
  const slug = slugOf(target);
  return slug === target
    ? `verify-${slug}`
    : `verify-${slug.slice(0, 24)}-${Buffer.from(target).toString("hex").slice(-96)}`;
}
