import fs from "node:fs";
import { expect } from "vitest";
import { repositoryKey } from "../../src/records/backup/origin.ts";
import { AWS_KEY, twoMachines } from "../support/backup.ts";
import { PROJECT, putOnPath, shell } from "../support/project.ts";
import { contentsOf } from "../support/records.ts";
import { test } from "../support/world.ts";

const backed = (remote) => remote.git("ls-tree", "-r", "-z", "--name-only", "main").split("\0").filter(Boolean);

test("a push backs up every byte but tmp and evidence, whatever Git is told to ignore or convert", async ({ repo }) => {
  const { here, there, remote } = await twoMachines(repo);
  expect(await here.push()).toMatchObject({ commit: null, pushed: false });
  repo.top.write({ "home/.gitconfig": "[core]\nautocrlf = true\n[commit]\ngpgSign = true\n" });
  const files = {
    ".gitattributes": "* text ident\n",
    ".gitignore": "*\n",
    'a/evidence/é "\n.md': "$Id$\r\n",
    loose: "a\n",
  };
  here.write({ ...files, "tmp/a": AWS_KEY, "evidence/a": "x" });
  const index = repo.read(".git/index");
  expect(await repo.at("src").run("records", "push")).toMatchObject({
    new_folders: ["a"],
    added: Object.keys(files),
    warnings: [],
  });
  await there.pull();
  expect(there.files()).toEqual(files);
  expect(await here.push()).toMatchObject({ committed: false, pushed: false, added: [] });

  fs.rmSync(here.path("loose"));
  here.write({ "a/new": "n", ".gitignore": "" });
  fs.symlinkSync("/etc", here.path("link"));
  expect(await here.push()).toMatchObject({
    ...{ new_folders: [], added: ["a/new", "link"], changed: [".gitignore"], removed: ["loose"] },
    warnings: [expect.stringContaining("Only the links")],
  });
  expect(remote.git("rev-list", "--count", "main")).toBe("2");
  expect(repo.read(".git/index")).toBe(index);
  expect(repo.git("status", "--porcelain")).toBe("");
});

test("an excluded name that was tracked is dropped, and its files stay", async ({ repo }) => {
  const { here, remote } = await twoMachines(repo);
  here.write({ "tmp/a": "x", "evidence/b": "x", "a.md": "a" });
  const git = (...args) => here.git("--git-dir=.records.git", "--work-tree=.", ...args);
  git("add", "tmp");
  git("commit", "-qm", "by hand");
  git("add", "evidence");
  expect(await here.push()).toMatchObject({ dropped: ["evidence", "tmp"], removed: [] });
  expect([backed(remote), git("ls-files"), git("show", "main~:tmp/a"), here.read("tmp/a")]).toEqual([
    ["a.md"],
    "a.md",
    "x",
    "x",
  ]);
});

test("the gates refuse in order, for push and pull alike", async ({ repo }) => {
  const both = async (code) => {
    for (const verb of ["push", "pull"]) await repo.refused(code, "records", verb);
  };
  await both("NO_RECORDS_HISTORY");
  await repo.refused("INVALID_ARGUMENT", "records", "init", "--url=--upload-pack=x");
  const origin = repo.addOrigin();
  expect((await repo.run("records", "init", "../origin.git/")).warnings).toEqual([
    expect.stringContaining("must be private"),
    expect.stringContaining("the project's remote origin"),
  ]);
  await both("REMOTE_SHARED");
  expect((await repo.run("records", "init", ".")).previous).toBe(origin.dir);
  await both("REMOTE_SHARED");
  await repo.run("records", "init", "../absent.git");
  await both("GIT_COMMAND_FAILED");
  repo.git("remote", "set-url", "--push", "origin", `file://${repo.top.path("absent")}`);
  await both("REMOTE_SHARED");
  repo.wrapGit('case "$*" in *--git-dir*) ;; *"remote -v") exit 1;; esac');
  await both("REMOTE_UNREADABLE");
  repo.at(".hedgerow/.records.git").git("remote", "remove", "origin");
  await both("NO_REMOTE");
});

test("every spelling of a remote has one key", () => {
  const spellings = [
    "git@Host.example:acme/Shop.git",
    "https://ann:pw@host.example/acme/shop/",
    "ssh://git@host.example:22/acme/shop.git/",
    "host.example:/acme/shop",
  ];
  expect(new Set(spellings.map((url) => repositoryKey(url, "/")))).toEqual(new Set(["host.example/acme/shop"]));
  expect(repositoryKey("https://host.example/acme/shop-notes", "/")).toBe("host.example/acme/shop-notes");
});

