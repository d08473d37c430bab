import { expect } from "vitest";
import { parseConfig } from "../../src/contract/config.ts";
import { LIMITS } from "../../src/contract/limits.ts";
import { test } from "../support/world.ts";

const parse = (content) => parseConfig(Buffer.from(content), "hedgerow.json");

test("a file with a BOM, CRLF and blank lines reads like a clean one", () => {
  expect(parse('\ufeff\r\n{\r\n\r\n\t"target": "trunk"\r\n}\r\n\r\n')).toEqual({ target: "trunk" });
});

test.for([
  ['{"traget": "main"}', 'unknown key "traget". Did you mean target?'],
  ['{"Target": "main"}', "Did you mean target?"],
  ['{"target": 1}', '"target" must be string (got 1)'],
  ['{"target": ""}', '"target" must not be empty'],
  ['{"disposable": "dist"}', '"disposable" must be Array'],
  ['{"disposable": ["dist", null]}', '"disposable.1" must be string'],
  ['{"target": "main",}', "not valid JSON"],
  ["", "not valid JSON"],
  [Buffer.from('{"worktree_root": "café"}', "latin1"), "utf-8"],
  ["[]", "one JSON object"],
  ["null", "one JSON object"],
])("%s is refused with its cause", ([content, cause]) => {
  expect(() => parse(content)).toThrow(
    expect.objectContaining({ code: "INVALID_CONFIG", message: expect.stringContaining(cause) }),
  );
});

test("a faulty or oversized file refuses a create, and changes nothing", async ({ repo }) => {
  repo.write({ "hedgerow.json": '{"nope": 1}' });
  expect((await repo.refused("INVALID_CONFIG", "session", "create", "ann")).details.key).toBe("nope");
  repo.write({ "hedgerow.json": `{}${" ".repeat(LIMITS.config_bytes)}` });
  expect((await repo.refused("LIMIT_EXCEEDED", "session", "create", "ann")).details.limit).toBe("config_bytes");
  expect([repo.git("branch", "--list", "ann"), repo.exists(".git/hedgerow")]).toEqual(["", false]);
});

test("the main checkout's file counts, and never a session's", async ({ repo }) => {
  repo.git("branch", "trunk");
  repo.write({ "hedgerow.json": '{"target": "trunk", "worktree_root": "../trees"}' });
  const ann = await repo.session("ann");
  await ann.commit({ "hedgerow.json": '{"target": "ann", "worktree_root": "../elsewhere"}' });
  expect(await ann.run("session", "create", "bob")).toMatchObject({
    target: "trunk",
    worktree: repo.top.path("trees/bob"),
  });
});

test("a bare repository's file is read from the target branch", async ({ repo }) => {
  repo.configure({ target: "trunk", worktree_root: "../from-head" });
  repo.git("switch", "-qc", "trunk");
  repo.configure({ worktree_root: "../from-target" });
  repo.git("switch", "-q", "main");
  const bare = repo.addOrigin();

  const ann = await bare.run("session", "create", "ann");
  expect(ann).toMatchObject({ target: "trunk", worktree: repo.top.path("from-target/ann") });
  repo.at(ann.worktree).gitCommit({ "hedgerow.json": "broken" });
  expect((await repo.at(ann.worktree).run("session", "create", "bob")).worktree_root).toBe(ann.worktree_root);
});
