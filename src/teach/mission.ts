import path from "node:path";
import { fieldText, type Markdown } from "../markdown/document.ts";
import { readPageSource } from "./size.ts";
import { MISSION, sentenceCase, type Workspace } from "./workspaces.ts";

export const SUCCESS_HEADING = "Success looks like";

export interface Mission {
  /** Undefined when the file is absent. */
  document: Markdown | undefined;
  label: string;
}

export function readMission({ dir, topic }: Workspace): Mission {
  const document = readPageSource(path.join(dir, MISSION));
  return { document, label: (document && fieldText(document, "title")) ?? sentenceCase(topic) };
}
