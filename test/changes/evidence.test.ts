import fs from "node:fs";
import { expect } from "vitest";
import { test } from "../support/world.ts";

const snapshot = (folder) => folder.run("evidence", "snapshot");

test("a checkpoint sorts every touched path, committed or not, by claim", async ({ repo }) => {
  const ann = await repo.session("ann");
  await ann.claim("src", "write");
  await ann.claim("README.md", "read");
  ann.gitCommit({ "plain.ts": "x", "undone.ts": "x" });
  fs.rmSync(ann.path("undone.ts"));
  const head = ann.gitCommit();
  ann.git("mv", "src/b.ts", "src/c.ts");
  ann.write({ "README.md": "x", "new/deep/file": "x", ".env": "ignored" });
  expect(await repo.run("checkpoint", "--session", "ann")).toMatchObject({
    head,
    paths: {
      changed: ["README.md", "new/deep/file", "src/b.ts", "src/c.ts"],
      staged: ["src/b.ts", "src/c.ts"],
      unstaged: ["README.md"],
      untracked: ["new/deep/file"],
    },
    in_claim: ["src/b.ts", "src/c.ts"],
    out_of_claim: ["README.md", "new/deep/file", "plain.ts", "undone.ts"],
  });
});

test("what the target has is not the session's, after a rebase or a landing", async ({ repo }) => {
  const ann = await repo.session("ann");
  ann.gitCommit({ "mine.ts": "x" });
  repo.gitCommit({ "theirs.ts": "x" });
  ann.git("rebase", "-q", "main");
  expect((await ann.run("checkpoint")).out_of_claim).toEqual(["mine.ts"]);
  repo.git("merge", "-q", "ann");
  expect((await ann.run("checkpoint")).out_of_claim).toEqual([]);
});

test("an edit that Git was told to overlook is still evidence", async ({ repo }) => {
  const ann = await repo.session("ann");
  ann.git("update-index", "--assume-unchanged", "src/a.ts");
  ann.git("update-index", "--skip-worktree", "src/b.ts");
  ann.write({ "src/a.ts": "x", "src/b.ts": "x" });
  expect(await snapshot(ann)).toMatchObject({ clean: false, out_of_claim: ["src/a.ts", "src/b.ts"] });
});

test("a snapshot counts lines, and says when it cannot", async ({ repo }) => {
  const ann = await repo.session("ann");
  const base_revision = repo.git("rev-parse", "HEAD");
  expect(await snapshot(ann)).toMatchObject({
    clean: true,
    complete: true,
    stats: [],
    base_revision,
    session_state: "active",
  });
  ann.write({ "README.md": "\0", "src/b.ts": "1\n2\n", "new.ts": "x" });
  expect(await snapshot(ann)).toMatchObject({
    clean: false,
    complete: false,
    stats: [
      { path: "README.md", available: true, binary: true },
      { path: "new.ts", available: false, code: "UNTRACKED_TARGET" },
      { path: "src/b.ts", available: true, additions: 2, deletions: 1 },
    ],
  });
});

test("the hash changes with every change of the evidence", async ({ repo }) => {
  const ann = await repo.session("ann");
  const link = (to) => {
    fs.rmSync(ann.path("link"), { force: true });
    fs.symlinkSync(to, ann.path("link"));
  };
  const stageThenRevert = (text) => {
    ann.write({ "src/b.ts": text });
    ann.git("add", "src/b.ts");
    ann.write({ "src/b.ts": "2\n" });
  };
  const seen = new Set([(await snapshot(ann)).evidence_hash]);
  for (const change of [
    () => ann.write({ "src/b.ts": "1\n" }),
    () => ann.write({ "src/b.ts": "2\n" }),
    () => stageThenRevert("3\n"),
    () => stageThenRevert("4\n"),
    () => ann.write({ "new.ts": "1" }),
    () => ann.write({ "new.ts": "2" }),
    () => fs.chmodSync(ann.path("new.ts"), 0o755),
    () => link(Buffer.from([0xe8])),
    () => link(Buffer.from([0xe9])),
    () => ann.claim("src"),
    () => ann.gitCommit(),
    () => ann.git("init", "-q", "sub"),
    () => ann.write({ "sub/a": "1" }),
    () => ann.write({ "sub/a": "2" }),
  ]) {
    await change();
    const { evidence_hash } = await snapshot(ann);
    expect(seen, String(change)).not.toContain(evidence_hash);
    seen.add(evidence_hash);
  }
});

test("the hash changes with nothing else, and reading writes nothing", async ({ repo }) => {
  const [ann, bob] = await repo.sessions("ann", "bob");
  ann.write({ "src/b.ts": "1\n", "new.ts": "x" });
  const { evidence_hash } = await snapshot(ann);
  for (const name of ["src/a.ts", "src/b.ts"]) fs.utimesSync(ann.path(name), 1, 1);
  ann.write({ ".env": "ignored" });
  await ann.claim("untouched.ts");
  await bob.commit({ "README.md": "x" });
  repo.git("merge", "-q", "bob");

  const readIndex = () => fs.readFileSync(ann.git("rev-parse", "--git-path", "index"));
  const index = readIndex();
  expect((await snapshot(ann.at("src"))).evidence_hash).toBe(evidence_hash);
  await ann.run("diff", "--path", ".", "--patch");
  expect(readIndex()).toEqual(index);
});

test("the user's Git configuration changes no answer", async ({ repo }) => {
  const ann = await repo.session("ann");
  ann.git("mv", "README.md", "é.md");
  ann.gitCommit({ "src/spaced.ts": "1\n\n2\n" });
  ann.replace("src/a.ts", "line 5\n", "five\n");
  ann.replace("src/a.ts", "line 20\n", "twenty\n");
  ann.write({ "src/spaced.ts": "1\n\n3\n", "é.md": "x\n", "new/ü.ts": "x" });
  repo.write({ ".git/info/attributes": "* diff=shout", ".git/order": "é.md\nsrc/spaced.ts\n" });
  const answers = () =>
    Promise.all(
      ["checkpoint", "evidence snapshot", "diff --path .. --patch", "diff --path .. --patch --from main --to ann"].map(
        (line) => ann.at("src").run(...line.split(" ")),
      ),
    );
  const plain = await answers();
  for (const setting of [
    ...["color.ui=always", "color.diff=always", "color.status=always", "core.quotePath=true", "core.abbrev=20"],
    ...[
      "diff.noprefix=true",
      "diff.mnemonicPrefix=true",
      "diff.srcPrefix=x/",
      "diff.renames=copies",
      "diff.relative=true",
    ],
    ...["diff.context=9", "diff.interHunkContext=30", "diff.algorithm=patience", "diff.suppressBlankEmpty=true"],
    ...["diff.external=false", "diff.shout.textconv=rev", `diff.orderFile=${repo.path(".git/order")}`],
    ...["status.showUntrackedFiles=no", "status.renames=copies", "status.short=true", "status.showStash=true"],
    ...[
      "log.showRoot=false",
      "log.decorate=full",
      "log.follow=true",
      "log.abbrevCommit=true",
      "log.diffMerges=combined",
    ],
    ...["format.pretty=oneline", "i18n.logOutputEncoding=UTF-16"],
  ])
    repo.git("config", ...setting.split("="));
  expect(await answers()).toEqual(plain);
  expect((await ann.run("commit", "--all", "-m", "x")).resources).toEqual(plain[0].paths.changed);
});
