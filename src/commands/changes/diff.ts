import { Diff, diffPaths } from "../../changes/diff.ts";
import { PATH_CODES } from "../../claims/resource.ts";
import { defineCommand } from "../../contract/command.ts";
import { flag, paths, text, wholeNumber } from "../../contract/fields.ts";
import { LIMITS } from "../../contract/limits.ts";
import { Refusal } from "../../contract/refusal.ts";
import { WORKTREE_CODES } from "../../ownership/presence.ts";
import { session } from "../shared/inputs.ts";
import { withSession } from "../shared/repository.ts";
import { statsTable } from "./views.ts";

export const command = defineCommand({
  summary: "Show line counts, and a bounded patch, for some paths",
  effect: "read",
  input: {
    paths: paths("path", "A file or folder, taken literally"),
    from: text("rev", "The old side. Default: HEAD"),
    to: text("rev", "The new side. Default: the worktree"),
    patch: flag(`Include the patch, of ${LIMITS.default_patch_paths} paths at most`),
    max_bytes: wholeNumber(1, `Cut the patch at this size. Default: ${LIMITS.default_patch_bytes}`),
    max_hunks: wholeNumber(1, `Cut the patch after this many hunks. Default: ${LIMITS.default_patch_hunks}`),
    session,
  },
  positional: "paths",
  result: Diff,
  codes: [...WORKTREE_CODES, ...PATH_CODES, "INVALID_REVISION"],
  run: (ctx, { paths = [], ...input }) => {
    if (paths.length === 0) throw new Refusal("MISSING_ARGUMENT", "Name at least one --path");
    return withSession(ctx, input.session, (repo, selected) => diffPaths(repo, selected, { paths, ...input }));
  },
  view: ({ stats, patch }) => [...statsTable(stats), Boolean(patch) && { verbatim: patch ?? "" }],
});
