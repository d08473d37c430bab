import fs from "node:fs";
import { expect } from "vitest";
import { contentsOf } from "../support/records.ts";
import { test } from "../support/world.ts";

const daysAgo = (days) => new Date(Date.now() - days * 86_400_000);
const age = (folder, name, days) => fs.lutimesSync(folder.path(name), daysAgo(days), daysAgo(days));

test("ordinals count on from the highest of both kinds, and only a claim takes one", async ({ repo }) => {
  const ordinal = async (...args) => (await repo.run("records", "ordinal", ...args)).ordinal;
  expect([await ordinal("intake", "a"), await ordinal("groundwork", "a")]).toEqual(["01", "01"]);
  expect([repo.exists(".hedgerow"), repo.exists(".git/hedgerow")]).toEqual([false, false]);
  repo.write({ ".hedgerow/intake/02-a/x": "", ".hedgerow/groundwork/98-b/x": "", ".hedgerow/intake/notes/x": "" });
  expect(await repo.run("records", "ordinal", "intake", "c-2", "--claim")).toMatchObject({
    ordinal: "99",
    path: ".hedgerow/intake/99-c-2",
  });
  fs.rmdirSync(repo.path(".hedgerow/intake/99-c-2"));
  expect(await ordinal("groundwork", "d")).toBe("100");
  repo.write({ ".hedgerow/groundwork/archive/120-e/x": "" });
  expect(await ordinal("groundwork", "d")).toBe("121");

  await repo.refused("UNKNOWN_KIND", "records", "ordinal", "plans", "a");
  await repo.refused("MISSING_ARGUMENT", "records", "ordinal", "intake");
  for (const slug of ["Big", "a--b", "a-", "../a", "a b"])
    await repo.refused("INVALID_ARGUMENT", "records", "ordinal", "intake", slug);
});

test("racers for an ordinal all get their own", async ({ repo }) => {
  const claims = ["intake", "groundwork", "intake", "groundwork", "intake"].map((kind) =>
    repo.cli("records", "ordinal", kind, "a", "--claim"),
  );
  expect(
    (await Promise.all(claims))
      .map(({ json }) => json.ordinal)
      .sort()
      .join(),
  ).toBe("01,02,03,04,05");
});

test("size has a row for each backed folder and tmp, largest first", async ({ repo }) => {
  await repo.refused("NO_FOLDER", "records", "size");
  const records = repo.at(".hedgerow");
  fs.mkdirSync(records.dir);
  expect((await repo.run("records", "size")).folders).toEqual([]);
  records.write({
    "plans/a": "1",
    "plans/deep/b": "22",
    "plans/c": "333",
    "tmp/a": "1234567",
    "evidence/a": "x",
    ".records.git/a": "x",
    loose: "x",
  });
  fs.mkdirSync(records.path("empty"));
  age(records, "plans/a", 8);
  fs.utimesSync(records.path("plans/c"), 0, new Date("2020-03-01T20:00:00Z"));
  const { json } = await repo.start(["records", "size", "--json"], { env: { TZ: "Asia/Tokyo" } });
  expect(json.folders).toMatchObject([
    { folder: "tmp", bytes: 7 },
    { folder: "plans", files: 3, bytes: 6, last_7_days: 1, last_30_days: 2, oldest: "2020-03-02" },
    { folder: "empty", files: 0, oldest: null, newest: null },
  ]);
});

test("prune-tmp offers whole units that are old, and deletes only with --write", async ({ repo }) => {
  await repo.refused("NO_FOLDER", "records", "prune-tmp");
  const tmp = repo.at(".hedgerow/tmp");
  const doomed = [
    "exports/a.tar.gz",
    "hooks/h/a",
    "other/deep/a",
    "pr/body/a",
    "pr/review/7-v2.md",
    "pr/review/pr-7.json",
    "render/a/x",
    "runs/a/x",
  ];
  const spared = [
    "handoff/a",
    "pr/poll/a",
    "exports/b.moved.tar.gz",
    "kept/b.moved.tar.gz",
    "loose",
    "pr/review/8-a",
    "pr/review/notes",
    "runs/b/old",
    "mixed/old",
  ];
  const fresh = ["hooks/h/b", "pr/review/8-b", "runs/b/new", "mixed/new"];
  tmp.write(Object.fromEntries([...doomed, ...spared, ...fresh].map((name) => [name, "x"])));
  for (const name of ["empty-old", "empty-new"]) fs.mkdirSync(tmp.path(name));
  for (const name of [...doomed, ...spared, "empty-old"]) age(tmp, name, 15);
  for (const name of fresh) age(tmp, name, 13);

  const { candidates } = await repo.run("records", "prune-tmp");
  expect(candidates.map(({ paths }) => paths.join("+").replaceAll(".hedgerow/tmp/", "")).join(" ")).toBe(
    "empty-old exports/a.tar.gz hooks/h/a other pr/body pr/review/7-v2.md+pr/review/pr-7.json render/a runs/a",
  );
  expect((await repo.run("records", "prune-tmp", "--older-than", "16", "--write")).candidates).toEqual([]);
  expect(Object.keys(contentsOf(tmp.dir))).toEqual([...doomed, ...spared, ...fresh].sort());
  await repo.run("records", "prune-tmp", "--write");
  expect(Object.keys(contentsOf(tmp.dir))).toEqual([...spared, ...fresh].sort());
  expect([tmp.exists("empty-old"), tmp.exists("empty-new")]).toEqual([false, true]);
});

test("prune-tmp follows no link, at any depth", async ({ repo }) => {
  const outside = repo.top.at("outside");
  outside.write({ "a/1": "x", "1": "x" });
  repo.write({ ".hedgerow/tmp/old/x": "", ".hedgerow/tmp/hooks/.keep": "", ".hedgerow/tmp/pr/.keep": "" });
  for (const name of ["runs", "linked", "old/link", "hooks/h", "pr/review"])
    fs.symlinkSync(outside.dir, repo.path(".hedgerow/tmp", name));
  repo.clockSkewMs = 20 * 86_400_000;
  expect((await repo.run("records", "prune-tmp", "--write")).candidates).toMatchObject([
    { paths: [".hedgerow/tmp/old"] },
  ]);
  fs.rmSync(repo.path(".hedgerow/tmp"), { recursive: true });
  fs.symlinkSync(outside.dir, repo.path(".hedgerow/tmp"));
  expect((await repo.run("records", "prune-tmp", "--write")).candidates).toEqual([]);
  expect(contentsOf(outside.dir)).toEqual({ 1: "x", "a/1": "x" });
});
