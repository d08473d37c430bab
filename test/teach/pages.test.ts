import fs from "node:fs";
import { expect } from "vitest";
import { LIMITS } from "../../src/contract/limits.ts";
import { elementsNamed, parsePage, textOf } from "../../src/teach/dom.ts";
import { contentsOf, frontmatter } from "../support/records.ts";
import { test } from "../support/world.ts";
import { course, exampleCourse, lesson, mainOf, TEACH } from "./course.ts";

async function rendered(repo, markdown) {
  const workspace = course(repo, { "reference/a.md": markdown });
  expect((await repo.run("teach", "nav")).reference).toBe(1);
  expect(workspace.read("reference/a.md")).toBe(markdown);
  return mainOf(workspace.read("reference/a.html")).trim();
}

test("a reference page has tables and section ids, and shows HTML as text", async ({ repo }) => {
  const body = "<div onclick=x>\n## A `b` & c\n## A b & c\n\n| x |\n|---|\n| <i>1</i> |\n";
  const page = await rendered(repo, `\uFEFF${frontmatter({ title: "A <b>" })}${body}`.replaceAll("\n", "\r\n"));
  expect(page).toMatch(/^<h1>A &lt;b&gt;<\/h1>\n<p>&lt;div onclick=x&gt;<\/p>\n<h2 id="a-b--c">.*\n<h2 id="a-b--c-1">/);
  expect(page).toContain("<td>&lt;i&gt;1&lt;/i&gt;</td>");
  expect(await rendered(repo, `${frontmatter()}# Own`)).toBe('<h1 id="own">Own</h1>');
});

test("a reference page's links lead to pages, run no code and fetch nothing", async ({ repo }) => {
  const kept = ["https://e.test/b.md", "../MISSION.md", "sub/b.md", "/b.md", "#top", "b.txt", "tel:1"];
  const cases = [
    ["[x](b.md)", '<a href="b.html">x</a>'],
    ['[x](./b.md#part "T")', '<a href="./b.html#part" title="T">x</a>'],
    ["[x][later]", '<a href="b.html">x</a>'],
    ["[x](../GLOSSARY.md)", '<a href="../index.html#gloss">x</a>'],
    ...kept.map((href) => [`[x](${href})`, `<a href="${href}">x</a>`]),
    ...["JavaScript:go()", "java&#115;cript:go()", "data:text/html,x"].map((href) => [`[x](${href})`, "x"]),
    ["`[x](b.md)`", "<code>[x](b.md)</code>"],
    ["![x](p.png)", '<img src="p.png" alt="x" />'],
    ["![x](https://e.test/p.png)", '<a href="https://e.test/p.png">x</a>'],
    ["[![x](//e.test/p.png)](b.md)", '<a href="b.html">x</a>'],
  ];
  const page = await rendered(repo, `${cases.map(([markdown]) => markdown).join("\n\n")}\n\n[later]: b.md`);
  expect(page.split("\n").slice(1)).toEqual(cases.map(([, html]) => `<p>${html}</p>`));
});

test("nav deletes and replaces only pages that it wrote", async ({ repo }) => {
  const quoting = '<!-- <meta name="generator" content="hedgerow teach nav"> -->';
  const mine = { "reference/clash.html": "mine", "reference/quote.html": quoting, "index.html": "mine" };
  const workspace = course(repo, { "reference/gone.md": "x", "reference/clash.md": "x", ...mine });
  const { reference, skipped } = await repo.run("teach", "nav");
  const files = ["reference/clash.html", "index.html"].map((file) => ({ file: `${TEACH}/01-git/${file}` }));
  expect({ reference, skipped }).toMatchObject({ reference: 1, skipped: files });

  repo.write({ "outside/old.html": workspace.read("reference/gone.html") });
  fs.symlinkSync(repo.path("outside/old.html"), workspace.path("reference/link.html"));
  fs.symlinkSync(repo.path("outside"), course(repo, {}, "02-linked").path("reference"));
  fs.rmSync(workspace.path("reference/gone.md"));
  expect((await repo.run("teach", "nav")).removed).toEqual([`${TEACH}/01-git/reference/gone.html`]);
  expect([workspace.exists("reference/gone.html"), workspace.exists("reference/link.html")]).toEqual([false, true]);
  expect(repo.exists("outside/old.html")).toBe(true);
  expect(contentsOf(workspace.dir)).toMatchObject(mine);
});

