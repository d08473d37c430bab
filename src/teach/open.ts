import fs from "node:fs";
import path from "node:path";
import { stringify } from "yaml";
import { Refusal } from "../contract/refusal.ts";
import { remove } from "../host/files.ts";
import type { Records } from "../records/folder.ts";
import { asWords, oneLine } from "./bullets.ts";
import { SUCCESS_HEADING } from "./mission.ts";
import { draftIn } from "./save.ts";
import { GLOSSARY, MISSION, nextOrdinal, RESOURCES, sameName, teachFolder, workspacesIn } from "./workspaces.ts";

export interface Brief {
  topic: string;
  title: string;
  date: string;
  subject: string;
  starting_point: string;
  success: readonly string[];
  out_of_scope?: readonly string[];
}

/** Makes the workspace whole under another name, so that a kill leaves no half of one. Needs the lessons' lock. */
export function openWorkspace(records: Records, brief: Brief): { ordinal: string; dir: string; files: string[] } {
  const taken = workspacesIn(records).find(({ topic }) => sameName(topic, brief.topic));
  if (taken)
    throw new Refusal("EXISTS", `${brief.topic} already has a course: ${taken.dir}`, {
      details: { folder: taken.folder },
      next: [{ id: "show-course", why: "See what it holds", argv: ["teach", "list", taken.folder] }],
    });

  const ordinal = nextOrdinal(records);
  const teach = teachFolder(records);
  const [draft, dir] = [draftIn(teach), path.join(teach, `${ordinal}-${brief.topic}`)];
  const files = firstFiles(brief);
  remove(draft);
  fs.mkdirSync(draft, { recursive: true });
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(draft, name), text, { flush: true });
  fs.renameSync(draft, dir);
  return { ordinal, dir, files: Object.keys(files).map((name) => path.join(dir, name)) };
}

function firstFiles(brief: Brief): Record<string, string> {
  const title = oneLine(brief.title);
  const bullets = (items: readonly string[] = []): string => items.map((item) => `- ${asWords(item)}`).join("\n");
  return {
    [MISSION]: page({ title, description: oneLine(brief.subject), date: brief.date }, [
      asWords(brief.subject),
      "## Starting point",
      asWords(brief.starting_point),
      `## ${SUCCESS_HEADING}`,
      bullets(brief.success),
      "## Out of scope",
      bullets(brief.out_of_scope),
    ]),
    [RESOURCES]: page({ title: "Resources", description: `Sources for ${title}` }, ["## Read", "## Leads"]),
    [GLOSSARY]: page({ title: "Glossary", description: `Terms of ${title}` }, []),
  };
}

function page(fields: { title: string; description: string; date?: string }, blocks: string[]): string {
  const body = [`# ${fields.title}`, ...blocks].filter(Boolean).join("\n\n");
  return `---\n${stringify(fields, { lineWidth: 0 })}---\n\n${body}\n`;
}
