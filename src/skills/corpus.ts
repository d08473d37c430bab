import path from "node:path";
import { Refusal } from "../contract/refusal.ts";
import { entryAt, realPath } from "../host/files.ts";
import { folderNamesIn, isFolder, markdownNamesIn } from "../markdown/files.ts";

const TREES = ["claude/skills", "skills", ".claude/skills", ".agents/skills"];

/** In any letter case, so that a misspelt one is reported and not passed over. */
function isSkill(folder: string): boolean {
  return markdownNamesIn(folder).some((name) => name.toLowerCase() === "skill.md");
}

function foldersIn(folder: string): string[] {
  return folderNamesIn(folder).map((name) => path.join(folder, name));
}

/** The skills in a project's trees, or `top` itself, or those directly in it. */
export function findSkills(top: string): string[] {
  if (!isFolder(top)) {
    if (path.basename(top).toLowerCase() === "skill.md" && entryAt(top)) return [path.dirname(top)];
    throw noCorpus(`There is no folder at ${top}`, [top]);
  }
  const tried = TREES.map((tree) => path.join(top, tree));
  // One tree is often a link to another.
  const trees = tried.filter((tree, at) => tried.findIndex((other) => realPath(other) === realPath(tree)) === at);
  const skills = [...(isSkill(top) ? [top] : []), ...trees.flatMap(foldersIn)];
  if (skills.length > 0) return skills;
  const children = foldersIn(top);
  if (children.some(isSkill) || (children.length > 0 && path.basename(top) === "skills")) return children;
  const message = `There are no skills in ${tried.join(", ")}, and ${top} is neither a skill nor a folder of skills`;
  throw noCorpus(message, [...tried, top]);
}

function noCorpus(message: string, tried: string[]): Refusal {
  return new Refusal("NO_CORPUS", message, {
    details: { tried },
    next: [{ id: "read-help", why: "See how to name the folder", argv: ["skills", "audit", "--help"] }],
  });
}
