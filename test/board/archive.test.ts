import fs from "node:fs";
import { expect } from "vitest";
import { KILL_POINTS, killAt } from "../support/kill-points.ts";
import { contentsOf, frontmatter } from "../support/records.ts";
import { test } from "../support/world.ts";

const DONE = "\n## Outcomes\n- [x] Done\n";
const PLAN_LINE = "Plan: [feature-up](../plans/feature-up.md)\n";

const BOARD = {
  "tasks/up.md": `${frontmatter()}# Up

${PLAN_LINE}Groundwork: [01-g](../groundwork/01-g/)
Ready: [02-up](../ready/02-up/)
Issue: acme/shop#3
Pull request: #41, #44

[sibling](./next.md#top) [self](up.md#a) ![shot](<a b.png> "t") <img src="c.png"> [ref][r]
[url](https://x.example/a) [anchor](#a) [rooted](/a.md) \`[span](a.md)\`

[r]: ../../README.md

\`\`\`
[fence](a.md)
- [ ] no outcome
\`\`\`
${DONE}- ~~Cut~~ unwanted
`,
  "tasks/next.md": `${frontmatter({ title: "Next [2]" })}After [up](up.md#outcomes), not [setup](setup.md).\n`,
  "tasks/backlog.md": "- [Up](./up.md)\n",
  "tasks/index.md": "---\ntitle: Board\nsubtitle: What is live\n---\nstale\n",
  "tasks/priority.md": `## Run now
| Task | Touches | Plan |
|---|---|---|
| [Up](up.md) | src | [plan](../plans/feature-up.md) |

## Up next
| Task | Touches | Waiting on |
|---|---|---|
| [Next](next.md) | src | [Up](up.md) |
`,
  "plans/feature-up.md":
    "# Feature: Up\nFor [up](../tasks/up.md). Copy `.hedgerow/ready/02-up/a.ts`. See [b](feature-b.md).\n",
  "memory/project-a.md": "From [up](../tasks/up.md)\n",
  "ready/02-up/a.ts": "a\n",
};

