import { writeFiles } from "../scratch.ts";
import type { Scenario } from "./measure.ts";
import { type Created, makeRepository, sourceFile } from "./repository.ts";

/** One session from create to close, in a small repository, where start-up is most of the cost. */
export const lifecycle: Scenario = {
  name: "200 files",
  rounds: 21,
  prepare(bench) {
    const main = makeRepository(bench, 200);
    return (round) => {
      const [branch, file] = [`agent${round}`, sourceFile(round)];
      const { worktree } = bench.time<Created>("session create", main, ["session", "create", branch]);
      const edit = (file_path: string): string[] => {
        const event = {
          hook_event_name: "PreToolUse",
          session_id: branch,
          cwd: worktree,
          tool_name: "Write",
          tool_input: { file_path },
        };
        return ["hook", "claude", "--event", JSON.stringify(event)];
      };
      // The target has moved, as it has for most of a session's life.
      bench.git(main, "commit", "--quiet", "--allow-empty", "-m", "Move on");
      bench.time("hook, new path", worktree, edit(sourceFile(round + 100)));
      bench.time("hook, held path", worktree, edit(sourceFile(round + 100)));
      bench.time("session claim", worktree, ["session", "claim", file]);
      bench.time("authorize", worktree, ["authorize", "--operation", "source-write", "--resource", file]);
      writeFiles(worktree, { [file]: "edited\n" });
      bench.time("checkpoint", worktree, ["checkpoint"]);
      bench.time("commit", worktree, ["commit", "--resource", file, "-m", "Edit"]);
      bench.time("status", main, ["status"]);
      bench.git(main, "merge", "--quiet", "--no-edit", branch);
      bench.time("session close", main, ["session", "close", branch]);
    };
  },
};
