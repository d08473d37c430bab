import fs from "node:fs";
import { expect } from "vitest";
import { denial, edit, held, patch, writeEvent } from "../support/hook-events.ts";
import { follow } from "../support/next-actions.ts";
import { test } from "../support/world.ts";

test("a free path is claimed exclusively, or for writing beside a reader", async ({ repo }) => {
  const [ann, bob] = await repo.sessions("ann", "bob");
  await bob.claim("src/b.ts", "read");
  await ann.claim("README.md", "read");
  for (const file of ["src/a.ts", "src/a.ts", "src/b.ts", "README.md"])
    expect((await edit(ann, file)).output).toBe(null);
  expect(await held(ann)).toEqual({
    "src/a.ts": "exclusive-write",
    "src/b.ts": "write",
    "README.md": "exclusive-write",
  });
});

test("a held path names its holder, and the suggested command works from the agent's folder", async ({ repo }) => {
  const [ann, bob, cy] = await repo.sessions("ann", "bob", "cy");
  await cy.claim("src/b.ts", "read");
  for (const [file, shell] of [
    ["src/a.ts", bob.at("src")],
    ["src/b.ts", repo.at("src")],
    ["-new", repo.top],
  ]) {
    await edit(ann, file);
    const refusal = await denial(edit(shell, bob.path(file)));
    expect(refusal.message).toContain(`${file} is held by ann`);
    await ann.run("session", "release", `./${file}`, "--force");
    await follow(shell, refusal, "wait-for-claim");
  }
  expect(Object.keys(await held(bob)).sort()).toEqual(["-new", "src/a.ts", "src/b.ts"]);
});

test("a session is sent home from the main checkout and from a sibling, except for notes", async ({ repo }) => {
  const [ann, bob] = await repo.sessions("ann", "bob");
  for (const other of [repo, bob]) {
    const refusal = await denial(edit(ann, other.path("src/b.ts")));
    expect(refusal.message).toContain(`Edit ${ann.path("src/b.ts")} instead`);
    await follow(ann, refusal, "show-session");
    await edit(ann, other.path(".hedgerow/notes/plan.md"));
  }
  await denial(edit(ann, repo.path(".git/config")));
  await denial(edit(ann, ".git"));
  expect([await held(ann), await held(bob)]).toEqual([{}, {}]);
});

test("from the main checkout, a worktree is judged as its session, and the rest by what sessions write", async ({
  repo,
}) => {
  const ann = await repo.session("ann");
  await ann.claim("README.md", "read");
  await edit(repo, ann.path("src/a.ts"));
  await edit(repo, "README.md");
  expect((await denial(edit(repo, "src/a.ts"))).message).toContain("held by ann");
  expect(await held(ann)).toEqual({ "README.md": "read", "src/a.ts": "exclusive-write" });
});

test("outside the repository, and where Hedgerow is not in use, everything passes and nothing is made", async ({
  repo,
  makeWorld,
}) => {
  const [ann, other] = [await repo.session("ann"), makeWorld()];
  await edit(ann, repo.top.path("new/scratch.txt"));
  await edit(ann, other.path("src/a.ts"));
  await edit(other, "src/a.ts");
  expect([await held(ann), other.exists(".git/hedgerow")]).toEqual([{}, false]);
});

test("ignored and shared files need no claim, even under another's", async ({ repo }) => {
  repo.configure({ shared: { "CHANGELOG.md": { merge: "union" } } });
  const [ann, bob] = await repo.sessions("ann", "bob");
  await ann.claim("**");
  for (const folder of [bob, repo])
    for (const file of [".env", "node_modules/x/y.js", "CHANGELOG.md"]) await edit(folder, file);
  expect(await held(bob)).toEqual({});
});

test("a submodule's files are its parent's, and its own ignore rules count", async ({ repo, makeWorld }) => {
  repo.git("submodule", "add", "-q", makeWorld({ a: "", ".gitignore": "out\n" }).dir, "lib");
  repo.gitCommit();
  const [ann, bob] = await repo.sessions("ann", "bob");
  ann.git("submodule", "update", "-q", "--init");
  await patch(ann.at("lib"), "*** Update File: a", "*** Add File: out", "*** Add File: ../.env");
  expect(await held(ann)).toEqual({ "lib/a": "exclusive-write" });
  await denial(edit(bob, "lib/a"));
  await denial(edit(ann, repo.path("lib/b")));
});

