import fs from "node:fs";
import { expect } from "vitest";
import { render } from "../../src/cli/render.ts";
import { arrange } from "../../src/dashboard/arrange.ts";
import { viewBoard } from "../../src/dashboard/terminal.ts";
import { begin, plan } from "../support/tasks.ts";
import { test, until } from "../support/world.ts";
import { watch } from "./dashboard.ts";

const runStep = (repo, { steps }) => repo.run(...steps.at(-1).command.split(" ").slice(1));

test("an edit that logs no event shows as a conflict, and only its worktree is read again", async ({ repo }) => {
  const [ann, bob] = await repo.sessions("ann", "bob", "cy");
  await ann.claim("new/deep/file.ts");
  bob.write({ "new/deep/file.ts": "bob\n" });
  repo.wrapGit(`case " $* " in *" status "*) echo "$PWD" >> '${repo.top.path("reads")}';; esac`);
  const { sees } = watch(repo);
  await sees(({ conflicts, rows }) => conflicts?.total === 0 && rows.every(({ changed }) => changed !== undefined));
  repo.top.write({ reads: "" });

  ann.write({ "new/deep/file.ts": "ann\n" });
  const { conflicts } = await sees((board) => board.conflicts.total === 1);
  expect(conflicts.paths).toEqual(["new/deep/file.ts"]);
  ann.write({ "new/deep/file.ts": "bob\n" });
  await sees((board) => board.conflicts.total === 0 && board.conflicts.overlaps === 1);
  expect(new Set(repo.top.read("reads").trim().split("\n"))).toEqual(new Set([ann.dir]));

  repo.gitCommit({ "new/deep/file.ts": "main\n" });
  await sees((board) => board.conflicts.total === 2 && board.rows.every(({ behind }) => behind === 1));
});

