import {
  absent,
  checkDate,
  checkFields,
  checkNumbered,
  fault,
  liveFolders,
  named,
  pagesIn,
  type RecordKind,
} from "./page.ts";

export const groundwork: RecordKind = {
  recordsIn: liveFolders,
  *check(folder) {
    const pages = pagesIn(folder);
    const readme = named(pages, "README.md");
    if (!readme) yield absent("README_MISSING", folder, "README.md");
    if (!named(pages, "01-current-state.md")) yield absent("CURRENT_STATE_MISSING", folder, "01-current-state.md");
    for (const page of pages) {
      yield* checkFields(page);
      yield* page === readme ? checkDate(page) : checkNumbered(page);
    }
    const [decision, handoff] = ["06-", "07-"].map((slot) => pages.find(({ name }) => name.startsWith(slot)));
    const only = decision && handoff ? undefined : (decision ?? handoff);
    const lacking = decision ? "a decision, but no 07-* handoff" : "a handoff, but no 06-* decision";
    if (only) yield fault("HALF_CLOSED", only.file, null, `There is ${lacking}. Closed groundwork has both`);
  },
};
