import fs from "node:fs";
import fc from "fast-check";
import { expect } from "vitest";
import { parseMarkdown } from "../../src/markdown/document.ts";
import { applyEdits } from "../../src/markdown/edit.ts";
import { headerLine, headerOf, insertFirst } from "../../src/tasks/board/header.ts";
import { outcomesOf } from "../../src/tasks/board/outcomes.ts";
import { test } from "../support/world.ts";

const TASK = ".hedgerow/tasks/up.md";
const PLAN = ".hedgerow/plans/feature-retry.md";
const LINE = "Plan: [feature-retry](../plans/feature-retry.md)";
const asWindowsSavesIt = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;

test.for([
  ["added", "# Up\n\nIssue: #1\n\nText\n", `# Up\n\n${LINE}\nIssue: #1\n\nText\n`],
  ["added", "# Up\nText\n", `# Up\n\n${LINE}\n\nText\n`],
  ["added", "---\na: b\n---\n# Up", `---\na: b\n---\n# Up\n\n${LINE}`],
  ["added", "---\na: b\n---\nText\n", `---\na: b\n---\n${LINE}\n\nText\n`],
  ["added", "Up\n==\n\n```\nPlan: x.md\n```\n", `Up\n==\n\n${LINE}\n\n\`\`\`\nPlan: x.md\n\`\`\`\n`],
  ["added", "# Up\n\n## Notes\nPlan: try a cache\n", `# Up\n\n${LINE}\n\n## Notes\nPlan: try a cache\n`],
  ["corrected", "# Up\nIssue: #1\nPlan: [old](../plans/old.md)  \n", `# Up\nIssue: #1\n${LINE}  \n`],
  ["corrected", "# Up\nPlan:\n", `# Up\n${LINE}\n`],
  ["unchanged", `# Up\nPLAN: ${PLAN}\n`],
  ["unchanged", "# Up\n**Plan:** `./../plans/feature-retry.md`\n"],
])("plan-link: %s in %j", async ([action, before, after = before], { repo }) => {
  for (const saved of [String, asWindowsSavesIt]) {
    repo.write({ [TASK]: saved(before), [PLAN]: "" });
    expect(await repo.run("task", "plan-link", "up", "retry")).toMatchObject({ task: "up", plan: PLAN, action });
    expect(repo.read(TASK)).toBe(saved(after));
  }
});

test("plan-link takes a path from the root or the board, and names what it tried", async ({ repo }) => {
  await repo.refused("NO_BOARD", "task", "plan-link", "up", "retry");
  repo.write({ [TASK]: "# Up\n", [PLAN]: "", "docs/my plan (2).md": "" });
  await repo.run("task", "plan-link", "up", "docs/my plan (2).md");
  expect(repo.read(TASK)).toContain("Plan: [my plan (2)](../../docs/my%20plan%20%282%29.md)");
  expect((await repo.run("task", "plan-link", "up", "docs/my plan (2).md")).action).toBe("unchanged");
  await repo.run("task", "plan-link", "up", "../plans/feature-retry.md");
  expect(repo.read(TASK)).toBe(`# Up\n\n${LINE}\n`);

  const { message } = await repo.refused("NO_PLAN", "task", "plan-link", "up", "a/b.md");
  expect(message).toContain(`${repo.path("a/b.md")} or ${repo.path(".hedgerow/tasks/a/b.md")}`);
  await repo.refused("NO_MATCH", "task", "plan-link", "down", "nothing");
  await repo.refused("MISSING_ARGUMENT", "task", "plan-link", "up");
  await repo.refused("INVALID_ARGUMENT", "task", "plan-link", "up", "retry", "more");
});