test("nav on one course leaves the others alone, and lists them without a dead link", async ({ repo }) => {
  const chosen = course(repo, { "assets/course.css": "p{color:red}", "assets/base.css": "old" });
  const other = repo.at(TEACH, "02-plain-sql");
  other.write({ "lessons/0001-a.html": lesson("") });
  await repo.run("teach", "nav", "git");
  expect(contentsOf(other.dir)).toEqual({ "lessons/0001-a.html": lesson("") });
  expect(chosen.read("assets/course.css")).toBe("p{color:red}");
  expect(chosen.read("assets/base.css")).toContain(".hr-sidebar");
  expect(repo.read(`${TEACH}/index.html`)).toMatch(/href="01-git\/index.html".*Git inside.*<a>.*Plain sql/s);
  expect(chosen.read("index.html")).not.toContain("02-plain-sql");

  await repo.run("teach", "nav");
  expect(chosen.read("index.html")).toContain('href="../02-plain-sql/index.html"');
});

test("titles, missions and glossaries stay text on every page", async ({ repo }) => {
  const text = `</title><blink a="'">&lt;$&<!-- hedgerow:teach:header -->`;
  const escaped = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  const brief = ["--title", "--subject", "--starting-point", "--success"].flatMap((flag) => [flag, text]);
  const workspace = repo.at((await repo.run("teach", "open", "git", ...brief)).path);
  workspace.write({
    "GLOSSARY.md": `- **${text}**: ${text}`,
    "RESOURCES.md": `## Read\n- [${text}](https://e.test)\n## Leads\n`,
    "lessons/0001-a.html": lesson(`<h1>${escaped}</h1>`),
    "reference/a.md": frontmatter({ title: JSON.stringify(text) }),
  });
  await repo.run("teach", "nav");
  for (const file of ["../index.html", "index.html", "lessons/0001-a.html", "reference/a.html"]) {
    const nodes = parsePage(workspace.read(file));
    expect(elementsNamed(nodes, "blink"), file).toEqual([]);
    expect(textOf(elementsNamed(nodes, file.startsWith("..") ? "strong" : "h1")[0]), file).toBe(text);
  }
  expect(await repo.run("teach", "nav")).toMatchObject({ changed: 0, skipped: [] });
});

test("the built CLI makes of the example course what the source does", async ({ repo }) => {
  const workspace = exampleCourse(repo);
  expect((await repo.cli("teach", "nav")).json).toMatchObject({ lessons: 3, reference: 1, warnings: [] });
  expect((await repo.run("records", "validate", "teach")).findings).toEqual([]);
  const headings = elementsNamed(parsePage(workspace.read("index.html")), "h2").map(textOf);
  expect(headings.join()).toBe("Lessons,Reference,Starting point,Success looks like,Out of scope,Glossary,Resources");
  const built = contentsOf(repo.path(TEACH));
  await repo.run("teach", "nav");
  expect(contentsOf(repo.path(TEACH))).toEqual(built);
});

test.for(["reference/a.md", "MISSION.md", "RESOURCES.md"])("%s past its limit is refused", async (name, { repo }) => {
  const workspace = course(repo, { [name]: "x".repeat(LIMITS.page_markdown_bytes + 1) });
  expect((await repo.refused("LIMIT_EXCEEDED", "teach", "nav")).message).toContain(workspace.path(name));
});

test("the contents page keeps the marks in open's words, and a mission's later H1", async ({ repo }) => {
  const words = String.raw`__init__.py, src/**/*.ts, 2*3*4, ~~a~~, C:\*, snake_case`;
  const flags = ["--subject", words, "--starting-point", "`a_*_`", "--success", words];
  const workspace = repo.at(TEACH, (await repo.run("teach", "open", "py", ...flags)).folder);
  workspace.write({ "MISSION.md": `${workspace.read("MISSION.md")}\n# Later\n\nMore.\n` });
  await repo.run("teach", "nav");
  const page = mainOf(workspace.read("index.html"));
  for (const part of [`"lede">${words}</p>`, `<li>${words}</li>`, "<code>a_*_</code>", "<h2>Later</h2>"])
    expect(page).toContain(part);
  expect((await repo.run("teach", "lesson", "py", "--slug", "a", "--questions", "1")).success).toEqual([words]);
});
