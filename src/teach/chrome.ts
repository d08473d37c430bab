import { BEFORE_PAINT_JS, BEHAVIOUR_JS, FAVICON_SVG, STEPPER_CSS } from "./assets.ts";
import { inlineCourseCss } from "./course-css.ts";
import { type Html, html, lines, trusted } from "./html.ts";
import { type Link, linkFrom, linkList, type Page, type PageFolder, pageAt, upFrom } from "./links.ts";
import type { Chrome } from "./regions.ts";

/** What the chrome shows of a workspace. */
export interface Course {
  label: string;
  css: string;
  lessons: Page[];
  reference: Page[];
  /** Its own contents page, and those of all the courses, as addresses from the teach folder. */
  home: string;
  courses: Link[];
}

export const CONTENTS = pageAt("", "index.html", "Contents");
export const CHARSET = html`<meta charset="utf-8">`;
export const VIEWPORT = html`<meta name="viewport" content="width=device-width, initial-scale=1">`;

const icon = (shape: string): Html =>
  html`<svg class="hr-icon" viewBox="0 0 20 20" aria-hidden="true"><path d="${shape}"/></svg>`;
const CHEVRON = icon("m5 8 5 5 5-5");
const SIDEBAR_BUTTON = html`<button class="hr-button hr-toggle" type="button" aria-label="Sidebar" aria-controls="hr-sidebar">${icon("M3 5h14M3 10h14M3 15h14")}</button>`;
const THEME_BUTTON = html`<button class="hr-button hr-theme" type="button" aria-label="Switch between light and dark">${icon("M17 11.5A7.2 7.2 0 1 1 8.5 3a5.8 5.8 0 0 0 8.5 8.5z")}</button>`;
const SECTIONS_MENU = html`<details class="hr-menu hr-sections" hidden><summary aria-label="On this page">${icon("M8 3 6 17M14 3l-2 14M4 7h13M3 13h13")}<span>On this page</span></summary><ul class="hr-links"></ul></details>`;
const SLASH = html`<span class="hr-slash" aria-hidden="true"></span>`;
const SCRIPTS = embedded("script", BEHAVIOUR_JS);

/** Gives the chrome of any page in one folder. */
export function chromeIn(folder: PageFolder, course: Course): (page: Page) => Chrome {
  const up = upFrom(folder);
  const listOf = (pages: Page[]): ReturnType<typeof linkList> => linkList(pages.map((page) => linkFrom(folder, page)));
  const lists = { "": listOf([CONTENTS]), lessons: listOf(course.lessons), reference: listOf(course.reference) };
  const style = head([
    html`<link rel="stylesheet" href="${up}assets/base.css">`,
    embedded("style", inlineCourseCss(course.css, `${up}assets`)),
    embedded("style", STEPPER_CSS),
  ]);
  const courses = linkList(
    [...course.courses, { href: "index.html", title: "All courses" }].map(({ href, title }) => ({
      href: `${up}../${href}`,
      title,
    })),
  );
  const switcher = html`<div class="hr-switcher">${menu(course.label, courses(`${up}../${course.home}`))}</div>`;
  const all = html`<a class="hr-crumb" href="${up}../index.html">Courses</a>${SLASH}`;

  return (page) => {
    const sidebar = lines([
      html`<nav class="hr-sidebar" id="hr-sidebar" aria-label="Course">`,
      switcher,
      html`<div class="hr-pages">`,
      lists[""](page.href),
      course.lessons.length > 0 && html`<p class="hr-label">Lessons</p>\n${lists.lessons(page.href)}`,
      course.reference.length > 0 && html`<p class="hr-label">Reference</p>\n${lists.reference(page.href)}`,
      html`</div>\n</nav>`,
    ]);
    const crumbs = folder
      ? html`<a class="hr-crumb" href="../index.html">${course.label}</a>${SLASH}${menu(page.title, lists[folder](page.href))}`
      : html`<span class="hr-crumb" aria-current="page">${course.label}</span>`;
    const header = lines([
      html`<a class="hr-skip" href="#hr-content">Skip to the content</a>`,
      bar(SIDEBAR_BUTTON, html`${all}${crumbs}`),
      sidebar,
      html`<div id="hr-content"></div>`,
    ]);
    return { style, header, footnav: footnav(course.lessons, page), scripts: SCRIPTS };
  };
}

/** The chrome of a page that belongs to no course, and so has no stylesheet to link. */
export function plainChrome(css: string): Chrome {
  const header = bar(false, html`<span class="hr-crumb">Hedgerow</span>`);
  return { style: head([embedded("style", css)]), header, footnav: html``, scripts: SCRIPTS };
}

function head(styles: Html[]): Html {
  return lines([
    html`<link rel="icon" href="data:image/svg+xml,${encodeURIComponent(FAVICON_SVG.trim())}">`,
    ...styles,
    embedded("script", BEFORE_PAINT_JS),
  ]);
}

function embedded(tag: "style" | "script", code: string): Html {
  return html`<${tag}>\n${trusted(code.trim())}\n</${tag}>`;
}

function menu(title: string, list: Html): Html {
  return html`<details class="hr-menu"><summary><span>${title}</span>${CHEVRON}</summary>\n${list}\n</details>`;
}

function bar(button: Html | false, crumbs: Html): Html {
  const breadcrumb = html`<nav class="hr-crumbs" aria-label="Breadcrumb">${crumbs}</nav>`;
  return lines([html`<header class="hr-bar">`, button, breadcrumb, SECTIONS_MENU, THEME_BUTTON, html`</header>`]);
}

function footnav(lessons: Page[], page: Page): Html {
  const at = lessons.indexOf(page);
  if (at < 0) return html``;
  const step = (lesson: Page | undefined, rel: string, label: string): Html =>
    lesson
      ? html`<a rel="${rel}" href="${lesson.href}"><span class="hr-label">${label}</span> ${lesson.title}</a>`
      : html`<a href="../index.html"><span class="hr-label">Course</span> ${CONTENTS.title}</a>`;
  return lines([
    html`<nav class="hr-footnav" aria-label="Previous and next lesson">`,
    at > 0 ? step(lessons[at - 1], "prev", "Previous") : html`<span></span>`,
    step(lessons[at + 1], "next", "Next"),
    html`</nav>`,
  ]);
}