test.for([
  ["added", "# Up\n\nText\n", "# Up\n\nPull request: #52\n\nText\n"],
  ["added", `# Up\n\n${LINE}\nIssue: #1\n\nText\n`, `# Up\n\n${LINE}\nIssue: #1\nPull request: #52\n\nText\n`],
  ["appended", "# Up\npull Request: #41 \n", "# Up\npull Request: #41, #52 \n"],
  ["appended", "# Up\nPull request: #5,#520\n", "# Up\nPull request: #5,#520, #52\n"],
  ["unchanged", "# Up\nPull request: #52, #60\n", "# Up\nPull request: #52, #60\n"],
  ["corrected", "# Up\nPull request: soon\n", "# Up\nPull request: #52\n", "soon"],
  ["corrected", "# Up\nPull request: #7 and #9\n", "# Up\nPull request: #7, #9, #52\n", "#7 and #9"],
])("pull-request: %s in %j", async ([action, before, after, previous = null], { repo }) => {
  for (const saved of [String, asWindowsSavesIt]) {
    repo.write({ [TASK]: saved(before) });
    expect(await repo.run("task", "pull-request", "52", "up")).toMatchObject({ action, previous });
    expect(repo.read(TASK)).toBe(saved(after));
  }
});

test("pull-request finds a task by its plan, and a malformed line is a usage error even with no board", async ({
  repo,
}) => {
  await repo.refused("INVALID_ARGUMENT", "task", "pull-request", "x1", "up");
  await repo.refused("INVALID_ARGUMENT", "task", "pull-request", "1", "up", "--plan", "retry");
  await repo.refused("MISSING_ARGUMENT", "task", "pull-request", "1");
  await repo.refused("NO_BOARD", "task", "pull-request", "1", "up");
  repo.write({ [TASK]: `# Up\n${LINE}\n`, ".hedgerow/tasks/session-1.md": LINE });
  for (const plan of ["retry", PLAN, "feature-retry"])
    expect((await repo.run("task", "pull-request", "1", "--plan", plan)).task).toBe("up");
  await repo.refused("NO_MATCH", "task", "pull-request", "1", "--plan", "retr");
  await repo.refused("NO_MATCH", "task", "pull-request", "1", "session-1");
  repo.write({ ".hedgerow/tasks/other.md": `Plan: ${PLAN}\n` });
  await repo.refused("AMBIGUOUS", "task", "pull-request", "1", "--plan", "retry");
});

test("parallel edits of one task all arrive, from any worktree, and Git shows nothing", async ({ repo }) => {
  const ann = await repo.session("ann");
  repo.write({ [TASK]: "# Up\n" });
  const numbers = ["1", "2", "3", "4", "5", "6"];
  await Promise.all(numbers.map((number) => (number % 2 ? ann : repo).cli("task", "pull-request", number, "up")));
  expect(repo.read(TASK).match(/\d/g).sort()).toEqual(numbers);
  expect(fs.readdirSync(repo.path(".hedgerow/tasks"))).toEqual(["up.md"]);
  expect(repo.git("status", "--porcelain")).toBe("");
  expect(repo.read(".git/info/exclude").match(/^\/\.hedgerow$/gm)).toHaveLength(1);
});

test("outcomes are counted anywhere outside fences", () => {
  const text = `- [ ] a\n* [X] b\n    + [x] c\n1. [ ] d\n- ~~e~~ why\n- [ ] ~~f\n  g~~\n- [ ] h ~~i~~\n- [ ] ~~j
- plain\n- [x](link.md)\n\`\`\`\n- [ ] no\n\`\`\``;
  const states = outcomesOf(parseMarkdown(text)).map(({ line, state }) => `${line} ${state}`);
  expect(states.join()).toBe("1 open,2 closed,3 closed,4 open,5 cut,6 cut,8 open,9 open");
});

test("a header line is read back wherever it had to go, and no other line changes", () => {
  const line = fc.constantFrom("", "# Up", "## Notes", "text", "Issue: #1", "- [ ] a", "```\nPlan: x/y.md\n```");
  const head = fc.constantFrom("", "\uFEFF", "---\na: b\n---\n");
  fc.assert(
    fc.property(head, fc.array(line), fc.constantFrom("\n", "\r\n"), (top, lines, eol) => {
      const task = parseMarkdown((top + lines.join("\n")).replaceAll("\n", eol));
      const after = applyEdits(task.text, [insertFirst(task, headerOf(task), LINE)]);
      expect(headerLine(parseMarkdown(after), "plan").line.text).toBe(LINE);
      expect(after.replace(LINE, "").match(/[^\r\n\uFEFF]+/g)).toEqual(task.text.match(/[^\r\n\uFEFF]+/g));
    }),
  );
});
