import fs from "node:fs";
import { expect } from "vitest";
import { MIGRATIONS } from "../../src/store/migrations.ts";
import { openStore } from "../../src/store/open.ts";
import { connect } from "../../src/store/sqlite.ts";
import { test } from "../support/world.ts";

const STORE = ".git/hedgerow/registry.db";
const addColour = ({ text }) => `ALTER TABLE sessions ADD COLUMN colour ${text} NOT NULL DEFAULT 'green'`;

async function opened(repo, migrations, work = () => {}) {
  const { store, ...versions } = await openStore(repo.context(repo.dir), repo.path(".git/hedgerow"), true, migrations);
  try {
    return { ...versions, found: await work(store) };
  } finally {
    store.close();
  }
}

/** Leaves everything in the store's own file, and nothing in its log. */
function runSql(file, sql = "") {
  const connection = connect(file);
  connection.exec(`${sql}; PRAGMA wal_checkpoint(TRUNCATE)`);
  connection.close();
}

test("reading a repository creates no store", async ({ repo }) => {
  for (const argv of [["status"], ["log"], ["session", "list"], ["doctor"]]) await repo.run(...argv);
  expect(await repo.run("migrate")).toMatchObject({ from_version: null, migrated: false });
  expect(repo.exists(".git/hedgerow")).toBe(false);
});

test.for([
  ["empty", "REGISTRY_CORRUPT", (file) => fs.truncateSync(file)],
  ["text", "REGISTRY_CORRUPT", (file) => fs.writeFileSync(file, "not a database\n".repeat(100))],
  ["cut short", "REGISTRY_CORRUPT", (file) => fs.truncateSync(file, 5000)],
  ["overwritten", "REGISTRY_CORRUPT", (file) => fs.writeFileSync(file, fs.readFileSync(file).fill(0xff, 4096))],
  ["another program's", "REGISTRY_CORRUPT", (file) => runSql(file, "PRAGMA user_version = 0")],
  ["short of a table", "REGISTRY_CORRUPT", (file) => runSql(file, "DROP TABLE sessions")],
  ["newer", "UNSUPPORTED_REGISTRY_VERSION", (file) => runSql(file, "PRAGMA user_version = 999")],
])("a store that is %s gives %s, and is left as it is", async ([, code, damage], { repo }) => {
  await repo.session("ann");
  runSql(repo.path(STORE));
  damage(repo.path(STORE));
  const before = fs.readFileSync(repo.path(STORE));

  for (const argv of [["status"], ["session", "create", "bob"], ["gc", "--apply"]])
    expect((await repo.refused(code, ...argv)).message).toContain(repo.path(STORE));
  await repo.refused("DOCTOR_FAILED", "doctor", "--fix");
  expect(fs.readFileSync(repo.path(STORE)).equals(before)).toBe(true);
  expect(repo.git("branch", "--list", "bob")).toBe("");
});

test("the advice for a damaged store gets the work back", async ({ repo }) => {
  const ann = await repo.session("ann");
  ann.write({ "draft.txt": "work" });
  fs.truncateSync(repo.path(STORE));
  expect((await repo.refused("REGISTRY_CORRUPT", "status")).message).toContain("--adopt");

  fs.renameSync(repo.path(STORE), repo.top.path("aside.db"));
  await repo.run("session", "create", "ann", "--adopt");
  expect((await ann.run("checkpoint")).paths.untracked).toEqual(["draft.txt"]);
});

test("the write-ahead log stays short, one process after another", async ({ repo }) => {
  const { worktree } = (await repo.cli("session", "create", "ann")).json;
  for (let round = 0; round < 6; round++) {
    const files = Array.from({ length: 300 }, (_, index) => `${"x".repeat(100)}/${round}-${index}.ts`);
    expect((await repo.at(worktree).cli("session", "claim", ...files)).status).toBe(0);
    expect(fs.statSync(repo.path(`${STORE}-wal`), { throwIfNoEntry: false })?.size ?? 0).toBeLessThanOrEqual(
      512 * 1024,
    );
  }
  expect((await repo.run("session", "claims")).total).toBe(1800);
});

test("a store that cannot be opened is unavailable", async ({ repo }) => {
  fs.mkdirSync(repo.path(STORE, "folder"), { recursive: true });
  await repo.refused("STORE_UNAVAILABLE", "status");
});

test("a later version migrates the store once, however many open it, and keeps its rows", async ({ repo }) => {
  await repo.session("ann");
  const read = (store) => store.all("SELECT branch, colour FROM sessions");
  const all = await Promise.all([1, 2, 3].map(() => opened(repo, [...MIGRATIONS, addColour], read)));
  expect(all[0]).toMatchObject({ foundVersion: MIGRATIONS.length, version: MIGRATIONS.length + 1 });
  for (const { found } of all) expect(found).toEqual([{ branch: "ann", colour: "green" }]);
  await repo.refused("UNSUPPORTED_REGISTRY_VERSION", "migrate");
});

test("a migration that fails leaves the store at its old version, whole", async ({ repo }) => {
  await repo.session("ann");
  await expect(opened(repo, [...MIGRATIONS, addColour, () => "NOT SQL"])).rejects.toThrow("syntax error");
  expect(await repo.run("migrate")).toMatchObject({ from_version: MIGRATIONS.length, migrated: false });
  expect((await opened(repo, [...MIGRATIONS, addColour])).foundVersion).toBe(MIGRATIONS.length);
});

test("a write that throws is rolled back, and rival writers lose no update", async ({ repo }) => {
  const counter = [() => "CREATE TABLE counter (n INTEGER); INSERT INTO counter VALUES (0)"];
  const increment = async (tx) => tx.run("UPDATE counter SET n = ?", (await tx.get("SELECT n FROM counter")).n + 1);
  const writer = (store) =>
    Promise.allSettled([
      store.write(increment),
      store.write((tx) => increment(tx).then(() => Promise.reject(new Error("no")))),
      store.write(increment),
    ]);
  await Promise.all(Array.from({ length: 8 }, () => opened(repo, counter, writer)));
  expect((await opened(repo, counter, (store) => store.get("SELECT n FROM counter"))).found).toEqual({ n: 16 });
});