test("a refused push changes no index, log or object", async ({ repo }) => {
  const { here, there, remote } = await twoMachines(repo, { "a.md": "a\n" });
  const store = contentsOf(here.store.dir);
  const refused = async (code) => {
    const refusal = await repo.refused(code, "records", "push");
    expect(contentsOf(here.store.dir)).toEqual(store);
    return refusal;
  };
  here.write({ "a.md": `a\n${AWS_KEY}\n`, "fine.md": "fine", "wide.txt": Buffer.from(AWS_KEY, "utf16le"), big: "" });
  fs.truncateSync(here.path("big"), 25 * 1024 * 1024 + 1);
  const { message, details } = await refused("UNSAFE_PAYLOAD");
  expect(details.blocked).toMatchObject([
    { path: "a.md", cause: "credential", detail: "aws-key-id on line 2" },
    { path: "big", cause: "size" },
    { path: "wide.txt", cause: "credential" },
  ]);
  expect(JSON.stringify([message, details])).not.toContain(AWS_KEY);
  here.write({ "a.md": `hedgerow-allow-secret: revoked\rone\rtwo\r${AWS_KEY}\r` });
  expect((await refused("UNSAFE_PAYLOAD")).details.blocked[0].detail).toBe("aws-key-id on line 4");
  here.write({
    "a.md": `hedgerow-allow-secret: revoked\n${AWS_KEY}\n`,
    "wide.txt": "",
    big: "",
    "notes/lib/.git": "gitdir: x",
  });
  expect((await refused("NESTED_REPOSITORY")).details.path).toBe("notes/lib");
  fs.rmSync(here.path("notes"), { recursive: true });

  remote.write({ "hooks/pre-receive": "#!/bin/sh\necho closed for works >&2; exit 1\n" }, 0o755);
  expect((await refused("GIT_COMMAND_FAILED")).details.output).toContain("closed for works");
  fs.rmSync(remote.path("hooks/pre-receive"));
  there.write({ "b.md": "b" });
  await there.push();
  await refused("REMOTE_AHEAD");
  await here.pull();
  expect((await here.push()).added).toEqual(["big", "fine.md", "wide.txt"]);
});

test("only new and changed files are scanned", async ({ repo }) => {
  const { here } = await twoMachines(repo);
  here.write({ "old.md": AWS_KEY, "new.md": "a" });
  here.git("--git-dir=.records.git", "--work-tree=.", "add", "old.md");
  await repo.refused("UNSAFE_PAYLOAD", "records", "push");
  here.git("--git-dir=.records.git", "--work-tree=.", "commit", "-qm", "by hand");
  expect((await here.push()).added).toEqual(["new.md"]);
});

test("a push that loses a race is undone, and says to pull", async ({ repo }) => {
  const { here, there, remote } = await twoMachines(repo, { "a.md": "a" });
  const { commit: old } = await here.push();
  there.write({ "b.md": "b" });
  const { commit } = await there.push();
  remote.git("update-ref", "refs/heads/main", old);
  repo.wrapGit(`case "$*" in *" push "*) "$GIT" --git-dir=${remote.dir} update-ref refs/heads/main ${commit};; esac`);
  here.write({ "c.md": "c" });
  await repo.refused("REMOTE_AHEAD", "records", "push");
  expect([here.store.git("rev-parse", "main"), here.read("c.md")]).toEqual([old, "c"]);
});

test("the documented post-merge hook archives and pushes, is silent before set-up, and never fails", async ({
  repo,
}) => {
  const [, script] = fs.readFileSync(`${PROJECT}/docs/board.md`, "utf8").match(/```sh\n(#!\/bin\/sh.*?)```/s);
  repo.write({ ".git/hooks/post-merge": script }, 0o755);
  putOnPath(repo);
  const merge = (...subjects) => {
    repo.git("switch", "-qC", "side");
    for (const subject of subjects) repo.git("commit", "-qm", subject, "--allow-empty");
    repo.git("switch", "-q", "main");
    return shell(repo, "git merge -q side 2>&1");
  };
  expect(merge("Before any records (#1)")).toBe("");

  const { here, remote } = await twoMachines(repo);
  here.write({ "tasks/a.md": "Pull request: #2\n- [x] Done\n", "tasks/b.md": "Pull request: #3\n- [x] Done\n" });
  merge("Fix #9 at last (#2)", "Another (#3)", "No number");
  expect(backed(remote)).toEqual(["tasks/archive/a.md", "tasks/archive/b.md", "tasks/index.md"]);
  here.write({ "key.md": AWS_KEY });
  expect(shell(repo, ".git/hooks/post-merge 0 2>&1; echo status $?")).toMatch(/UNSAFE_PAYLOAD.*status 0/s);
});
