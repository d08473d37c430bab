import path from "node:path";
import * as v from "valibot";
import { readMarkdown } from "../markdown/document.ts";
import { bulletsOf, labelled } from "./bullets.ts";
import { GLOSSARY, type Workspace } from "./workspaces.ts";

export const Term = v.object({ term: v.string(), definition: v.string() });
export type Term = v.InferOutput<typeof Term>;

export function readGlossary({ dir }: Workspace): Term[] {
  const document = readMarkdown(path.join(dir, GLOSSARY));
  return (document ? bulletsOf(document) : [])
    .flatMap((bullet) => labelled(bullet) ?? [])
    .map(({ label, text }) => ({ term: label, definition: text }));
}
