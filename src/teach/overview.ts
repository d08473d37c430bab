import path from "node:path";
import * as v from "valibot";
import { Strings } from "../contract/fields.ts";
import { markdownNamesIn } from "../markdown/files.ts";
import { readGlossary, Term } from "./glossary.ts";
import { readMission } from "./mission.ts";
import { Due, readDue } from "./revisit.ts";
import { GLOSSARY, lessonFiles, MISSION, RESOURCES, recordFiles, type Workspace } from "./workspaces.ts";

export const Overview = v.object({
  folder: v.string(),
  topic: v.string(),
  title: v.string(),
  lessons: v.number(),
  records: v.number(),
  reference: v.number(),
  terms: v.number(),
  missing: Strings,
  due: v.array(Due),
  files: v.optional(v.object({ lessons: Strings, records: Strings, reference: Strings })),
  glossary: v.optional(v.array(Term)),
});
export type Overview = v.InferOutput<typeof Overview>;

export function describeWorkspace(workspace: Workspace, today: string, inFull: boolean): Overview {
  const { folder, topic, dir } = workspace;
  const files = {
    lessons: lessonFiles(workspace).map(({ name }) => name),
    records: recordFiles(workspace).map(({ name }) => name),
    reference: markdownNamesIn(path.join(dir, "reference")),
  };
  const glossary = readGlossary(workspace);
  const present = markdownNamesIn(dir);
  return {
    folder,
    topic,
    title: readMission(workspace).label,
    lessons: files.lessons.length,
    records: files.records.length,
    reference: files.reference.length,
    terms: glossary.length,
    missing: [MISSION, RESOURCES, GLOSSARY].filter((name) => !present.includes(name)),
    due: readDue(workspace, today),
    ...(inFull && { files, glossary }),
  };
}
