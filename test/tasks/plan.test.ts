import fs from "node:fs";
import fc from "fast-check";
import { expect } from "vitest";
import { parseMarkdown } from "../../src/markdown/document.ts";
import { byPriority, findCycles } from "../../src/tasks/plan/graph.ts";
import { readTask } from "../../src/tasks/plan/task-file.ts";
import { begin, byTask, plan, taskFile } from "../support/tasks.ts";
import { test, until } from "../support/world.ts";

const read = (fields, body = "") => readTask("job", parseMarkdown(`---\n${fields}\n---\n${body}`));

const SAMPLE = `---
title: Retry failed uploads
scope: [src/upload/**, ./test/upload.test.ts, docs/]   # what it may write
after: [http-client.md, 007]
verify: true
frozen: docs/api.md
retries: 0
timeout: 20m
sandbox: yes
---
# Ignored heading

- [ ] It retries
- [x] It logs
- ~~A countdown~~

\`\`\`
- [ ] TODO
\`\`\`
`;

test.for([
  ["as written", (text) => text],
  ["with CRLF and a BOM", (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`],
  [
    "with capital keys and * bullets",
    (text) => text.replace(/^\w+:/gm, (key) => key.toUpperCase()).replaceAll("\n- ", "\n* "),
  ],
  ["with no-break spaces after its keys", (text) => text.replace(/^(\w+:) /gm, "$1\u00A0")],
  ["with blank lines and trailing spaces", (text) => `\n${text.replaceAll("\n", "  \n\n")}`],
])("a task file reads the same %s", ([, save]) => {
  const { spec, faults, sha256 } = readTask("job", parseMarkdown(save(SAMPLE)));
  expect(faults).toEqual([]);
  expect(sha256).toBe(readTask("job", parseMarkdown(SAMPLE)).sha256);
  expect(spec).toMatchObject({
    title: "Retry failed uploads",
    scope: ["src/upload/**", "test/upload.test.ts", "docs"],
    after: ["http-client", "007"],
    verify: ["true"],
    frozen: ["docs/api.md"],
    retries: 0,
    timeout: 1200,
    sandbox: true,
    outcomes: ["It retries", "It logs"],
  });
});

test.for([
  ["scope: [../x]", "outside the repository"],
  ["scope: [/etc]", "is absolute"],
  ["scope: [a/.git/b]", "inside .git"],
  ["scope: a, b", "must be a list"],
  ["scope: [*.ts]", "Quote a pattern"],
  ["scope: ['src/{a,b}.ts']", "braces"],
  ["scope: [{a: b}]", "must be text"],
  ["retries: -1", "whole number"],
  ["timeout: soon", "such as 90s"],
  ["scpoe: [a]", "Did you mean scope?"],
  ["depends_on: [a]", "Did you mean after?"],
  ["scope: [a]\nverify: TODO", "TODO is a placeholder"],
  ["scope: [<path>]", "<path> is a placeholder"],
])("%s is a fault", ([fields, cause]) => {
  expect(read(`title: A job\n${fields}`).faults).toEqual([
    { line: expect.any(Number), message: expect.stringContaining(cause) },
  ]);
});

test.for([
  ["- [ ] TBD", true],
  ["- [ ] <outcome>", true],
  ["TODO: say what", true],
  ["Call {{service}} twice", true],
  ["Talk to <YOUR_TEAM> first", true],
  ["<describe the change>", true],
  ["Remove the TODO comments", false],
  ["Return List<T_KEY> and a <div>", false],
  ["Keep `{{name}}` as it is", false],
])("in a brief, %s being a placeholder is %s", ([line, isOne]) => {
  expect(read("scope: [a]", `\n${line}\n`).faults.map((fault) => fault.line)).toEqual(isOne ? [5] : []);
  expect(read("title: A draft", line).faults).toEqual([]);
});

test("a cycle is found exactly when there is one, and otherwise dependencies come first", () => {
  const edges = fc.array(fc.uniqueArray(fc.nat(7), { maxLength: 2 }), { minLength: 1, maxLength: 7 });
  fc.assert(
    fc.property(edges, (lists) => {
      const graph = new Map(lists.map((after, task) => [`${task}`, after.map(String)]));
      const reaches = (from, to, depth) =>
        depth > 0 && (graph.get(from) ?? []).some((next) => next === to || reaches(next, to, depth - 1));
      const cycles = findCycles(graph);
      expect(cycles.length > 0).toBe([...graph.keys()].some((task) => reaches(task, task, graph.size)));
      for (const cycle of cycles)
        for (const [at, task] of cycle.entries()) expect(graph.get(task)).toContain(cycle[(at + 1) % cycle.length]);
      const order = byPriority(graph);
      if (cycles.length === 0)
        for (const [task, after] of graph)
          for (const first of after) expect(order.indexOf(first)).toBeLessThan(order.indexOf(task));
    }),
    { numRuns: 500 },
  );
});

test("a bad plan is refused by file and line, before any work", async ({ repo }) => {
  plan(repo, {
    good: {},
    a: { after: ["b"] },
    b: { after: ["a"] },
    typo: { after: ["goood"] },
    unchecked: { verify: undefined },
  });
  for (const argv of [["task", "validate"], ["task", "ready"], ["task", "dispatch", "good"], ["run"]]) {
    const { details } = await repo.refused("INVALID_PLAN", ...argv);
    expect(details.findings.map(({ file, line, message }) => `${file}:${line} ${message}`)).toEqual([
      ".hedgerow/tasks/typo.md:5 after names goood, and there is no such task. Did you mean good?",
      expect.stringMatching(/^.hedgerow\/tasks\/unchecked.md:3 It has a scope but no check/),
      ".hedgerow/tasks/a.md:5 It waits for itself: a after b after a",
    ]);
  }
  expect((await repo.run("task", "list")).warnings).toEqual([expect.stringContaining("3 faults")]);
  expect((await repo.run("session", "list")).sessions).toEqual([]);
});

test("ready lists what dispatch would take, the longest chain first", async ({ repo }) => {
  plan(
    repo,
    { alone: {}, first: { after: ["old"] }, second: { after: ["first"] }, idea: { scope: undefined }, held: {} },
    { verify: "true" },
  );
  repo.write({ ".hedgerow/tasks/archive/old.md": "# Old\n" });
  const ready = async () => (await repo.run("task", "ready")).tasks.map(({ task }) => task);
  await (await repo.session("ann")).claim("held");
  expect(await ready()).toEqual(["first", "alone"]);
  await repo.refused("RESOURCE_CLAIM_CONFLICT", "task", "dispatch", "held");
  await repo.refused("TASK_NOT_READY", "task", "dispatch", "idea");

  await (await begin(repo, "first")).finish();
  await repo.run("task", "accept", "first");
  expect((await repo.refused("TASK_NOT_READY", "task", "dispatch", "second")).message).toContain("to land on main");
  await repo.run("land", "task/first", "--squash");
  expect(await ready()).toEqual(["alone", "second"]);
  const { tasks } = await repo.run("task", "list");
  expect([byTask(tasks).idea, byTask(tasks, "landed_on").first]).toEqual(["draft", "main"]);
});

test("an edit is seen through the cache, even one that keeps the size and the time", async ({ repo }) => {
  plan(repo, { job: { title: "one" } });
  const file = repo.path(".hedgerow/tasks/job.md");
  const title = async () => (await repo.run("task", "list")).tasks[0].title;
  await until(async () => (await title()) && repo.exists(".git/hedgerow/cache/plan.json"));
  const { atime, mtime } = fs.statSync(file);
  repo.write(taskFile("job", { title: "two" }));
  fs.utimesSync(file, atime, mtime);
  expect(await title()).toBe("two");
  repo.write({ ".git/hedgerow/cache/plan.json": "{" });
  expect(await title()).toBe("two");
});

test("add writes a file that reads back, and nothing that would be faulty", async ({ repo }) => {
  const title = 'Say "hi": #1';
  await repo.run(
    "task",
    "add",
    "greet",
    "--title",
    title,
    "--scope",
    "*.md",
    "--verify",
    "true",
    "--outcome",
    "It greets",
  );
  expect((await repo.run("task", "show", ".hedgerow/tasks/greet.md")).plan).toMatchObject({
    title,
    scope: ["*.md"],
    verify: ["true"],
    outcomes: ["It greets"],
  });
  await repo.run("task", "add", "read", "--read-only", "--verify", "true", "--after", "greet");
  await repo.refused("EXISTS", "task", "add", "Greet");
  await repo.refused("INVALID_PLAN", "task", "add", "late", "--after", "nothing");
  for (const name of ["../out", "index"]) await repo.refused("INVALID_ARGUMENT", "task", "add", name);
  expect(fs.readdirSync(repo.path(".hedgerow/tasks"))).toEqual(["greet.md", "index.md", "read.md"]);
  expect(repo.git("status", "--porcelain")).toBe("");

  repo.write({ '.hedgerow/tasks/a"]<b>.md': "# Odd\n" });
  expect((await repo.run("task", "graph")).mermaid.trim().split("\n  ")).toEqual([
    "flowchart LR",
    't1["a#34;#93;#60;b#62;: draft"]',
    't2["greet: queued"]',
    't3["read: queued"]',
    "t2 --> t3",
  ]);
});
