import fs from "node:fs";
import { entryAt } from "../host/files.ts";
import { CHARSET, VIEWPORT } from "./chrome.ts";
import { attribute, elementsNamed, parsePage } from "./dom.ts";
import { type Html, html, lines, trusted } from "./html.ts";
import { type Chrome, markersOf, REGIONS } from "./regions.ts";

const GENERATOR = "hedgerow teach nav";
/** The stamp is in a page's first lines, however a formatter has laid them out. */
const STAMP_WITHIN_BYTES = 1024;

function wholePage(head: Html, chrome: Chrome, content: Html, bodyClass?: string): string {
  return lines([
    html`<!doctype html>\n<html lang="en">\n<head>`,
    CHARSET,
    VIEWPORT,
    head,
    chrome.style,
    html`</head>\n<body${bodyClass && html` class="${bodyClass}"`}>`,
    chrome.header,
    html`<main>\n${content}\n</main>`,
    chrome.footnav,
    chrome.scripts,
    html`</body>\n</html>\n`,
  ]).markup;
}

/** A page that `nav` owns, and says so. */
export function stampedPage(title: string, chrome: Chrome, content: Html, bodyClass?: string): string {
  const head = html`<meta name="generator" content="${GENERATOR}">\n<title>${title}</title>`;
  return wholePage(head, chrome, content, bodyClass);
}

/** A lesson to start from, with its regions empty. */
export function lessonTemplate(title: string): string {
  const regions = Object.fromEntries(REGIONS.map((region) => [region, trusted(markersOf(region).join(""))]));
  return wholePage(html`<title>${title}</title>`, regions as Chrome, html`<h1>${title}</h1>`);
}

/** False for a link, whatever it leads to. */
export function isStamped(file: string): boolean {
  if (!entryAt(file)?.isFile()) return false;
  return elementsNamed(parsePage(fs.readFileSync(file).toString("utf8", 0, STAMP_WITHIN_BYTES)), "meta").some(
    (meta) => attribute(meta, "name") === "generator" && attribute(meta, "content") === GENERATOR,
  );
}
