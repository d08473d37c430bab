import fs from "node:fs";
import { expect } from "vitest";
import { test } from "../support/world.ts";

const NAMES = [
  ...["\nfirst", "new\nline", "last\n", "tab\there", "cr\r", "esc\x1b[31m", "'single'", '"double"', "back\\slash"],
  ...["-dash", "--all", ":colon", ":(top)magic", ":!not", "*", "a?c", "**", "[id]", "{a,b}", "#hash", "$(true)", "%s"],
  ...[
    " lead",
    "trail ",
    "two  spaces",
    "🌿",
    "nfc-é",
    "nfd-e\u0301",
    "\ufeffbom",
    "\ufffd",
    "HEAD",
    "main",
    "__proto__",
  ],
].map((name, index) => (index % 5 === 4 ? `${name}/${name}` : name));
const inGitOrder = (names) => names.toSorted((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
const filled = (text) => Object.fromEntries(NAMES.map((name) => [name, `${text}\n`]));

test("any name can be claimed, authorized, diffed and committed on its own", async ({ repo }) => {
  const ann = await repo.session("ann");
  ann.gitCommit(filled("old"));
  ann.write(filled("new"));
  for (const name of NAMES) {
    await ann.run("session", "claim", "--", name);
    await ann.run("authorize", "--operation", "commit", `--resource=${name}`);
    expect((await ann.run("diff", `--path=${name}`)).stats).toMatchObject([{ path: name, additions: 1 }]);
    expect((await ann.run("commit", "-m", "one", `--resource=${name}`, "--partial")).resources).toEqual([name]);
  }
});

test("names from Git are files, and pass through every report and a push", async ({ repo }) => {
  repo.addOrigin();
  const [ann, bob] = await repo.sessions("ann", "bob");
  await bob.claim("abc");
  ann.write(filled("x"));
  const sorted = inGitOrder(NAMES);
  expect((await ann.run("evidence", "snapshot")).paths.untracked).toEqual(sorted);
  const made = await ann.run("commit", "--all", "-m", "all");
  expect([made.resources, new Set(made.claims_taken.map(({ kind }) => kind))]).toEqual([sorted, new Set(["file"])]);
  expect((await ann.run("checkpoint")).in_claim).toEqual(sorted);
  expect((await ann.run("push", "-u")).resources).toEqual(sorted);
  expect((await ann.run("session", "release", "--force", "--", ...NAMES)).unlanded_paths).toEqual(sorted);
});

test("a name that is not UTF-8 is refused by name, changed or committed", async ({ repo }) => {
  repo.addOrigin();
  const ann = await repo.session("ann");
  fs.writeFileSync(Buffer.concat([Buffer.from(ann.path("caf")), Buffer.from([0xe9])]), "x");
  const refuses = async (...lines) => {
    for (const line of lines)
      expect((await ann.refused("GIT_STATE_AMBIGUOUS", ...line.split(" "))).details.path).toBe("caf\\xe9");
  };
  await refuses("checkpoint", "evidence snapshot", "diff --path .", "commit --all -m x");
  ann.gitCommit();
  await refuses("checkpoint", "diff --path . --from main --to ann", "push -u");
});

test("a commit message that is not UTF-8 is no obstacle", async ({ repo }) => {
  const ann = await repo.session("ann");
  ann.write({ "a.ts": "x" });
  repo.top.write({ message: Buffer.from("caf\xe9", "latin1") });
  ann.git("add", "-A");
  ann.git("-c", "i18n.commitEncoding=unknown", "commit", "-qF", repo.top.path("message"));
  expect((await ann.run("checkpoint")).out_of_claim).toEqual(["a.ts"]);
});

test("a name that Git will not hold stops the commit instead of dropping out", async ({ repo }) => {
  const ann = await repo.session("ann");
  ann.write({ "git~1": "x", "a.ts": "x" });
  expect((await ann.refused("COMMIT_STAGING_FAILED", "commit", "--all", "-m", "x")).message).toContain("git~1");
  expect(ann.git("status", "--porcelain")).toBe("?? a.ts\n?? git~1");
});
