import type { Checkpoint } from "../../changes/checkpoint.ts";
import type { PathStat } from "../../changes/stats.ts";
import { type Cell, note, toned, type View } from "../../contract/view.ts";
import { shortSha } from "../../contract/wording.ts";
import { longTable } from "./long-table.ts";

export function viewCheckpoint({ branch, head, paths, in_claim, out_of_claim }: Checkpoint): View {
  const states = (["committed", "staged", "unstaged", "untracked"] as const).map((state) => ({
    state,
    members: new Set(paths[state]),
  }));
  const rows = (standing: Cell, names: string[]): Cell[][] =>
    names.map((name) => [
      standing,
      name,
      toned("dim", states.flatMap(({ state, members }) => (members.has(name) ? state : [])).join(", ")),
    ]);
  return [
    note(
      `${branch} at ${head ? shortSha(head) : "no commit"}${in_claim.length + out_of_claim.length === 0 ? ": no changes" : ""}`,
    ),
    ...longTable([...rows(toned("warn", "unclaimed"), out_of_claim), ...rows(toned("good", "claimed"), in_claim)]),
  ];
}

export function statsTable(stats: readonly PathStat[]): View {
  return longTable(
    stats.map(({ path, code, binary, additions, deletions }) => {
      if (code || binary)
        return [path, toned("dim", binary ? "binary" : code === "UNTRACKED_TARGET" ? "untracked" : "no change")];
      return [path, toned("good", `+${additions}`), toned("bad", `-${deletions}`)];
    }),
  );
}
