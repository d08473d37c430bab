import fs from "node:fs";
import fc from "fast-check";
import { expect } from "vitest";
import { parseMarkdown } from "../../src/markdown/document.ts";
import { treeOf } from "../../src/markdown/tree.ts";
import { asWords, bulletsOf, fromWords, oneLine } from "../../src/teach/bullets.ts";
import { dealQuiz } from "../../src/teach/quiz.ts";
import { contentsOf } from "../support/records.ts";
import { test } from "../support/world.ts";
import { course, TEACH } from "./course.ts";

const BRIEF = ["--subject", "Objects: and refs", "--starting-point", "# none", "--success", "Read a `tree`"];
const open = (folder, topic, ...more) => folder.run("teach", "open", topic, ...BRIEF, ...more);
const plan = (topic, ...more) => ["teach", "lesson", topic, "--slug", "refs", "--questions", "2", ...more];

test("open writes the three files in the main checkout, above the highest number", async ({ repo }) => {
  repo.write({ [`${TEACH}/07-old/NOTES.md`]: "", [`${TEACH}/drafts/a.md`]: "", [`${TEACH}/9-short/a.md`]: "" });
  const ann = await repo.session("ann");
  const opened = await open(
    ann,
    "git-objects",
    "--success",
    "Two\nlines",
    "--out-of-scope",
    "Packs",
    "--date",
    "2026-03-04",
  );
  expect(opened).toMatchObject({ ordinal: "08", path: repo.path(TEACH, "08-git-objects") });
  expect(fs.readdirSync(opened.path).sort()).toEqual(["GLOSSARY.md", "MISSION.md", "RESOURCES.md"]);
  expect(repo.read(opened.files[0]).split("\n").filter(Boolean)).toEqual([
    ...["---", "title: Git objects", 'description: "Objects: and refs"', "date: 2026-03-04", "---"],
    ...["# Git objects", "Objects: and refs", "## Starting point", "\\# none"],
    ...["## Success looks like", "- Read a `tree`", "- Two lines", "## Out of scope", "- Packs"],
  ]);
  for (const stray of ["07-old", "drafts", "9-short"]) fs.rmSync(repo.path(TEACH, stray), { recursive: true });
  expect((await repo.run("records", "validate", "teach")).findings).toEqual([]);
  expect(repo.git("status", "--porcelain")).toBe("");
  expect((await repo.run("teach", "list")).next).toBe("09");
  await repo.refused("EXISTS", "teach", "open", "git-objects", ...BRIEF);
});

test("any words given to open come back as they were, and open no block", () => {
  const piece = fc.constantFrom(
    "#",
    "-",
    "*",
    "_",
    "1.",
    "2)",
    ">",
    "```",
    "~~~",
    "[a]:",
    " ",
    "\n",
    "x",
    "=",
    "\\",
    "`",
  );
  const words = fc.array(piece).map((pieces) => pieces.join(""));
  fc.assert(
    fc.property(words.filter(oneLine), (text) => {
      expect(treeOf(parseMarkdown(`# T\n\n${asWords(text)}\n`)).children[1].type).toBe("paragraph");
      expect(bulletsOf(parseMarkdown(`- ${asWords(text)}\n- last\n`)).map(fromWords)).toEqual([oneLine(text), "last"]);
    }),
    { numRuns: 400 },
  );
});

test("racers get different numbers, and one topic is opened once", async ({ repo }) => {
  const results = await Promise.all(["a", "b", "c", "a"].map((topic) => repo.cli("teach", "open", topic, ...BRIEF)));
  expect(results.map(({ json }) => json.ordinal ?? json.code).sort()).toEqual(["01", "02", "03", "EXISTS"]);
});

test("refusals come in order, and name the folders", async ({ repo }) => {
  for (const argv of [
    ["teach", "open", "Not Kebab", ...BRIEF],
    ["teach", "open", "git", ...BRIEF, "--date", "2027-02-30"],
    ["teach", "open", "git", ...BRIEF, "--success", " "],
    ["teach", "lesson", "git", "--slug", "../up", "--questions", "1"],
    ["teach", "lesson", "git", "--slug", "a", "--questions", "0"],
    plan("git", "--options", "1"),
  ])
    await repo.refused("INVALID_ARGUMENT", ...argv);
  await repo.refused("LIMIT_EXCEEDED", ...plan("git", "--options", "27"));
  const selecting = (topic) => [plan(topic), ...["list", "stylesheet", "nav"].map((verb) => ["teach", verb, topic])];
  for (const argv of [...selecting("git"), ["teach", "nav"]]) await repo.refused("NO_TEACH", ...argv);
  expect(repo.exists(".hedgerow")).toBe(false);

  repo.write({ [`${TEACH}/01-git/a.md`]: "", [`${TEACH}/02-git/a.md`]: "", [`${TEACH}/03-sql/a.md`]: "" });
  for (const argv of selecting("git"))
    expect((await repo.refused("AMBIGUOUS", ...argv)).details.folders).toEqual(["01-git", "02-git"]);
  for (const argv of selecting("css"))
    expect((await repo.refused("NO_WORKSPACE", ...argv)).details.folders).toEqual(["01-git", "02-git", "03-sql"]);
  expect((await repo.refused("NO_FILE", ...plan("02-git"))).message).toContain("02-git/MISSION.md");
});

