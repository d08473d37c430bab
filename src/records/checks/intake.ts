import { contentLines } from "../../markdown/lines.ts";
import { sectionsOf } from "../../markdown/outline.ts";
import {
  absent,
  checkDate,
  checkFields,
  checkNumbered,
  type Fault,
  fault,
  labelsIn,
  liveFolders,
  named,
  type Page,
  pagesIn,
  type RecordKind,
} from "./page.ts";

function* checkItems(page: Page): Iterable<Fault> {
  for (const { depth, title, line, lines } of sectionsOf(contentLines(page))) {
    const item = depth === 3 ? /^\d+[a-z]?(?=[.)](?!\d))/i.exec(title)?.[0] : undefined;
    if (!item) continue;
    const labels = labelsIn(lines);
    const lacking = ["Problem", "Fix", "Worth it"].filter((name) => !labels.get(name.toLowerCase())?.isFilled);
    if (!labels.has("you")) lacking.push("You");
    if (lacking.length > 0) yield fault("ITEM_INCOMPLETE", page.file, line, `Item ${item} lacks ${lacking.join(", ")}`);
    if (labels.has("open") && !labels.get("suggested")?.isFilled)
      yield fault("SUGGESTION_MISSING", page.file, line, `Item ${item} has Open, but no Suggested`);
  }
}

export const intake: RecordKind = {
  recordsIn: liveFolders,
  *check(folder) {
    const pages = pagesIn(folder);
    const [overview, handoff] = [named(pages, "00-overview.md"), named(pages, "99-next-session.md")];
    if (!overview) yield absent("OVERVIEW_MISSING", folder, "00-overview.md");
    yield* checkDate(overview);
    for (const page of pages) {
      yield* checkFields(page);
      yield* checkNumbered(page);
      if (page !== overview && page !== handoff) yield* checkItems(page);
    }
  },
};
