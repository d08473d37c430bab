import path from "node:path";
import * as v from "valibot";
import { placeIn, readPath } from "../claims/resource.ts";
import { warnings } from "../contract/fields.ts";
import { enforceLimit, LIMITS } from "../contract/limits.ts";
import { withScratchIndex } from "../git/index-file.ts";
import { foldersAbove, records, sortedPaths } from "../git/records.ts";
import { requireCommit } from "../git/refs.ts";
import { git } from "../git/run.ts";
import { entryAt } from "../host/files.ts";
import { enterWorktree } from "../ownership/presence.ts";
import type { Repo } from "../ownership/repo.ts";
import { adminDirOfSession, type Session } from "../ownership/session.ts";
import { evidenceHash } from "./evidence-hash.ts";
import { readPatch } from "./patch.ts";
import { PathStat, readStats, unavailableStat } from "./stats.ts";

export const Diff = v.object({
  session_id: v.string(),
  from_revision: v.string(),
  to_revision: v.nullable(v.string()),
  stats: v.array(PathStat),
  patch: v.nullable(v.string()),
  truncated: v.boolean(),
  diagnostics: v.array(v.object({ code: v.string(), path: v.nullable(v.string()), message: v.string() })),
  evidence_hash: v.string(),
  warnings,
});
export type Diff = v.InferOutput<typeof Diff>;

export interface DiffInput {
  paths: readonly string[];
  from?: string;
  /** Default: the worktree. */
  to?: string;
  patch?: boolean;
  max_bytes?: number;
  max_hunks?: number;
}

const WHY_NO_STAT = {
  UNTRACKED_TARGET: "is untracked, so Git has nothing to compare it with",
  STAT_UNAVAILABLE: "is unchanged, or does not exist",
};

export async function diffPaths(repo: Repo, session: Session, input: DiffInput): Promise<Diff> {
  enforceLimit("diff_paths", input.paths.length);
  enforceLimit("patch_bytes", input.max_bytes ?? 0);
  const scope = enterWorktree(repo, session);
  const place = placeIn(session.worktree, repo.here);
  const asked = sortedPaths(input.paths.map((typed) => readPath(place, typed)));
  const [from, to] = await Promise.all([
    requireCommit(scope, input.from ?? "HEAD", "--from"),
    input.to ? requireCommit(scope, input.to, "--to") : null,
  ]);
  const revisions = to ? [from, to] : [from];

  const index = path.join(adminDirOfSession(repo.here.commonDir, session), "index");
  const [counted, untracked] = await Promise.all([
    to ? readStats(scope, revisions, asked) : withScratchIndex(index, (env) => readStats(scope, revisions, asked, env)),
    to ? new Set<string>() : untrackedAmong(scope, asked),
  ]);
  const found = [...counted.keys(), ...untracked];
  const folders = new Set(found.flatMap(foldersAbove));
  const shown = sortedPaths([...found, ...asked.filter((name) => !folders.has(name))]);
  const stats = shown.map((name) => counted.get(name) ?? unavailableStat(name, untracked.has(name)));
  const diagnostics: Diff["diagnostics"] = stats.flatMap(({ code, path }) =>
    code ? [{ code, path, message: `${path} ${WHY_NO_STAT[code]}` }] : [],
  );

  const limits = {
    bytes: input.max_bytes ?? LIMITS.default_patch_bytes,
    hunks: input.max_hunks ?? LIMITS.default_patch_hunks,
    paths: LIMITS.default_patch_paths,
  };
  const patch = input.patch ? await readPatch(scope, revisions, [...counted.keys()], limits) : undefined;
  const warnings = patch?.cutAt ? [`The patch was cut at ${limits[patch.cutAt]} ${patch.cutAt}`] : [];
  diagnostics.push(...warnings.map((message) => ({ code: "PATCH_TRUNCATED", path: null, message })));

  const evidence = {
    session_id: session.session_id,
    from_revision: from,
    to_revision: to,
    stats,
    patch: patch?.text ?? null,
    truncated: warnings.length > 0,
    diagnostics,
  };
  return { ...evidence, evidence_hash: await evidenceHash(scope, evidence, to ? [] : shown), warnings };
}

/** An ignored file counts when it is named itself, and not when its folder is. */
async function untrackedAmong(scope: Repo, paths: readonly string[]): Promise<Set<string>> {
  const list = async (names: readonly string[], ...flags: string[]): Promise<string[]> =>
    names.length === 0
      ? []
      : records(
          (await git(scope, ["--literal-pathspecs", "ls-files", "-z", "--others", ...flags, "--", ...names])).stdout,
        );
  const folders = new Set(paths.filter((name) => entryAt(path.join(scope.cwd, name))?.isDirectory()));
  const lists = await Promise.all([
    list([...folders], "--exclude-standard"),
    list(paths.filter((name) => !folders.has(name))),
  ]);
  return new Set(lists.flat().map((name) => name.replace(/\/$/, "")));
}
