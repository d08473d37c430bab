import path from "node:path";
import { micromark } from "micromark";
import { gfmStrikethrough, gfmStrikethroughHtml } from "micromark-extension-gfm-strikethrough";
import { gfmTable, gfmTableHtml } from "micromark-extension-gfm-table";
import { asParagraph } from "./bullets.ts";
import { type Html, trusted } from "./html.ts";
import type { PageFolder } from "./links.ts";
import { GLOSSARY } from "./workspaces.ts";

const OPTIONS = {
  extensions: [gfmTable(), gfmStrikethrough({ singleTilde: false }), { disable: { null: ["htmlFlow", "htmlText"] } }],
  htmlExtensions: [gfmTableHtml(), gfmStrikethroughHtml()],
  // Its own list would also drop `file:`, `tel:` and editors' links. `RUNS_CODE` takes its place.
  allowDangerousProtocol: true,
};

// micromark writes each of these tags in one form and escapes all other text, so patterns find them exactly.
const LINK = /<a href="([^"]*)"([^>]*)>(.*?)<\/a>/gs;
const IMAGE = /<img src="([^"]*)" alt="([^"]*)"[^>]*>/g;
const HEADING = /<h(\d)>(.*?)<\/h\1>/gs;

const RUNS_CODE = /^(javascript|vbscript|data):/i;
const ELSEWHERE = /^([a-z][a-z\d+.-]*:|\/\/)/i;

/** Markdown for a page in `folder`. HTML in it shows as text. */
export function markdownHtml(markdown: string, folder: PageFolder): Html {
  const fetches = (source: string): boolean => ELSEWHERE.test(source) && !/^data:image\//i.test(source);
  const markup = micromark(markdown.replace(/\r\n?/g, "\n"), OPTIONS)
    // A page fetches nothing, so a remote image becomes a link to it, or the words of the link that it is in.
    .replace(LINK, (link) => link.replace(IMAGE, (image, source, alt) => (fetches(source) ? alt || source : image)))
    .replace(IMAGE, (image, source, alt) => (fetches(source) ? `<a href="${source}">${alt || source}</a>` : image))
    .replace(LINK, (_link, href, rest, words) =>
      RUNS_CODE.test(href) ? words : `<a href="${pageFor(href, folder)}"${rest}>${words}</a>`,
    )
    .replace(/<table>.*?<\/table>/gs, '<div class="hr-table">$&</div>');
  return trusted(markup.trimEnd());
}

/** One line of Markdown, for the contents page or the list of courses. */
export function inlineHtml(markdown: string): Html {
  return trusted(markdownHtml(asParagraph(markdown), "").markup.replace(/^<p>|<\/p>$/g, ""));
}

/** Gives each heading the id that GitHub would, so that links to sections work in both places. */
export function withHeadingIds({ markup }: Html): Html {
  const seen = new Map<string, number>();
  const identified = markup.replace(HEADING, (_heading, level: string, words: string) => {
    const slug = words
      .toLowerCase()
      .replace(/<[^>]*>|&\w+;|[^\p{L}\p{M}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-");
    const earlier = seen.get(slug) ?? 0;
    seen.set(slug, earlier + 1);
    const id = earlier > 0 ? `${slug}-${earlier}` : slug;
    return `<h${level}${id && ` id="${id}"`}>${words}</h${level}>`;
  });
  return trusted(identified);
}

/** The address of the page that shows the Markdown file at `href`, if one does. */
function pageFor(href: string, folder: PageFolder): string {
  const [, stem, extension, rest] = /^([^?#]*)(\.md)([?#].*)?$/i.exec(href) ?? [];
  if (!stem || ELSEWHERE.test(stem) || stem.startsWith("/")) return href;
  const target = path.posix.join(folder, stem + extension);
  if (target === GLOSSARY) return `${folder && "../"}index.html#gloss`;
  return path.posix.dirname(target) === "reference" ? `${stem}.html${rest ?? ""}` : href;
}
