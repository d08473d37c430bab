import fs from "node:fs";
import { expect } from "vitest";
import { hookFindings, withoutClients } from "../support/stand-ins.ts";
import { test as base, hasProgram } from "../support/world.ts";

const test = base.extend({ repo: ({ makeWorld }, use) => use(withoutClients(makeWorld())) });

/** Hooks that log their name, and for a push what Git told them. */
function usersHooks({ top }, folder) {
  const log = `>> '${top.path("log")}'`;
  return {
    [`${folder}/pre-commit`]: `#!/bin/sh\necho pre-commit ${log}\n[ ! -e veto ]\n`,
    [`${folder}/commit-msg`]: `#!/bin/sh\necho commit-msg ${log}\n`,
    [`${folder}/pre-push`]: `#!/bin/sh\nread -r ref _\necho pre-push $1 $ref ${log}\n`,
  };
}

const LAYOUTS = {
  "hooks in .git/hooks": (repo) => repo.write(usersHooks(repo, ".git/hooks"), 0o755),
  "an absolute hooks path": (repo) => {
    repo.top.write(usersHooks(repo, "team's hooks"), 0o755);
    repo.git("config", "core.hooksPath", repo.top.path("team's hooks"));
  },
  "a relative hooks path": (repo) => {
    repo.write(usersHooks(repo, ".githooks"), 0o755);
    repo.gitCommit();
    repo.git("config", "core.hooksPath", ".githooks");
  },
  "a global hooks path": (repo) => {
    repo.top.write(usersHooks(repo, "home/hooks"), 0o755);
    repo.git("config", "--global", "core.hooksPath", "~/hooks");
  },
};

test.for(Object.keys(LAYOUTS))("beside %s, both the checks and the user's hooks run", async (layout, { repo }) => {
  LAYOUTS[layout](repo);
  repo.addOrigin();
  const config = repo.read(".git/config");
  await repo.run("init", "--git-hooks");
  const [ann, bob] = await repo.sessions("ann", "bob");
  ann.gitCommit({ "README.md": "ann\n" });
  ann.git("push", "-q", "origin", "ann");
  expect(repo.top.read("log")).toBe("pre-commit\ncommit-msg\npre-push origin refs/heads/ann\n");
  for (const folder of [bob, repo]) expect(() => folder.gitCommit({ "README.md": "mine\n" })).toThrow("held by ann");
  expect(() => ann.gitCommit({ veto: "" })).toThrow("git commit");
  expect([await hookFindings(repo), (await repo.run("init", "--git-hooks")).changes]).toEqual([[], []]);

  await repo.run("init", "--remove");
  expect([repo.read(".git/config"), repo.exists(".git/hedgerow/hooks")]).toEqual([config, false]);
  repo.top.write({ log: "" });
  bob.gitCommit();
  expect(repo.top.read("log")).toBe("pre-commit\ncommit-msg\n");
});

test("commit -a, a commit of one path and a push all obey the claims", async ({ repo }) => {
  repo.addOrigin();
  await repo.run("init", "--git-hooks");
  const [ann, bob] = await repo.sessions("ann", "bob");
  await ann.claim("README.md");
  bob.write({ "README.md": "bob\n", "src/b.ts": "bob\n" });
  expect(() => bob.git("commit", "-am", "both")).toThrow("held by ann");
  bob.git("commit", "-m", "free", "src/b.ts");
  await ann.refused("RESOURCE_CLAIM_CONFLICT", "session", "claim", "src/b.ts");
  expect(() => bob.git("push", "origin", "bob:main")).toThrow("PROTECTED_BRANCH");
  bob.git("commit", "--no-verify", "-am", "unchecked");
  expect(() => bob.git("push", "origin", "bob")).toThrow("held by ann");
});

