import fs from "node:fs";
import fc from "fast-check";
import { expect } from "vitest";
import { LIMITS } from "../../src/contract/limits.ts";
import { inlineCourseCss } from "../../src/teach/course-css.ts";
import { contentsOf } from "../support/records.ts";
import { test } from "../support/world.ts";
import { course, lesson, mainOf, region, TEACH, withEmptyRegions } from "./course.ts";

const [FIRST, SECOND] = ["lessons/0001-a.html", "lessons/0002-b.html"];
const link = (words, href = "0002-b.html") => `<a href="${href}" data-lesson-ref="0002">${words}</a>`;

test("nav fills the regions, wraps the content, and keeps every other byte and the mode", async ({ repo }) => {
  const saved = (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`;
  const content = "\n<H1 class=x>Caf&eacute; ☕</H1>\n<p>unclosed $& <br/>  \n";
  const workspace = course(repo, { [SECOND]: lesson("<main id=own><h1>Two</h1></main>") });
  workspace.write({ [FIRST]: saved(lesson(content)) }, 0o640);
  expect(await repo.run("teach", "nav")).toMatchObject({ lessons: 2, changed: 4, skipped: [], warnings: [] });

  const page = workspace.read(FIRST);
  expect(withEmptyRegions(page)).toBe(saved(lesson(`\n<main>${content}</main>\n`)));
  expect(page).not.toMatch(/[^\r]\n/);
  expect(page).toMatch(/viewport.*rel="icon".*"\.\.\/assets\/base\.css".*own styles.*@supports.*<script>.*<\/head>/s);
  expect(page.match(/<meta charset/g)).toHaveLength(1);
  expect(fs.statSync(workspace.path(FIRST)).mode & 0o777).toBe(0o640);
  expect(withEmptyRegions(workspace.read(SECOND))).toBe(lesson("<main id=own><h1>Two</h1></main>"));
  expect(workspace.read(SECOND)).toMatch(/rel="prev" href="0001-a.html">.*Café ☕/);

  const [before, { ino }] = [contentsOf(repo.path(TEACH)), fs.statSync(workspace.path(FIRST))];
  expect(await repo.run("teach", "nav")).toMatchObject({ lessons: 2, changed: 0 });
  expect([contentsOf(repo.path(TEACH)), fs.statSync(workspace.path(FIRST)).ino]).toEqual([before, ino]);
});

test("a lesson that cannot be filled is skipped by name, and the others go on", async ({ repo }) => {
  const [good, closer] = [lesson("<p>lesson 0099</p>"), "<!-- /hedgerow:teach:footnav -->"];
  const faulty = {
    "0002-lacks.html": [good.replace(closer, ""), `lacks the marker ${closer}`],
    "0003-quoted.html": [good.replace(region("scripts"), `<script>"${region("scripts")}"</script>`), "lacks the"],
    "0004-twice.html": [lesson(region("header")), "repeats the marker"],
    "0005-order.html": [good.replace(closer, "").replace("<body>", `<body>${closer}`), "must come after"],
    "0006-latin.html": [Buffer.from(lesson("café"), "latin1"), "not UTF-8"],
    "0007-within.html": [good.replace("header -->", "header --><h1>Mine</h1>"), "own content"],
  };
  const lessons = course(repo, { [FIRST]: lesson("<p>See lesson 0002.</p>") }).at("lessons");
  for (const [name, [text]] of Object.entries(faulty)) lessons.write({ [name]: text });
  repo.write({ "elsewhere.html": good });
  fs.symlinkSync(repo.path("elsewhere.html"), lessons.path("0008-link.html"));
  const before = contentsOf(lessons.dir, /^0001/);

  const { status, json } = await repo.cli("teach", "nav");
  expect([status, json.lessons, json.unresolved]).toEqual([0, 1, []]);
  expect(json.skipped).toMatchObject(
    Object.entries({ ...faulty, "0008-link.html": ["", "a link"] }).map(([name, [, reason]]) => ({
      file: `${TEACH}/01-git/lessons/${name}`,
      reason: expect.stringContaining(reason),
    })),
  );
  expect([json.skipped[0].missing, json.warnings.length]).toEqual([closer, 7]);
  expect([contentsOf(lessons.dir, /^0001/), lessons.read("0008-link.html")]).toEqual([before, good]);
  expect(lessons.read("0001-a.html")).toContain(link("lesson 0002", "0002-lacks.html"));
});

test("a page that is named wrongly is warned of, and one past the limit is refused", async ({ repo }) => {
  const workspace = course(repo, { [FIRST]: lesson(""), "lessons/0001-twin.html": lesson(""), "lessons/2-b.html": "" });
  expect((await repo.run("teach", "nav")).warnings.join()).toMatch(/0001-twin.html should be.*2-b.html should be/);
  fs.truncateSync(workspace.path(FIRST), LIMITS.lesson_bytes + 1);
  expect((await repo.refused("LIMIT_EXCEEDED", "teach", "nav")).message).toContain(FIRST);
});

test("a lesson that its chrome would take past the limit is refused, and left as it is", async ({ repo }) => {
  const page = lesson(`<!--${"x".repeat(LIMITS.lesson_bytes - 1000)}-->`);
  const workspace = course(repo, { [FIRST]: page });
  expect((await repo.refused("LIMIT_EXCEEDED", "teach", "nav")).message).toContain(FIRST);
  expect(workspace.read(FIRST) === page).toBe(true);
});

test("a lesson that is saved while nav runs keeps what was saved", async ({ repo }) => {
  const workspace = course(repo, { [FIRST]: lesson("old") });
  const running = repo.run("teach", "nav");
  // The stylesheets are written after the lessons are read, and a turn of the event loop before they are written.
  while (!workspace.exists("assets")) await new Promise(setImmediate);
  workspace.write({ [FIRST]: lesson("new") });
  expect(await running).toMatchObject({ lessons: 0, skipped: [{ reason: expect.stringContaining("was saved") }] });
  expect(contentsOf(workspace.path("lessons"))).toEqual({ "0001-a.html": lesson("new") });
});

test("mentions are linked in running prose only", async ({ repo }) => {
  const others = ["code", "pre", "style", "script", "summary", "label", "textarea", "button"];
  const untouched = `${others.map((tag) => `<${tag}><b>lesson 0002</b></${tag}>`).join("")}
    <a href="x.html">lesson 0002</a> <!-- lesson 0002 --> <img alt="lesson 0002"> a </i title="lesson 0002"> b
    <table>stray <tr><td><code>lesson 0002</code></td></tr> text</table> <code>lesson 0008</code>
    lesson 00021, sublesson 0002, lesson 2, lesson 0001, lesson 0009, Lesson 0009, lesson 0007.
    <script>const quoted = "${region("footnav")}"</script>`;
  const prose = (mark) =>
    `<p>&lt;${mark("Lesson 0002")}, <em>${mark("lesson&nbsp;0002")}</em> 😀 ${mark("lesson\n0002")}.</p>`;
  const workspace = course(repo, { [FIRST]: lesson(prose(String) + untouched), [SECOND]: lesson("") });
  const file = `${TEACH}/01-git/${FIRST}`;
  for (const _run of [1, 2]) {
    const { unresolved } = await repo.run("teach", "nav");
    expect(unresolved).toEqual(["0007", "0009"].map((number) => ({ file, lesson: number })));
    expect(mainOf(workspace.read(FIRST))).toBe(prose(link) + untouched);
  }
});

test("generated links follow a renamed lesson, and become text when it is gone", async ({ repo }) => {
  const own = '<a href="0002-b.html">mine</a>';
  const workspace = course(repo, { [FIRST]: lesson(`lesson 0002 ${link("that one")} ${own}`), [SECOND]: lesson("") });
  await repo.run("teach", "nav");
  fs.renameSync(workspace.path(SECOND), workspace.path("lessons/0002-c #1.html"));
  await repo.run("teach", "nav");
  const href = "0002-c%20%231.html";
  expect(mainOf(workspace.read(FIRST))).toBe(`${link("lesson 0002", href)} ${link("that one", href)} ${own}`);

  fs.rmSync(workspace.path("lessons/0002-c #1.html"));
  expect((await repo.run("teach", "nav")).unresolved).toMatchObject([{ lesson: "0002" }]);
  expect(mainOf(workspace.read(FIRST))).toBe(`lesson 0002 that one ${own}`);
});

test("whatever the markup, a rerun changes nothing, and taking the links out gives it back", async ({ repo }) => {
  const tags = ["p", "b", "a", "code", "div", "table", "td", "li", "label", "svg", "select", "main", "body"];
  const piece = fc.oneof(
    fc.constantFrom(...tags.flatMap((tag) => [`<${tag}>`, `</${tag}>`])),
    fc.constantFrom("lesson 0002", " lesson 0002 ", "&amp;", "<", "\r\n", "😀", "<!-- c -->", "<script>", "</script>"),
  );
  const workspace = course(repo);
  const nav = () => repo.top.run("teach", "nav", "--root", repo.dir);
  await fc.assert(
    fc.asyncProperty(fc.array(piece, { maxLength: 14, size: "max" }), async (pieces) => {
      const authored = lesson(`${pieces.join("")} `);
      workspace.write({ [FIRST]: authored, [SECOND]: "" });
      await nav();
      expect((await nav()).changed).toBe(0);
      const bare = withEmptyRegions(workspace.read(FIRST)).replaceAll(link("lesson 0002"), "lesson 0002");
      expect([authored, lesson(`\n<main>${pieces.join("")} </main>\n`)]).toContain(bare);
    }),
    { numRuns: process.env.SOAK ? 2000 : 30 },
  );
});

test.for([
  ['@import url("base.css");\r\np{}', "p{}"],
  ["/* c */ @IMPORT './base.css' ;p{}", "/* c */ p{}"],
  ["@import url( ../assets/base.css );@import 'more.css' print;", "@import '../assets/more.css' print;"],
  [`a{b:url(x.png) URL( "./y (1).png" )}`, `a{b:url(../assets/x.png) URL( "../assets/y (1).png" )}`],
  ["a{b:url('../up.png')}", "a{b:url('../assets/../up.png')}"],
  [`a{b:url(/r) url(#f) url(https://e.test/a) url("data:,url(a)") url()}`],
  [`/* url(a) @import "base.css"; */a::after{content:"url(a)"}`],
  [`a::after{content:"</STYLE><!-- x"}`, `a::after{content:"<\\/STYLE><\\!-- x"}`],
])("course.css is inlined for the page's folder: %s", ([css, inlined = css]) => {
  expect(inlineCourseCss(css, "../assets")).toBe(inlined);
});
