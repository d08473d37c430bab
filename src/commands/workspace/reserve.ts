import * as v from "valibot";
import { PATH_CODES, placeIn, readPath } from "../../claims/resource.ts";
import { defineCommand } from "../../contract/command.ts";
import { required } from "../../contract/fields.ts";
import { Refusal } from "../../contract/refusal.ts";
import { line } from "../../contract/view.ts";
import { entryAt } from "../../host/files.ts";
import { readLayout } from "../../ownership/layout.ts";
import { currentSession, namedSession } from "../../ownership/select.ts";
import { defaultTarget } from "../../sessions/starting-point.ts";
import { reserveNumber } from "../../workspace/numbers.ts";
import { session } from "../shared/inputs.ts";
import { withRepo, withStoreMade } from "../shared/repository.ts";

export const command = defineCommand({
  summary: "Get the next number for a folder of numbered files, such as migrations",
  description: "It is above any in that folder, in any worktree or on the target, and is never given twice.",
  effect: "write",
  input: { folder: required(v.string(), "The folder", { value: "folder" }), session },
  positional: "folder",
  result: v.object({ folder: v.string(), number: v.number(), padded: v.string() }),
  codes: ["INVALID_SESSION_ID", "SESSION_NOT_FOUND", "INVALID_BASE_REF", "INVALID_BRANCH", ...PATH_CODES],
  run: (ctx, input) =>
    withRepo(ctx, async (repo, opened) => {
      const [layout, owner] = await Promise.all([
        readLayout(repo),
        input.session === undefined ? currentSession(repo) : namedSession(repo.store, input.session),
      ]);
      const place = placeIn(owner?.worktree ?? repo.here.worktree ?? layout.repository, repo.here);
      const folder = readPath(place, input.folder);
      if (entryAt(`${place.worktree}/${folder}`)?.isFile())
        throw new Refusal(
          "INVALID_ARGUMENT",
          `${input.folder} is a file. Name the folder that holds the numbered files`,
        );
      const from = {
        target: owner?.target ?? (await defaultTarget(repo, layout)).target,
        repository: layout.repository,
        sessionId: owner?.session_id ?? null,
      };
      return withStoreMade(repo, opened, (stored) => reserveNumber(stored, folder, from));
    }),
  view: ({ padded }) => [line(padded)],
});