test("a merge is not blamed for what it takes in", async ({ repo }) => {
  const [ann, bob] = await repo.sessions("ann", "bob");
  repo.gitCommit({ "README.md": "newer\n" });
  await ann.claim("README.md");
  await bob.commit({ "src/b.ts": "bob\n" });
  await repo.run("init", "--git-hooks");
  bob.git("merge", "--no-commit", "main");
  bob.git("commit", "-m", "take in main");
  repo.git("merge", "--no-ff", "--no-commit", "bob");
  repo.git("commit", "-m", "take in bob");
  expect(repo.read("src/b.ts")).toBe("bob\n");
});

test("Hedgerow's own commit, push and landing pass its hooks", async ({ repo }) => {
  const origin = repo.addOrigin();
  LAYOUTS["hooks in .git/hooks"](repo);
  await repo.run("init", "--git-hooks");
  const ann = await repo.session("ann");
  await ann.commit({ "README.md": "ann\n" });
  await ann.run("push", "--create-upstream");
  await ann.run("land", "--push");
  expect(origin.git("show", "main:README.md")).toBe("ann");
});

test("lines that the user adds to a hook get its input, and outlast Hedgerow's", async ({ repo }) => {
  repo.addOrigin();
  await repo.run("init", "--git-hooks");
  const added = "cat > ../pushed\n";
  fs.appendFileSync(repo.path(".git/hooks/pre-push"), added);
  expect((await repo.run("init", "--git-hooks")).changes).toEqual([]);
  repo.git("push", "origin", "main:copy");
  expect(repo.top.read("pushed")).toMatch(/^refs\/heads\/main \w+ refs\/heads\/copy 0+\n$/);
  await repo.run("init", "--remove", "--git-hooks");
  expect([repo.read(".git/hooks/pre-push"), repo.exists(".git/hooks/pre-commit")]).toEqual([
    `#!/bin/sh\n${added}`,
    false,
  ]);
});

test("a moved repository still runs the user's hooks, and init brings back the checks", async ({ repo }) => {
  LAYOUTS["hooks in .git/hooks"](repo);
  await repo.run("init", "--git-hooks");
  const moved = repo.top.at(`it's "moved"`);
  fs.renameSync(repo.dir, moved.dir);
  moved.gitCommit({ "README.md": "moved\n" });
  expect(repo.top.read("log")).toBe("pre-commit\ncommit-msg\n");
  expect(await hookFindings(moved)).toEqual([expect.stringContaining("may skip Hedgerow's checks")]);
  await moved.run("init");
  await moved.run("session", "create", "ann");
  await moved.run("session", "claim", "README.md", "--session", "ann");
  expect(() => moved.gitCommit({ "README.md": "held\n" })).toThrow("held by ann");
});

test("doctor notices a hooks path that is set later", async ({ repo }) => {
  await repo.run("init", "--git-hooks");
  LAYOUTS["an absolute hooks path"](repo);
  expect(await hookFindings(repo)).toEqual([expect.stringContaining("may skip Hedgerow's checks")]);
  await repo.run("init", "--git-hooks");
  expect([await hookFindings(repo), repo.exists(".git/hooks/pre-commit")]).toEqual([[], false]);
});

test("a hooks folder that is a link into the checkout is not written to", async ({ repo }) => {
  repo.gitCommit({ "hooks/README": "" });
  fs.rmSync(repo.path(".git/hooks"), { recursive: true, force: true });
  fs.symlinkSync("../hooks", repo.path(".git/hooks"));
  await repo.run("init", "--git-hooks");
  expect(repo.git("status", "--porcelain")).toBe("");
});

test.skipIf(!hasProgram("git-lfs")).for(["before", "after"])(
  "a push uploads large files when LFS came %s the checks",
  async (when, { repo }) => {
    const origin = repo.addOrigin();
    repo.git("lfs", "install", ...(when === "after" ? ["--skip-repo"] : []));
    await repo.run("init", "--git-hooks");
    const ann = await repo.session("ann");
    ann.gitCommit({ ".gitattributes": "*.bin filter=lfs -text\n", "big.bin": "large" });
    ann.git("push", "-q", "origin", "ann");
    expect(fs.readdirSync(origin.path("lfs/objects"))).toHaveLength(1);
  },
);