test("watching takes no lock of Git's, and leaves interrupted work alone", async ({ repo }) => {
  const [ann, bob, cy] = await repo.sessions("ann", "bob", "cy");
  for (const session of [ann, bob]) session.write({ "src/b.ts": `${session.branch}\n` });
  cy.write({ "README.md": "cy\n" });
  repo.hook("pre-commit", `touch '${repo.top.path("committing")}'; sleep 600`);
  const commit = cy.cli("commit", "--all", "-m", "Cut short");
  await until(() => repo.top.exists("committing"));
  process.kill(-commit.pid, "SIGKILL");
  await commit;
  fs.rmSync(repo.path(".git/hooks/pre-commit"));

  const touched = [];
  const watches = fs
    .readdirSync(repo.path(".git/worktrees"))
    .map((name) => fs.watch(repo.path(".git/worktrees", name), (_kind, file) => touched.push(file)));
  const { sees } = watch(repo);
  await sees(({ conflicts }) => conflicts?.total === 1);
  // Git would like to refresh the index for this file.
  ann.write({ "README.md": "hi\n", "other.ts": "" });
  const { timeline } = await sees(({ rows }) => rows.find(({ branch }) => branch === "ann").changed === 2);
  for (const one of watches) one.close();
  expect(touched).toEqual([]);
  expect(timeline.map(({ what }) => what)).not.toContain("commit reconciled");

  for (let round = 0; round < 15; round++) {
    ann.gitCommit({ "src/b.ts": `round ${round}\n` });
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  expect((await repo.run("log")).events.map(({ kind }) => kind)).toContain("commit.reconciled");
});

test("each item's command resolves it", async ({ repo }) => {
  plan(repo, { a: {}, b: { verify: "false" } });
  const [ann, bob] = await repo.sessions("ann", "bob");
  await ann.commit({ "src/b.ts": "ann\n" });
  const [a, b] = [await begin(repo, "a"), await begin(repo, "b")];
  for (const worker of [a, b]) await worker.finish();
  await repo.refused("AUDIT_FAILED", "task", "accept", "b");
  const { sees } = watch(repo);
  fs.rmSync(bob.dir, { recursive: true });

  const board = await sees(({ stuck, ready }) => stuck.length === 2 && ready.length === 2);
  const screen = await render(viewBoard(board, board.rows, 40), { colour: false, now: new Date() });
  expect(screen).toMatch(
    /4 sessions · 2 stuck.*bob +stuck +0 +0 +\?.*stuck b failed its audit on verify.*task retry b/s,
  );
  expect(board.rows.map(({ host }) => host)).toEqual([null, null, null, null]);

  for (const item of [...board.stuck, ...board.ready]) await runStep(repo, item);
  const { ready } = await sees((now) => now.stuck.length === 0 && now.ready[0]?.detail.includes("accepted"));
  await runStep(repo, ready[0]);
  const { trash } = await sees((now) => now.ready.length === 0 && now.trash.total === 2);
  await runStep(repo, { steps: trash.entries });
  await sees((now) => now.trash.total === 1);
});

test("an agent that ends leaves its session ready, stuck or to be closed", async ({ repo }) => {
  repo.configure({ agents: { brief: { command: ["true"] } } });
  const [ann, bob, cy] = await repo.sessions("ann", "bob", "cy");
  await ann.commit({ "src/a.ts": "done\n" });
  bob.write({ "src/b.ts": "half done\n" });
  await Promise.all([ann, bob, cy].map(({ branch }) => repo.start(["start", branch, "--agent", "brief"])));
  const { stuck, ready } = await watch(repo).sees((board) => board.stuck.length > 0);
  expect([...stuck, ...ready].map(({ steps }) => steps[0].command).sort()).toEqual([
    "hedgerow land ann",
    "hedgerow session close cy",
    "hedgerow start bob --agent brief",
  ]);
});

test("work is ready for review until the target holds it, however it got there", async ({ repo }) => {
  plan(repo, { a: {} });
  await repo.run("run");
  expect(await repo.run("task", "list", "--in-review")).toMatchObject({ target: "main", tasks: [{ task: "a" }] });
  const { sees } = watch(repo);
  await sees(({ ready, conflicts }) => ready[0]?.title === "hedgerow/review" && conflicts);
  repo.git("merge", "--squash", "hedgerow/review");
  repo.git("commit", "-m", "Reviewed");
  await sees(({ ready }) => ready.length === 0);
});

test("a fault is shown, and goes when it is mended", async ({ repo }) => {
  const ann = await repo.session("ann");
  repo.write({ "hedgerow.json": "{" });
  const { sees } = watch(repo);
  await sees(({ faults }) => faults[0]?.includes("hedgerow.json"));
  repo.write({ "hedgerow.json": "{}" });
  await ann.claim("src/a.ts");
  await sees(({ faults, rows }) => faults.length === 0 && rows[0].claims === 1);
});

test("a failed landing names a step that works, and ends when plain Git mends it", async ({ repo }) => {
  const ann = await repo.session("ann");
  ann.gitCommit({ "src/a.ts": "ann\n" });
  repo.gitCommit({ "src/a.ts": "main\n" });
  await repo.refused("LAND_CONFLICT", "land", "ann");
  const { sees } = watch(repo);
  const { stuck } = await sees((board) => board.stuck.length === 1);
  await expect(runStep(repo, stuck[0])).rejects.toMatchObject({ code: "SYNC_CONFLICT" });

  const midway = await sees((board) => board.stuck[0]?.steps[0].why === "Finish its merge" && board.conflicts?.total);
  expect(midway.conflicts.items[0].steps[0].command).toBe(`git -C ${ann.dir} status`);
  ann.git("merge", "--abort");
  ann.git("merge", "-X", "ours", "-m", "Mended", "main");
  await sees((board) => board.stuck.length === 0 && board.ready[0]?.title === "ann");
});

test("a forecast that can no longer be made is not shown as all clear", () => {
  const facts = { edits: new Map(), faults: new Map(), forecast: { conflicts: [], overlaps: [], warnings: [] } };
  expect(arrange(facts, new Date()).conflicts.total).toBe(0);
  facts.faults.set("forecast", "git failed");
  expect(arrange(facts, new Date()).conflicts).toBeNull();
});

test.for([12, 24, 50])("a crowded board fits a terminal of %i lines", async (height) => {
  const steps = [{ why: "Resolve it", command: `hedgerow ${"long ".repeat(16)}` }];
  const items = Array(9).fill({ title: "ann", detail: "is held up", tone: "bad", steps });
  const rows = Array(60).fill({ branch: "ann", standing: "stuck", claims: 1, active_at: new Date().toISOString() });
  const board = { rows, stuck: items, conflicts: { items, total: 9 }, ready: items, faults: [] };
  const screen = await render(viewBoard(board, rows, height, 80), { colour: false, now: new Date() });
  const lines = screen.trimEnd().split("\n");
  expect(lines.reduce((sum, { length }) => sum + Math.max(1, Math.ceil(length / 80)), 2)).toBeLessThanOrEqual(height);
  if (height > 12) expect(screen).toMatch(/stuck ann.*and \d more.*conflict ann.*ready ann/s);
});

test("a terminal does not say that nobody is stuck before Git has answered", async () => {
  const rows = [{ branch: "ann", standing: "working", claims: 1, active_at: new Date().toISOString() }];
  const board = { rows, stuck: [], conflicts: null, ready: [], faults: [] };
  const screen = await render(viewBoard(board, rows, 24), { colour: false, now: new Date() });
  expect(screen).toContain("… stuck · forecasting · … ready");
});
