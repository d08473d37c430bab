import fs from "node:fs";
import path from "node:path";
import { sharedRuleOf } from "../claims/shared.ts";
import { uninterruptible } from "../contract/context.ts";
import { type ConflictStage, type Merge, mergeInMemory, scratchCommit } from "../git/merge.ts";
import { nulSeparated } from "../git/records.ts";
import { git, gitText } from "../git/run.ts";
import { diffTrees, editTree } from "../git/trees.ts";
import { withTemporaryFolder } from "../host/temporary-folder.ts";
import type { Layout } from "../ownership/layout.ts";
import { namedLock } from "../ownership/locks.ts";
import type { Repo } from "../ownership/repo.ts";
import type { Session } from "../ownership/session.ts";
import { withLock } from "../store/lock.ts";
import { disposableOf } from "../workspace/disposable.ts";
import { copyIncludes } from "../workspace/includes.ts";
import { checkOutScratch, removeScratch, scratchSite } from "../workspace/scratch.ts";
import { commandRefusal, runUserCommand, sessionVariables } from "../workspace/user-command.ts";

/** Whose merge it is. `repo` must be in a worktree, whose attributes the merge follows. */
export interface Merger {
  repo: Repo;
  layout: Layout;
  session: Session;
  /** Raised when a `regenerate` command fails. */
  code: "SYNC_CONFLICT" | "LAND_CONFLICT";
}

/** Merges in memory, then settles each shared file by its rule. A regenerated file starts from the target's side. */
export async function mergeByRules(
  merger: Merger,
  ours: string,
  theirs: string,
  targetSide: "ours" | "theirs",
): Promise<Merge> {
  const { repo, layout, session } = merger;
  const merge = await mergeInMemory(repo, ours, theirs);
  const { shared = {} } = layout.config;
  if (Object.keys(shared).length === 0) return merge;
  const ruleOf = (name: string): ReturnType<typeof sharedRuleOf> => sharedRuleOf(shared, name, session.folding);

  const lines: string[] = [];
  const conflicts: string[] = [];
  for (const name of merge.conflicts) {
    const rule = ruleOf(name);
    const [base, mine, other] = [1, 2, 3].map((stage) =>
      merge.stages.find((entry) => entry.path === name && entry.stage === stage),
    );
    const start = targetSide === "ours" ? mine : other;
    const sha = rule && mine && other && ("merge" in rule ? await unite(repo, base, mine, other) : start?.sha);
    if (sha) lines.push(`${start?.mode} ${sha}\t${name}`);
    else conflicts.push(name);
  }
  const settled = lines.length > 0 ? await editTree(repo, merge.tree, lines) : merge.tree;
  const clean = merge.clean || (lines.length > 0 && conflicts.length === 0);
  // A file cannot be regenerated from sources that still conflict, so it stays open with them.
  const open = clean
    ? []
    : merge.conflicts.filter((name) => conflicts.includes(name) || "regenerate" in (ruleOf(name) ?? {}));
  const result = {
    tree: settled,
    clean,
    conflicts: open,
    stages: merge.stages.filter((entry) => open.includes(entry.path)),
  };
  if (!clean || !Object.values(shared).some((rule) => "regenerate" in rule)) return result;

  // Two edits to a generated file can merge without conflict and still be wrong.
  const [fromOurs, fromTheirs] = await Promise.all([
    diffTrees(repo, ours, merge.tree),
    diffTrees(repo, theirs, merge.tree),
  ]);
  const unlikeTheirs = new Set(fromTheirs.map((change) => change.path));
  const mixed = new Set([
    ...merge.conflicts,
    ...fromOurs.map((change) => change.path).filter((name) => unlikeTheirs.has(name)),
  ]);
  const commands = new Map(
    [...mixed].flatMap((name) =>
      [ruleOf(name)].flatMap((rule) => (rule && "regenerate" in rule ? [[name, rule.regenerate] as const] : [])),
    ),
  );
  return commands.size === 0 ? result : { ...result, tree: await regenerate(merger, settled, commands) };
}

/** Keeps both sides' lines. Gives nothing for a file that is not text. */
async function unite(
  repo: Repo,
  base: ConflictStage | undefined,
  ours: ConflictStage,
  theirs: ConflictStage,
): Promise<string | undefined> {
  if (![ours, theirs].every(({ mode }) => mode.startsWith("100"))) return undefined;
  return withTemporaryFolder("merge", async (folder) => {
    const files: string[] = [];
    for (const side of [ours, base, theirs]) {
      files.push(path.join(folder, String(files.length)));
      fs.writeFileSync(files.at(-1) ?? "", side ? (await git(repo, ["cat-file", "blob", side.sha])).stdout : "");
    }
    const { status, stdout } = await git(repo, ["merge-file", "--stdout", "--union", ...files], { expect: "any" });
    return status === 0
      ? await gitText(repo, ["hash-object", "-w", "--no-filters", "--stdin"], { input: stdout })
      : undefined;
  });
}

/** Runs the commands in a throwaway checkout of `tree`, and takes only the named files from it. */
function regenerate(
  { repo: caller, layout, session, code }: Merger,
  tree: string,
  commands: ReadonlyMap<string, string>,
): Promise<string> {
  const name = `merge-${session.session_id.slice(-12)}`;
  const site = scratchSite(layout, name);
  return withLock(caller, namedLock(caller, name, `the merge of ${session.branch}`), async (repo) => {
    try {
      const scope = await checkOutScratch(repo, site, await scratchCommit(repo, tree, []), { whole: true });
      await copyIncludes(repo, layout.repository, site.worktree, disposableOf(layout.config));
      const place = {
        folder: site.worktree,
        variables: sessionVariables(session),
        config: layout.config,
        author: session,
        logName: session.session_id,
      };
      const paths = [...commands.keys()];
      for (const command of new Set(commands.values())) {
        const failed = await runUserCommand(repo, place, "regenerate", command);
        const again = { id: "sync", why: "Sync once the cause is fixed", argv: ["session", "sync", session.branch] };
        if (failed) throw commandRefusal(code, failed, "Nothing was changed", [again]).with({ paths });
      }
      await git(scope, ["read-tree", "--reset", tree]);
      await git(scope, ["update-index", "--add", "--remove", "-z", "--stdin"], {
        input: nulSeparated(paths),
        userCode: true,
      });
      return await gitText(scope, ["write-tree"]);
    } finally {
      await removeScratch(uninterruptible(repo), site);
    }
  });
}
