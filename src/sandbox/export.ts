import fs from "node:fs";
import path from "node:path";
import { Refusal } from "../contract/refusal.ts";
import { git } from "../git/run.ts";
import { entryAt, isWithin, remove } from "../host/files.ts";
import { endProcessTrees } from "../host/processes.ts";
import { inRepository, type Repo } from "../ownership/repo.ts";
import { startBubblewrap } from "./bubblewrap.ts";
import { INSIDE, type Mount } from "./mounts.ts";
import type { Prepared } from "./prepare.ts";
import { publishedTarget } from "./private-git.ts";

/** What the private Git folder holds. Each id is only a claim until the host's own Git has checked the objects. */
export interface Exported {
  tip: string | undefined;
  /** Undefined while it has conflicts. */
  indexTree: string | undefined;
  /** HEAD, other branches, tags and stashes. */
  named: string[];
  /** The commits that only a reflog or the above keep, without their ancestors. */
  loose: string[];
  isMerging: boolean;
}

// $1 is the branch, $2 the commit that the run began at, and $3 the target's tip. The listing goes to stderr and the pack
// to stdout. The index is copied, because write-tree would lock it while the command is using it.
const SCRIPT = `
git() { command git -c core.fsmonitor=false -c core.hooksPath=/dev/null "$@" 2>/dev/null; }
admin=$(git rev-parse --absolute-git-dir) || exit 1
tip=$(git rev-parse -q --verify "refs/heads/$1^{commit}")
tree=$(node -e 'fs.copyFileSync(process.argv[1], "/tmp/index")' "$admin/index" 2>/dev/null &&
  export GIT_INDEX_FILE=/tmp/index && git write-tree)
stashes=$(git rev-list --walk-reflogs refs/stash)
for file in MERGE_AUTOSTASH rebase-merge/autostash rebase-apply/autostash; do
  sha=; [ -f "$admin/$file" ] && read -r sha < "$admin/$file"; stashes="$stashes $sha"
done
named=$(git rev-list --no-walk --all $stashes) || exit 1
new=$(git rev-list --all --reflog $stashes --not $2 $3) || exit 1
loose=$([ -z "$new" ] || git merge-base --independent $new)
printf '%s\\n' "$tip" "$tree" "$(echo $named)" "$(echo $loose)" "$(git rev-parse -q --verify MERGE_HEAD)" >&2
printf '%s\\n' $loose $tree --not $2 $3 | git pack-objects --revs --local --stdout -q`;

const DEADLINE_MS = 300_000;
const LISTING_BYTES = 1 << 20;

/** A mount follows links, so none may lie where the command, which may still be running, could have put one. */
function mountsForExport({ mounts, hostCwd: worktree = "" }: Prepared, runFolder: string): Mount[] {
  const own = mounts.find((mount) => "source" in mount && mount.source === path.join(runFolder, "git"));
  return mounts.filter((mount) => {
    if (mount === own) return true;
    if (mount.kind === "writable" || (own && isWithin(own.target, mount.target))) return false;
    return mount.kind !== "read-only" || (!isWithin(worktree, mount.source) && entryAt(mount.source));
  });
}

/** Packs the private objects inside a sandbox, where a hostile configuration can do no harm, and unpacks them strictly outside. */
export async function exportObjects(
  repo: Repo,
  prepared: Prepared,
  runFolder: string,
  branch: string,
  base: string,
): Promise<Exported> {
  const pack = path.join(runFolder, "export.pack");
  const output = fs.openSync(pack, "w");
  const mounts = mountsForExport(prepared, runFolder);
  const launch = {
    ...prepared,
    mounts,
    cwd: prepared.hostCwd ?? "/",
    hostCwd: "/",
    network: "none" as const,
    program: `${INSIDE.bin}/sh`,
    argv: ["sh", "-c", SCRIPT, "sh", branch, base, publishedTarget(runFolder)],
  };
  const { child, ended } = startBubblewrap({ ...launch, streams: ["ignore", output, "pipe"] });
  fs.closeSync(output);
  const input = fs.openSync(pack, "r");
  let listing = "";
  child.stderr?.on("data", (chunk) => {
    listing = (listing + chunk).slice(0, LISTING_BYTES);
  });
  const deadline = setTimeout(() => endProcessTrees(child.pid === undefined ? [] : [child.pid]), DEADLINE_MS);
  try {
    const { status } = await ended;
    if (status !== 0)
      throw new Refusal("GIT_COMMAND_FAILED", `The sandbox's own Git folder cannot be read (status ${status})`);
    await git(inRepository(repo), ["unpack-objects", "-q", "--strict"], { input });
  } finally {
    clearTimeout(deadline);
    fs.closeSync(input);
    remove(pack);
  }
  const [[tip] = [], [indexTree] = [], named = [], loose = [], merging = []] = listing
    .split("\n")
    .map((line) => line.match(/\b[0-9a-f]{40,64}\b/g) ?? []);
  return { tip, indexTree, named, loose, isMerging: merging.length > 0 };
}
