import path from "node:path";
import { contentLines } from "../../markdown/lines.ts";
import { findSection, sectionsOf } from "../../markdown/outline.ts";
import { ordinalOf } from "../names.ts";
import { absent, checkDate, checkFields, fault, liveFolders, pagesIn, type RecordKind } from "./page.ts";

export const teach: RecordKind = {
  recordsIn: liveFolders,
  *check(folder) {
    if (ordinalOf(path.basename(folder)) === undefined)
      yield fault("FOLDER_UNNUMBERED", folder, null, "The folder's name does not start with NN-");
    const top = pagesIn(folder);
    const reference = pagesIn(path.join(folder, "reference"));
    const learned = pagesIn(path.join(folder, "learning-records"));
    for (const name of ["MISSION.md", "RESOURCES.md", "GLOSSARY.md"])
      if (!top.some((page) => page.name === name)) yield absent("FILE_MISSING", folder, name);
    for (const page of [...top, ...reference, ...learned]) yield* checkFields(page);

    const mission = top.find(({ name }) => name === "MISSION.md");
    yield* checkDate(mission);
    if (mission && !findSection(sectionsOf(contentLines(mission)), "success looks like", 2))
      yield fault("SUCCESS_MISSING", mission.file, 1, "There is no ## Success looks like section");
    for (const { file, name } of learned)
      if (!/^\d{4,}-/.test(name)) yield fault("FILE_UNNUMBERED", file, null, "The name does not start with NNNN-");
    for (const { file, name } of reference)
      if (ordinalOf(name) !== undefined)
        yield fault(
          "REFERENCE_NUMBERED",
          file,
          null,
          "Reference pages have no order, so drop the number from the name",
        );
  },
};
