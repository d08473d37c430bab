import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import * as tar from "tar";
import { projectFolderName } from "../src/clients/claude-conversations.ts";
import { CLI, makeScratch, PROJECT, writeFiles } from "./scratch.ts";

// Saves a store, a trash entry and bundles as this build writes them. test/store/formats.test.ts opens each saved set.

const CONVERSATION = "0b5c1d2e-aaaa-4bbb-8ccc-0123456789ab";
const { version } = JSON.parse(fs.readFileSync(path.join(PROJECT, "package.json"), "utf8"));
const { dir, env, git, remove } = makeScratch("formats");
const main = path.join(dir, "repo");
const worktreeOf = (branch: string): string => path.join(dir, "repo.worktrees", branch);
const hedgerow = (cwd: string, ...argv: string[]): unknown =>
  execFileSync(process.execPath, [CLI, ...argv], { cwd, env: { ...env, USER: "hedgerow" }, stdio: "pipe" });

const task = (name: string, verify: string): Record<string, string> => ({
  [`.hedgerow/tasks/${name}.md`]: `---\ntitle: ${name}\nscope: [${name}]\nverify: ${verify}\nretries: 0\n---\nWrite ${name}.\n`,
});
writeFiles(main, {
  ".gitignore": ".env\n.hedgerow\n",
  "kept.txt": "kept\n",
  "hedgerow.json": JSON.stringify({ agents: { script: { command: ["sh", "-c", 'echo done > "$HEDGEROW_TASK"'] } } }),
  ...task("passes", "test -f passes"),
  ...task("fails", "test -f absent"),
});
git(main, "init", "--quiet", "--template=");
git(main, "add", "--all");
git(main, "commit", "--quiet", "--message=Start");

git(main, "remote", "add", "origin", "https://example.com/shop.git");

hedgerow(main, "run", "passes", "--land");
git(dir, "clone", "--quiet", "--bare", "--template=", main, "origin.git");
try {
  hedgerow(main, "run", "fails");
} catch {
  // Its audit is meant to fail.
}
for (const branch of ["open", "trashed"]) {
  const worktree = worktreeOf(branch);
  hedgerow(main, "session", "create", branch, "--claim", `${branch}/`);
  writeFiles(worktree, { [`${branch}/committed`]: "committed\n" });
  hedgerow(worktree, "commit", "--all", "--message=Commit");
  writeFiles(worktree, {
    [`${branch}/staged`]: "staged\n",
    [`${branch}/untracked`]: "untracked\n",
    ".env": "ignored\n",
  });
  git(worktree, "add", `${branch}/staged`);
}
hedgerow(main, "session", "discard", "trashed");
hedgerow(main, "session", "export", "open", "--out", path.join(dir, "session.tar.gz"));
writeFiles(path.join(dir, "home/.claude/projects", projectFolderName(main)), {
  [`${CONVERSATION}.jsonl`]: `${JSON.stringify({ type: "user", cwd: main, timestamp: "2027-01-01T00:00:00Z" })}\n`,
});
hedgerow(main, "conversation", "export", CONVERSATION, "--out", path.join(dir, "conversation.tar.gz"));

const file = path.join(PROJECT, `test/fixtures/${version}.tar.gz`);
fs.mkdirSync(path.dirname(file), { recursive: true });
const members = ["repo", "repo.worktrees", "origin.git", "session.tar.gz", "conversation.tar.gz"];
await tar.create(
  { file, cwd: dir, gzip: true, portable: true, filter: (name) => !name.endsWith("hedgerow/bin") },
  members,
);
await remove();