test.for(["\n", "\r\n"])(
  "a task moves with its plan and ready folder, and links follow (%j)",
  async (eol, { repo }) => {
    const records = repo.at(".hedgerow");
    const saved = (text) => text.replaceAll("\n", eol);
    records.write(Object.fromEntries(Object.entries(BOARD).map(([name, text]) => [name, saved(text)])));
    expect(await repo.run("task", "archive", "--pull-request", "44")).toMatchObject({
      task: "up",
      closed: 1,
      cut: 1,
      plan: { from: ".hedgerow/plans/feature-up.md", to: ".hedgerow/plans/archive/feature-up.md" },
      ready: { from: ".hedgerow/ready/02-up", to: ".hedgerow/ready/archive/02-up" },
      warnings: [],
    });
    const expected = {
      "tasks/archive/up.md": BOARD["tasks/up.md"]
        .replace("../plans/", "../../plans/archive/")
        .replace("../groundwork/", "../../groundwork/")
        .replace("../ready/", "../../ready/archive/")
        .replace("./next.md", "../next.md")
        .replace("a b.png", "../a b.png")
        .replace("c.png", "../c.png")
        .replace("../../README", "../../../README"),
      "tasks/next.md": BOARD["tasks/next.md"].replace("(up.md", "(archive/up.md"),
      "tasks/backlog.md": "- [Up](archive/up.md)\n",
      "tasks/index.md": `---\ntitle: Board\nsubtitle: What is live\n---\n\n# Board\n\nWhat is live\n
- [backlog](backlog.md)\n- [Next \\[2\\]](next.md): About it\n- [priority](priority.md)\n`,
      "tasks/priority.md": BOARD["tasks/priority.md"].replace(/\| \[Up.*\n/, "").replace("(up.md", "(archive/up.md"),
      "plans/archive/feature-up.md":
        "# Feature: Up\nFor [up](../../tasks/archive/up.md). Copy `.hedgerow/ready/archive/02-up/a.ts`. See [b](../feature-b.md).\n",
      "memory/project-a.md": "From [up](../tasks/archive/up.md)\n",
      "ready/archive/02-up/a.ts": "a\n",
    };
    expect(contentsOf(records.dir)).toEqual(
      Object.fromEntries(Object.entries(expected).map(([name, text]) => [name, saved(text)])),
    );
  },
);

test("a priority row that links by reference goes too", async ({ repo }) => {
  const board = repo.at(".hedgerow/tasks");
  const table = "| Task | Waiting on |\n|---|---|\n| [next] | [up] |\n";
  board.write({ "up.md": DONE, "priority.md": `${table}| [Uploads][UP] | |\n\n[up]: up.md\n[next]: next.md\n` });
  await repo.run("task", "archive", "up");
  expect(board.read("priority.md")).toBe(`${table}\n[up]: archive/up.md\n[next]: next.md\n`);
});

test("refusals come in order, and change nothing", async ({ repo }) => {
  await repo.refused("INVALID_ARGUMENT", "task", "archive", "a", "--pull-request", "1");
  await repo.refused("INVALID_ARGUMENT", "task", "archive", "--pull-request", "x");
  await repo.refused("MISSING_ARGUMENT", "task", "archive");
  await repo.refused("NO_BOARD", "task", "archive", "a");
  const board = repo.at(".hedgerow/tasks");
  board.write({
    "open.md": "Pull request: #41, #7, #44\n- [ ] Open\n- [x] Done\n",
    "bare.md": "Pull request: #7\n```\n- [x] Fenced\n```\n",
    "taken.md": DONE,
    "archive/taken.md": "old",
    "backlog.md": DONE,
    "latin.md": Buffer.from(`é${DONE}`, "latin1"),
  });
  const before = contentsOf(board.dir);
  for (const [code, ...args] of [
    ["NO_MATCH", "--pull-request", "4"],
    ["NO_MATCH", "backlog"],
    ["NO_MATCH", "archive/taken"],
    ["AMBIGUOUS", "--pull-request", "7"],
    ["EARLIER_SLICE", "--pull-request", "41"],
    ["NO_OUTCOMES", "bare"],
    ["OPEN_OUTCOMES", "open"],
    ["OPEN_OUTCOMES", "--pull-request", "44"],
    ["EXISTS", "taken"],
    ["FILESYSTEM_ERROR", "latin"],
  ])
    await repo.refused(code, "task", "archive", ...args);
  expect(contentsOf(board.dir)).toEqual(before);
});

test.for([
  ["another task cites it", PLAN_LINE, { "tasks/b.md": "Plan: .hedgerow/plans/feature-up.md\n" }],
  ["its place is taken", PLAN_LINE, { "plans/archive/feature-up.md": "old" }],
  ["there is no line", "", {}],
  ["it is missing", "Plan: ../plans/feature-gone.md\n", {}],
  ["it is archived", "Plan: [a](../plans/archive/feature-a.md)\n", { "plans/archive/feature-a.md": "old" }],
  ["it is elsewhere", "Plan: [a](../../README.md)\n", {}],
])("a plan and its ready folder stay when %s", async ([_why, line, more], { repo }) => {
  const records = repo.at(".hedgerow");
  const others = {
    "plans/feature-up.md": BOARD["plans/feature-up.md"].replace(/For \S+/, ""),
    "ready/02-up/a": "a",
    ...more,
  };
  records.write({ "tasks/up.md": `${line}- ~~All cut~~\n`, ...others });
  expect(await repo.run("task", "archive", "up")).toMatchObject({ closed: 0, cut: 1, plan: null, ready: null });
  expect(contentsOf(records.dir)).toMatchObject({
    ...others,
    "tasks/archive/up.md": `${line.replace("../", "../../")}- ~~All cut~~\n`,
  });
});

test("a bare path from the root is followed, and the plan's text can name the ready folder", async ({ repo }) => {
  const records = repo.at(".hedgerow");
  records.write({ ...BOARD, "tasks/up.md": `Plan: .hedgerow/plans/feature-up.md\n${DONE}` });
  expect((await repo.run("task", "archive", "up")).ready.to).toBe(".hedgerow/ready/archive/02-up");
  expect(records.read("tasks/archive/up.md")).toBe(`Plan: ../../plans/archive/feature-up.md\n${DONE}`);
});

test("a ready folder whose place is taken stays", async ({ repo }) => {
  const records = repo.at(".hedgerow");
  records.write({ ...BOARD, "ready/archive/02-up/old": "old" });
  expect(await repo.run("task", "archive", "up")).toMatchObject({ plan: {}, ready: null, warnings: [] });
  expect(records.read("tasks/archive/up.md")).toContain("(../../ready/02-up/)");
});

test("nothing behind a link is moved or edited, and a file that cannot be edited is named", async ({ repo }) => {
  const outside = { "docs/up.md": `${PLAN_LINE}${DONE}`, "docs/plan.md": "[a](a.md)" };
  repo.write({
    ...outside,
    ".hedgerow/plans/latin.md": Buffer.from("é [up](../tasks/up.md)", "latin1"),
    ".hedgerow/tasks/b.md": "",
  });
  fs.symlinkSync("../../docs/up.md", repo.path(".hedgerow/tasks/up.md"));
  fs.symlinkSync("../../docs/plan.md", repo.path(".hedgerow/plans/feature-up.md"));
  expect(await repo.run("task", "archive", "up")).toMatchObject({
    plan: null,
    warnings: [expect.stringMatching(/latin/)],
  });
  expect(contentsOf(repo.dir)).toMatchObject(outside);
  expect(repo.read(".hedgerow/tasks/archive/up.md")).toBe(outside["docs/up.md"]);
});

test("killed at any step, the same command finishes the work", async ({ repo }) => {
  const records = repo.at(".hedgerow");
  records.write(BOARD);
  await repo.run("task", "archive", "up");
  const whole = contentsOf(records.dir);
  let step = 1;
  for (; ; step += process.env.SOAK ? 1 : 2) {
    fs.rmSync(records.dir, { recursive: true });
    records.write(BOARD);
    if (!(await killAt(repo, step, ["task", "archive", "up"], KILL_POINTS["before each file step"]()))) break;
    await repo.run("task", "archive", "up").catch(({ code }) => expect(code).toBe("NO_MATCH"));
    expect(contentsOf(records.dir, /\.\d+\.hedgerow-draft$/), `step ${step}`).toEqual(whole);
  }
  expect(step).toBeGreaterThan(15);
});