test("where case is folded, another spelling is the same file", async ({ repo }) => {
  repo.git("config", "core.ignorecase", "true");
  const [ann, bob] = await repo.sessions("ann", "bob");
  await edit(ann, "src/a.ts");
  for (const folder of [bob, repo]) await denial(edit(folder, "SRC/A.ts"));
});

test("an odd name is one file, never a pattern", async ({ repo }) => {
  const [ann, bob] = await repo.sessions("ann", "bob");
  const names = ["*.md", "[id].tsx", ":(top)x", "a\nb", "a\\b", " é 😀 ", "--help", "{a,b}", "Makefile"];
  for (const name of names) {
    await edit(ann, name);
    await denial(edit(bob, name));
  }
  expect(Object.keys(await held(ann)).sort()).toEqual(names.sort());
  await edit(bob, "README.md");
});

test("an edit through a link is judged by the file that it changes", async ({ repo }) => {
  const [ann, bob] = await repo.sessions("ann", "bob");
  bob.write({ "src/deep/file": "" });
  const links = {
    file: "src/a.ts",
    dangling: "src/new.ts",
    deep: "src/deep",
    main: repo.dir,
    out: repo.top.path("home"),
    ".env": repo.path(".env"),
  };
  for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, bob.path(name));
  fs.symlinkSync(bob.dir, repo.top.path("in"));
  await ann.claim("src/");

  for (const file of ["file", "dangling", "deep/../a.ts", repo.top.path("in/src/a.ts")])
    expect((await denial(edit(bob, file))).message, file).toMatch(/^src\/\w+\.ts is held by ann/);
  expect((await denial(edit(bob, "main/README.md"))).message).toContain(`Edit ${bob.path("README.md")} instead`);
  expect((await denial(edit(bob, ".env"))).message).toContain("Replace the link with a copy");
  await edit(bob, "out/notes.txt");
  await patch(bob, "*** Delete File: file");
  expect(await held(bob)).toEqual({ file: "exclusive-write" });
});

test("a patch is claimed whole or not at all", async ({ repo }) => {
  const [ann, bob] = await repo.sessions("ann", "bob");
  const lines = ["*** Add File: new.ts", "*** Update File: b.ts", "*** Move to: ../moved.ts", "*** Delete File: a.ts"];
  await ann.claim("moved.ts");
  await denial(patch(bob.at("src"), ...lines));
  await denial(patch(bob, "*** Add File: new.ts", `*** Add File: ${repo.path("new.ts")}`));
  expect(await held(bob)).toEqual({});
  await ann.verb("close");
  await patch(bob.at("src"), ...lines);
  expect(Object.keys(await held(bob)).sort()).toEqual(["moved.ts", "src/a.ts", "src/b.ts", "src/new.ts"]);
});

test("of rival first edits, one passes in silence and the others are told who won", async ({ repo }) => {
  const sessions = await repo.sessions("ann", "bob", "cy", "di");
  const ends = await Promise.all(
    sessions.map((session) => repo.start(["hook", "claude"], { input: writeEvent(session, "src/a.ts") })),
  );
  expect(ends.map(({ status }) => status).sort()).toEqual([0, 2, 2, 2]);
  const winner = sessions[ends.findIndex(({ status }) => status === 0)];
  for (const { status, stdout, stderr } of ends)
    expect([stdout, stderr]).toEqual(["", status === 0 ? "" : expect.stringContaining(`held by ${winner.branch}`)]);
});

test("a dangling link is followed as the kernel would follow it", async ({ repo }) => {
  const ann = await repo.session("ann");
  ann.write({ "src/deep/keep": "" });
  fs.symlinkSync("src/deep", ann.path("hop"));
  fs.symlinkSync("hop/../new.ts", ann.path("link"));
  await edit(ann, "link");
  expect(Object.keys(await held(ann))).toEqual(["src/new.ts"]);
});