test("list counts, and with a topic names, what a course holds", async ({ repo }) => {
  const workspace = course(repo, {
    "GLOSSARY.md":
      "\uFEFF* **Blob**: file\r\n  content. \r\n* **std::Ref:** a name.\r\n\r\n```\r\n- **No**: x\r\n```\r\n",
    ...{ "lessons/0002-b.html": "", "lessons/0001-a.html": "", "lessons/notes.txt": "" },
    ...{ "reference/r.md": "", "reference/r.html": "", "learning-records/0001-x.md": "" },
  });
  const before = contentsOf(workspace.dir);
  const counts = {
    folder: "01-git",
    topic: "git",
    title: "Git inside",
    lessons: 2,
    records: 1,
    reference: 1,
    terms: 2,
  };
  expect((await repo.run("teach", "list")).workspaces).toEqual([{ ...counts, missing: ["RESOURCES.md"], due: [] }]);
  expect((await repo.top.run("teach", "list", "Git", "--root", "repo")).workspaces[0]).toMatchObject({
    files: { lessons: ["0001-a.html", "0002-b.html"], records: ["0001-x.md"], reference: ["r.md"] },
    glossary: [
      { term: "Blob", definition: "file content." },
      { term: "std::Ref", definition: "a name." },
    ],
  });
  expect(contentsOf(workspace.dir)).toEqual(before);
});

test("what is due comes from each item's latest record", async ({ repo }) => {
  repo.clockSkewMs = new Date(2027, 1, 27, 23, 30) - Date.now();
  course(repo, {
    "learning-records/0001-a.md": `- **Outside**: due 2027-01-01, rung 1
## Revisit
- **Trees**: due 2027-01-01, rung 1
- **Refs**: due 2027-02-28, rung 5
- **Blobs**: due 2027-02-27, rung 1
## Later
- **After**: due 2027-01-01, rung 1`,
    "learning-records/0002-b.md": `## revisit\r
* **TREES:** Due 2027-01-20, Rung 3 \r
- **Refs**: due 2027-02-30, rung 2
- **High**: due 2027-01-01, rung 6
- **Teen**: due 2027-01-01, rung 12
- Bare: due 2027-01-01, rung 1`,
  });
  const [{ due }] = (await repo.run("teach", "list")).workspaces;
  expect(due.map(Object.values)).toEqual([
    ["TREES", "2027-01-20", 3, true, "0002-b.md", "2027-03-15", "2027-03-02"],
    ["Blobs", "2027-02-27", 1, true, "0001-a.md", "2027-03-02", "2027-02-28"],
    ["Refs", "2027-02-28", 5, false, "0001-a.md", "2027-04-03", "2027-03-15"],
  ]);
});

test("lesson plans the next page and writes nothing, and nav accepts its template", async ({ repo }) => {
  const workspace = repo.at((await open(repo, "git")).path);
  expect((await repo.run(...plan("git"))).lesson).toBe(`${TEACH}/01-git/lessons/0001-refs.html`);
  expect(workspace.exists("lessons")).toBe(false);

  workspace.write({ "lessons/0009-old.html": "" });
  const planned = await repo.run(...plan("01-git"));
  expect(planned).toMatchObject({ path: workspace.path("lessons/0010-refs.html"), success: ["Read a `tree`"] });
  expect(planned.quiz.map(({ order }) => order.toSorted().join(""))).toEqual(["0123", "0123"]);
  repo.write({ [planned.lesson]: planned.template });
  expect((await repo.run("teach", "nav")).lessons).toBe(1);
});

test("every order of a question's options is equally likely", () => {
  // Each of the 24 equally likely sequences of draws must give another order.
  const questions = Array.from({ length: 24 }, (_, draws) => {
    let left = draws;
    return dealQuiz(1, 4, (bound) => {
      const draw = left % bound;
      left = Math.floor(left / bound);
      return draw;
    })[0];
  });
  expect(new Set(questions.map(({ order }) => order.join())).size).toBe(24);
  for (const { order, answer } of questions) expect(order[answer - 1]).toBe(0);
});

test("the answer falls evenly on each place", async ({ repo }) => {
  course(repo);
  const { quiz } = await repo.run("teach", "lesson", "git", "--slug", "a", "--questions", "1000");
  // Seven standard deviations, which chance passes less than once in ten billion runs.
  for (const place of [1, 2, 3, 4])
    expect(Math.abs(quiz.filter(({ answer }) => answer === place).length - 250)).toBeLessThan(96);
});

test("stylesheet always writes the base, and course.css only when absent or forced", async ({ repo }) => {
  const assets = course(repo).at("assets");
  const written = async (...flags) =>
    (await repo.run("teach", "stylesheet", "git", ...flags)).written.map((file) => file.split("/").at(-1));
  expect(await written()).toEqual(["base.css", "course.css"]);
  const first = contentsOf(assets.dir);
  expect(first["course.css"]).toMatch(/^@import url\("base.css"\);/);
  expect(first["base.css"]).toContain("--color-accent:");

  assets.write({ "base.css": "old", "course.css": "mine" });
  expect(await written()).toEqual(["base.css"]);
  expect(contentsOf(assets.dir)).toEqual({ ...first, "course.css": "mine" });
  expect(await written("--force")).toEqual(["base.css", "course.css"]);
  expect(contentsOf(assets.dir)).toEqual(first);
});
