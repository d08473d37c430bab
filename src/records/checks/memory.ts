import { fieldLine, fieldText } from "../../markdown/document.ts";
import { stemOf } from "../../markdown/files.ts";
import { contentLines } from "../../markdown/lines.ts";
import { headingAt } from "../../markdown/outline.ts";
import { checkFields, fault, type Page, pageAt, pagesButIndex, type RecordKind } from "./page.ts";

const CATEGORIES = ["Feedback", "Project", "User", "Reference"];

/** The category that an entry's filename calls for. */
export function categoryOf(name: string): string | undefined {
  return CATEGORIES.find((category) => stemOf(name).startsWith(`${category.toLowerCase()}-`));
}

function lackingParts(page: Page): string[] {
  const lines = contentLines(page);
  const body = lines.flatMap(({ text }, at) => (headingAt(lines, at) ? [] : text)).join("\n");
  const labelAt = (name: string): number => body.search(new RegExp(`(\\*\\*|__)${name}(:\\1|\\1:)`, "i"));
  const labels = ["Why", "How to apply"];
  const opening = body.slice(0, Math.min(...labels.map(labelAt).filter((at) => at >= 0)));
  const lacking = labels.filter((name) => labelAt(name) < 0).map((name) => `**${name}:**`);
  return /[\p{L}\p{N}]/u.test(opening) ? lacking : ["opening prose", ...lacking];
}

export const memory: RecordKind = {
  recordsIn: pagesButIndex,
  *check(file) {
    for (const page of pageAt(file)) {
      yield* checkFields(page, ["title", "description", "category"]);
      const [wanted, given] = [categoryOf(page.name), fieldText(page, "category")];
      const prefixes = CATEGORIES.map((category) => `${category.toLowerCase()}-`).join(", ");
      if (!wanted) yield fault("CATEGORY_MISMATCH", file, null, `The name starts with none of ${prefixes}`);
      else if (given !== undefined && given !== wanted)
        yield fault(
          "CATEGORY_MISMATCH",
          file,
          fieldLine(page, "category") ?? 1,
          `The name calls for category: ${wanted}`,
        );
      if (fieldText(page, "title") === stemOf(file))
        yield fault("TITLE_IS_STEM", file, fieldLine(page, "title") ?? 1, "The title only repeats the filename");
      const lacking = wanted === "Feedback" || wanted === "Project" ? lackingParts(page) : [];
      if (lacking.length > 0)
        yield fault("BODY_INCOMPLETE", file, page.bodyLine, `The body lacks ${lacking.join(" and ")}`);
    }
  },
};
