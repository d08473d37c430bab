import fc from "fast-check";
import { expect } from "vitest";
import { isBranchName, listBranchCopies, resolveCommit, updateRefs } from "../../src/git/refs.ts";
import { isOn, readSettings, subsections } from "../../src/git/settings.ts";
import { shell } from "../support/project.ts";
import { test } from "../support/world.ts";

test("isBranchName agrees with git check-ref-format", ({ repo }) => {
  const piece = fc.oneof(
    { weight: 4, arbitrary: fc.constantFrom("a", "é", "/", ".", "-", "@", "{", "HEAD", ".lock") },
    { weight: 1, arbitrary: fc.constantFrom(..." ~^:?*[]\\\t\u007f$") },
  );
  // Git reads a lone @ as HEAD wherever a revision is expected, although it allows the name.
  const names = fc.sample(fc.string({ unit: piece, maxLength: 4 }), 500).filter((name) => name !== "@");
  repo.top.write({ names: names.map((name) => `${name}\n`).join("") });
  const verdicts = shell(
    repo.top,
    'while IFS= read -r name; do git check-ref-format --branch "$name" &>/dev/null; echo $?; done < names',
  ).split("\n");
  expect(names.filter((name, index) => isBranchName(name) !== (verdicts[index] === "0"))).toEqual([]);
  expect(names.filter(isBranchName).length).toBeGreaterThan(50);
});

test("only a commit resolves, and no revision is taken for an option", async ({ repo }) => {
  const [scope, head] = [repo.context(repo.dir), repo.git("rev-parse", "HEAD")];
  repo.git("tag", "-am", "one", "v1");
  for (const revision of ["main", "v1", ":/start", head.slice(0, 8)])
    expect(await resolveCommit(scope, revision)).toBe(head);
  for (const revision of [
    "",
    "nothing",
    "--all",
    "^main",
    "main..main",
    "HEAD^{tree}",
    "HEAD:README.md",
    "@{9}",
    "f".repeat(40),
  ])
    expect(await resolveCommit(scope, revision), revision).toBeUndefined();
});

test("ref updates apply together or not at all", async ({ repo }) => {
  const [scope, first] = [repo.context(repo.dir), repo.git("rev-parse", "HEAD")];
  repo.gitCommit({ "new.txt": "" });
  const updates = [
    { name: "refs/heads/new", from: null, to: first },
    { name: "refs/heads/main", from: first, to: null },
  ];
  await expect(updateRefs(scope, "test", updates)).rejects.toMatchObject({ code: "GIT_COMMAND_FAILED" });
  expect(repo.git("branch", "--format=%(refname:short)")).toBe("main");
});

test("a branch's copies leave out branches that only end or start like it", async ({ repo }) => {
  for (const name of ["heads/fix", "remotes/origin/fix", "remotes/origin/old/fix", "remotes/fork/fix/more"])
    repo.git("update-ref", `refs/${name}`, "HEAD");
  const copies = await listBranchCopies(repo.context(repo.dir), "fix");
  expect(copies.map(({ name }) => name)).toEqual(["refs/heads/fix", "refs/remotes/origin/fix"]);
});

test("settings are read as Git reads them", async ({ repo }) => {
  repo.write({
    ".git/config": `${repo.read(".git/config")}[A]\nBare\noff = yes\noff = 0\n[remote "My.Fork"]\nurl = "a\\nb"\n`,
  });
  const settings = await readSettings(repo.context(repo.dir));
  expect(["a.bare", "a.off", "a.unset"].map((key) => isOn(settings, key))).toEqual([true, false, false]);
  expect([subsections(settings, "remote", "url"), settings.get("remote.My.Fork.url")]).toEqual([["My.Fork"], "a\nb"]);
});
