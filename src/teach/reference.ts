import path from "node:path";
import { entriesOf, realPath } from "../host/files.ts";
import { fieldText } from "../markdown/document.ts";
import { markdownNamesIn, stemOf } from "../markdown/files.ts";
import { elementsNamed, parsePage, textOf } from "./dom.ts";
import { type Html, html, lines } from "./html.ts";
import { type Page, pageAt } from "./links.ts";
import { markdownHtml, withHeadingIds } from "./markdown-html.ts";
import { isStamped } from "./page.ts";
import { readPageSource } from "./size.ts";
import { sentenceCase, type Workspace } from "./workspaces.ts";

export interface ReferencePage extends Page {
  content: Html;
}

export function readReference({ dir }: Workspace): ReferencePage[] {
  return markdownNamesIn(path.join(dir, "reference")).flatMap((name) => {
    const document = readPageSource(path.join(dir, "reference", name));
    if (!document) return [];
    const body = withHeadingIds(markdownHtml(document.body, "reference"));
    const [heading] = elementsNamed(parsePage(/<h1.*?<\/h1>/s.exec(body.markup)?.[0] ?? ""), "h1");
    const title = fieldText(document, "title") || (heading && textOf(heading)) || sentenceCase(stemOf(name));
    const content = lines([!heading && html`<h1>${title}</h1>`, body]);
    return { ...pageAt("reference", `${stemOf(name)}.html`, title), content };
  });
}

/** The pages that `nav` wrote for sources that are gone. None that a link leads to, since they may be another's. */
export function orphanedPages({ dir, folder }: Workspace): string[] {
  const reference = path.join(dir, "reference");
  if (realPath(reference) !== path.join(realPath(path.dirname(dir)), folder, "reference")) return [];
  const names = entriesOf(reference).map(({ name }) => name);
  const sources = new Set(markdownNamesIn(reference).map((name) => `${stemOf(name)}.html`));
  return names
    .filter((name) => name.endsWith(".html") && !sources.has(name))
    .map((name) => path.join(reference, name))
    .filter(isStamped);
}
