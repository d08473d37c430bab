import { type Html, html, lines } from "./html.ts";

/** The folders of a workspace that hold pages. Empty is the workspace itself. */
export type PageFolder = "" | "lessons" | "reference";

export interface Link {
  href: string;
  title: string;
  /** A lesson's. */
  number?: string;
}

export interface Page extends Link {
  folder: PageFolder;
  name: string;
}

export function pageAt(folder: PageFolder, name: string, title: string, digits?: string): Page {
  return { folder, name, title, href: encodeURIComponent(name), number: digits?.replace(/^0+(?=\d\d)/, "") };
}

/** What leads from a page in `folder` up to its workspace. */
export function upFrom(folder: PageFolder): string {
  return folder ? "../" : "";
}

export function linkFrom(folder: PageFolder, page: Page): Link {
  if (page.folder === folder) return page;
  return { ...page, href: `${upFrom(folder)}${page.folder && `${page.folder}/`}${page.href}` };
}

/** Every page of a course has the whole list, so it is written once, and each page only marks its own entry. */
export function linkList(links: readonly Link[], className = "hr-links"): (current?: string) => Html {
  const item = ({ href, title, number }: Link, isCurrent: boolean): Html => {
    const label = [number && html`<span class="hr-number">${number}</span> `, title];
    return html`<li><a href="${href}"${isCurrent && html` aria-current="page"`}>${label}</a></li>`;
  };
  const items = links.map((link) => item(link, false));
  return (current) =>
    lines([
      html`<ul class="${className}">`,
      ...links.map((link, at) => (link.href === current ? item(link, true) : items[at])),
      html`</ul>`,
    ]);
}
