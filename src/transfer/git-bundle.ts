import fs from "node:fs";
import { GITLINK_MODE } from "../git/index-file.ts";
import { HEADS } from "../git/refs.ts";
import { describeEnd, type GitScope, git, gitLines } from "../git/run.ts";
import { ABSENT_MODE } from "../git/trees.ts";
import { notABundle } from "./archive-read.ts";
import { fileSink } from "./bundle.ts";
import type { Work } from "./manifest.ts";

export interface History {
  branch: string;
  head: string;
  base: string;
  work: Work;
}

function stagedBlobs({ index }: Work): string[] {
  return index.filter(({ mode }) => mode !== GITLINK_MODE && mode !== ABSENT_MODE).map(({ sha }) => sha);
}

/** `git bundle create` packs only what refs reach, and refuses a branch with no commit of its own. So the header is written here. */
export async function writeGitBundle(
  scope: GitScope,
  file: string,
  { branch, head, base, work }: History,
): Promise<void> {
  const signature = head.length === 40 ? "# v2 git bundle" : "# v3 git bundle\n@object-format=sha256";
  const sink = fileSink(file);
  try {
    sink.write(Buffer.from(`${signature}\n-${base}\n${head} ${HEADS}${branch}\n\n`));
    await git(scope, ["pack-objects", "--quiet", "--stdout", "--revs", "--thin", "--delta-base-offset"], {
      input: `${[head, ...stagedBlobs(work), `^${base}`].join("\n")}\n`,
      onOutput: (chunk) => {
        sink.write(chunk);
        return true;
      },
    });
  } finally {
    sink.close?.();
  }
}

/** Takes in the objects, and no ref. Unlike `git bundle unbundle`, it checks them as a careful server would. */
export async function readGitBundle(
  scope: GitScope,
  file: string,
  { head, work }: History,
  source: string,
): Promise<void> {
  const input = fs.openSync(file, "r");
  try {
    const start = Buffer.alloc(4096);
    const headerBytes = start.subarray(0, fs.readSync(input, start, 0, start.length, 0)).indexOf("\n\nPACK") + 2;
    // Git goes on from where this read ends.
    fs.readSync(input, start, 0, headerBytes, null);
    const result = await git(scope, ["index-pack", "--stdin", "--fix-thin", "--strict"], { input, expect: "any" });
    if (result.status !== 0) throw notABundle(source, `reading its commits, Git ${describeEnd(result)}`);
  } finally {
    fs.closeSync(input);
  }
  const [tip, ...staged] = await gitLines(scope, ["cat-file", "--batch-check=%(objecttype)"], {
    input: `${[head, ...stagedBlobs(work)].join("\n")}\n`,
  });
  if (tip !== "commit" || staged.some((type) => type !== "blob"))
    throw notABundle(source, "it lacks a commit or a staged file that it names");
}
