import path from "node:path";
import { count } from "../contract/wording.ts";
import type { Markdown } from "../markdown/document.ts";
import { BASE_CSS } from "./assets.ts";
import { CONTENTS, type Course, chromeIn, plainChrome } from "./chrome.ts";
import { readGlossary, type Term } from "./glossary.ts";
import { type Html, html, lines, trusted } from "./html.ts";
import { linkFrom, linkList, type Page } from "./links.ts";
import { inlineHtml, markdownHtml } from "./markdown-html.ts";
import type { Mission } from "./mission.ts";
import { stampedPage } from "./page.ts";
import { readPageSource } from "./size.ts";
import { lessonFiles, RESOURCES, type Workspace } from "./workspaces.ts";

/** A workspace, as the list of courses has it. */
export interface Listed {
  workspace: Workspace;
  mission: Mission;
  /** Its contents page, from the teach folder. Undefined until it has one. */
  href: string | undefined;
}

export function contentsPage({ workspace, mission }: Listed, course: Course): string {
  const { subject, rest } = missionHtml(mission);
  const reading = bodyMarkup(readPageSource(path.join(workspace.dir, RESOURCES))).replace(/(?<=<\/?h)2(?=>)/g, "3");
  const content = lines([
    html`<h1>${mission.label}</h1>`,
    subject.markup && html`<p class="lede">${subject}</p>`,
    html`<h2 id="lessons">Lessons</h2>`,
    course.lessons.length > 0 ? indexOf(course.lessons) : noneYet("lessons"),
    course.reference.length > 0 && html`<h2 id="reference">Reference</h2>\n${indexOf(course.reference)}`,
    rest,
    html`<h2 id="gloss">Glossary</h2>`,
    glossaryHtml(readGlossary(workspace)),
    reading && html`<h2 id="resources">Resources</h2>\n${trusted(reading)}`,
  ]);
  return stampedPage(mission.label, chromeIn("", course)(CONTENTS), content);
}

export function coursesPage(courses: readonly Listed[]): string {
  const items = courses.map(({ workspace, mission, href }) => {
    // The entry is itself a link, which can hold no other.
    const subject = trusted(missionHtml(mission).subject.markup.replace(/<\/?a\b[^>]*>|<img[^>]*>/g, ""));
    const state = href ? count(lessonFiles(workspace).length, "lesson") : "No pages yet";
    const about = html`<strong>${mission.label}</strong> <span>${subject}</span> <span class="hr-note">${state}</span>`;
    return html`<li><a${href && html` href="${href}"`}><span class="hr-course">${about}</span></a></li>`;
  });
  const list = items.length > 0 ? lines([html`<ul class="hr-index">`, ...items, html`</ul>`]) : noneYet("courses");
  return stampedPage("Courses", plainChrome(BASE_CSS), html`<h1>Courses</h1>\n${list}`, "hr-plain");
}

function indexOf(pages: Page[]): Html {
  const links = pages.map((page) => linkFrom("", page));
  return linkList(links, "hr-index")();
}

function noneYet(what: string): Html {
  return html`<p class="hr-note">No ${what} yet.</p>`;
}

/** A file's body without its title, and without the sections that are still empty. */
function bodyMarkup(document: Markdown | undefined): string {
  return markdownHtml(document?.body ?? "", "")
    .markup.replace(/<h1>.*?<\/h1>\n?/s, "")
    .replace(/<h2>.*<\/h2>\n?(?=<h[12]>|$)/g, "")
    .replace(/(?<=<\/?h)1(?=>)/g, "2");
}

function missionHtml({ document }: Mission): { subject: Html; rest: Html } {
  const [, subject = "", rest = ""] = /^(?:<p>(.*?)<\/p>\n?)?(.*)/s.exec(bodyMarkup(document)) ?? [];
  return { subject: trusted(subject), rest: trusted(rest) };
}

function glossaryHtml(terms: Term[]): Html {
  const entries = terms.map(
    ({ term, definition }) => html`<dt>${inlineHtml(term)}</dt><dd>${inlineHtml(definition)}</dd>`,
  );
  return terms.length > 0 ? lines([html`<dl class="hr-glossary">`, ...entries, html`</dl>`]) : noneYet("terms");
}
