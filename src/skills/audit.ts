import path from "node:path";
import * as v from "valibot";
import { Strings } from "../contract/fields.ts";
import { readMarkdown } from "../markdown/document.ts";
import { markdownNamesIn } from "../markdown/files.ts";
import { Finding } from "../records/finding.ts";
import { findSkills } from "./corpus.ts";
import { checkHouseRules, checkRequirementExists } from "./house-rules.ts";
import { checkPublicRules } from "./public-rules.ts";
import { type Remark, RULES } from "./remark.ts";

export const Audit = v.object({
  rules: v.picklist(["spec", "house", "requirements"]),
  skills: Strings,
  findings: v.array(
    v.object({
      ...Finding.entries,
      rule: v.string(),
      source: v.picklist(["spec", "house"]),
      date: v.optional(v.string()),
    }),
  ),
  notes: v.array(v.omit(Finding, ["kind"])),
  not_judged: Strings,
});
export type Audit = v.InferOutput<typeof Audit>;

const NOT_JUDGED = [
  "whether each Must answers a gap",
  "whether a gap is a real failure and not just a wish",
  "whether the description will trigger the skill",
];

function remarksOn(folder: string, rules: Audit["rules"]): Remark[] {
  if (rules === "requirements") return [...checkRequirementExists(folder)];
  const skill = markdownNamesIn(folder).includes("SKILL.md") ? readMarkdown(path.join(folder, "SKILL.md")) : undefined;
  return [
    ...checkPublicRules(path.basename(folder), skill),
    ...(rules === "house" ? checkHouseRules(folder, skill) : []),
  ];
}

/** Paths in the result count from `cwd`. */
export function auditSkills(cwd: string, top: string, rules: Audit["rules"]): Audit {
  const shown = (file: string): string => path.relative(cwd, file) || ".";
  const folders = findSkills(path.resolve(cwd, top));
  const notJudged = rules === "requirements" ? [] : NOT_JUDGED;
  const audit: Audit = { rules, skills: folders.map(shown), findings: [], notes: [], not_judged: notJudged };
  for (const folder of folders) {
    for (const { rule, ...remark } of remarksOn(folder, rules)) {
      const found = { subject: path.basename(folder), ...remark, file: shown(path.join(folder, remark.file)) };
      if (rule)
        audit.findings.push({ kind: RULES[rule], rule, source: rule.startsWith("A") ? "spec" : "house", ...found });
      else audit.notes.push(found);
    }
  }
  return audit;
}
