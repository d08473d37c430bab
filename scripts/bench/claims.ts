import { writeFiles } from "../scratch.ts";
import type { Scenario } from "./measure.ts";
import { type Created, makeRepository } from "./repository.ts";

const SESSIONS = 20;

/** The per-edit commands of one session, when `total` claims are spread over it and its neighbours. */
export function amongClaims(total: number): Scenario {
  return {
    name: `${total.toLocaleString("en-US")} claims`,
    rounds: 15,
    prepare(bench) {
      const main = makeRepository(bench, 200);
      let worktree = main;
      for (let owner = 0; owner < SESSIONS; owner++) {
        ({ worktree } = bench.hedgerow<Created>(main, "session", "create", `agent${owner}`));
        const resources = Array.from({ length: total / SESSIONS }, (_, index) => resourceOf(owner, index));
        bench.hedgerow(worktree, "session", "claim", ...resources);
      }
      return (round) => {
        const file = `area0/new${round}.ts`;
        bench.time("session claim", worktree, ["session", "claim", file]);
        bench.time("authorize", worktree, ["authorize", "--operation", "source-write", "--resource", file]);
        writeFiles(worktree, { [file]: "new\n" });
        bench.time("commit", worktree, ["commit", "--resource", file, "-m", "Add"]);
      };
    },
  };
}

/** Eight files in ten, one folder and one pattern. */
function resourceOf(owner: number, index: number): string {
  return `area${owner}/part${index}${["/", "/**/*.ts"][index % 10] ?? ".ts"}`;
}
