import path from "node:path";
import { writeFiles } from "../scratch.ts";
import type { Scenario } from "./measure.ts";
import { type Created, makeRepository, sourceFile } from "./repository.ts";

/** Where the files are most of the cost, each command is compared with the plain Git that it stands in for. */
export const largeRepository: Scenario = {
  name: "20,000 files",
  rounds: 5,
  prepare(bench) {
    const main = makeRepository(bench, 20_000);
    return (round) => {
      const [branch, file] = [`agent${round}`, sourceFile(round)];
      const plain = path.join(bench.dir, `plain${round}`);
      bench.timeGit("git worktree add", main, ["worktree", "add", "--quiet", "-b", `plain${round}`, plain]);
      const { worktree } = bench.time<Created>(
        "session create",
        main,
        ["session", "create", branch],
        "git worktree add",
      );

      for (const folder of [plain, worktree]) writeFiles(folder, { [file]: "edited\n" });
      bench.timeGit("git commit --all", plain, ["commit", "--quiet", "--all", "-m", "Edit"]);
      bench.time("commit", worktree, ["commit", "--all", "-m", "Edit"], "git commit --all");
      bench.time("authorize", worktree, ["authorize", "--operation", "source-write", "--resource", file]);

      bench.git(main, "merge", "--quiet", branch);
      bench.timeGit("git worktree remove", main, ["worktree", "remove", plain]);
      bench.time("session close", main, ["session", "close", branch], "git worktree remove");
      // Waits out the slimming that close left running, which would slow the next baseline.
      bench.hedgerow(main, "trash", "slim", branch);

      bench.hedgerow(main, "spares", "fill");
      bench.time("session create from a spare", main, ["session", "create", `warm${round}`], "git worktree add");
    };
  },
};
