import path from "node:path";
import { pathToFileURL } from "node:url";
import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { warnings } from "../../contract/fields.ts";
import { done, line, toned } from "../../contract/view.ts";
import { count } from "../../contract/wording.ts";
import { CONTENTS } from "../../teach/chrome.ts";
import { Built, buildSite } from "../../teach/nav.ts";
import { fromRoot, misnamedLessons, selectWorkspaces, teachFolder, withTeachLock } from "../../teach/workspaces.ts";
import { openRecords, root } from "../records/open.ts";
import { anyTopic, SELECTION_CODES } from "./inputs.ts";

export const command = defineCommand({
  summary: "Build the courses' contents, navigation and reference pages",
  description:
    "It fills each lesson's four marked regions and links mentions such as `lesson 0007`. A lesson without its markers is skipped. A rerun changes nothing.",
  effect: "write",
  input: { topic: anyTopic, root },
  positional: "topic",
  result: v.object({ root: v.string(), url: v.string(), ...Built.entries, warnings }),
  codes: SELECTION_CODES,
  async run(ctx, input) {
    const records = await openRecords(ctx, input);
    const chosen = selectWorkspaces(records, input.topic);
    const built = await withTeachLock(ctx, records, () => buildSite(ctx, records, chosen));
    const start = (chosen.length === 1 && chosen[0]?.dir) || teachFolder(records);
    return {
      root: records.root,
      url: pathToFileURL(path.join(start, CONTENTS.name)).href,
      ...built,
      warnings: [
        ...built.skipped.map(({ file, reason }) => `Skipped ${file}: ${reason}`),
        ...built.unresolved.map(({ file, lesson }) => `${file} mentions lesson ${lesson}, which does not exist`),
        ...chosen
          .flatMap(misnamedLessons)
          .map((file) => `${fromRoot(records, file)} should be named NNNN-<slug>.html, with a number of its own`),
      ],
    };
  },
  view: ({ url, lessons, reference, changed, removed }) => [
    done(
      `Built ${count(lessons, "lesson")} and ${count(reference, "reference page")}; ${count(changed, "page")} changed`,
    ),
    { heading: "Removed, since their sources are gone", items: removed },
    line("Open", toned("strong", url)),
  ],
});
