import { git } from "../git/run.ts";
import type { Layout } from "../ownership/layout.ts";
import type { Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";
import { confinementOfSession } from "../sandbox/one-off.ts";
import { disposableOf } from "./disposable.ts";
import { copyIncludes } from "./includes.ts";
import { freeBlock } from "./ports.ts";
import { checkOutScratch, scratchSite } from "./scratch.ts";
import { type Failed, runUserCommand, sessionVariables, type Workplace } from "./user-command.ts";

export interface CleanCheckout extends Pick<Workplace, "logName" | "logFolder"> {
  /** Names the scratch worktree, which is reused. The caller holds its lock. */
  name: string;
  commit: string;
  /** Whose code it is. */
  session: Session;
}

/** Makes a scratch worktree hold exactly one commit, with `setup` applied. `failed` is how that failed, if it did. */
export async function checkOutClean(
  repo: Repo,
  layout: Layout,
  { name, commit, session, ...logs }: CleanCheckout,
): Promise<{ place: Workplace; failed: Failed | undefined }> {
  const { config, repository } = layout;
  // The dependencies that sandboxed code leaves behind must never be run on the host.
  const confinement = confinementOfSession(repo, session);
  const site = scratchSite(layout, `${confinement ? `sandboxed-${confinement}-` : ""}${name}`);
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
  const place = { folder: site.worktree, variables, config, author: session, ...logs };
  const failed = await runUserCommand(repo, place, "setup", config.setup);
  if (config.setup && !failed) await checkOutScratch(repo, site, commit, { whole: true });
  return { place, failed };
}
