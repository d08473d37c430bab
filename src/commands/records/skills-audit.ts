import { defineCommand } from "../../contract/command.ts";
import { flag, text } from "../../contract/fields.ts";
import { done, type View } from "../../contract/view.ts";
import { count } from "../../contract/wording.ts";
import { Audit, auditSkills } from "../../skills/audit.ts";
import { findingLine, requireNoFindings } from "./findings.ts";

function view({ rules, skills, findings, notes, not_judged }: Audit): View {
  return [
    ...findings.map((finding) => findingLine(finding, `${finding.source} ${finding.rule}`)),
    ...notes.map((note) => findingLine(note, "note")),
    findings.length === 0 && rules !== "requirements" && done(`No findings in ${count(skills.length, "skill")}`),
    { heading: "not judged", items: not_judged },
  ];
}

export const command = defineCommand({
  summary: "Check skills against the Agent Skills format",
  description:
    "It reads claude/skills, skills, .claude/skills and .agents/skills, or else one skill or a folder of skills.",
  effect: "read",
  input: {
    path: text("path", "A project, a skill or a folder of skills. Default: the current folder"),
    house: flag("Check the house style too"),
    requirements_only: flag("Check only that each skill has a REQUIREMENT.md, and print nothing on a pass"),
  },
  positional: "path",
  result: Audit,
  codes: ["NO_CORPUS", "CHECKS_FAILED"],
  run: async (ctx, { path = ".", house, requirements_only }) => {
    const rules = requirements_only ? "requirements" : house ? "house" : "spec";
    const flags = { spec: [], house: ["--house"], requirements: ["--requirements-only"] }[rules];
    return requireNoFindings(auditSkills(ctx.cwd, path, rules), [
      { id: "audit-again", why: "Check again once they are corrected", argv: ["skills", "audit", path, ...flags] },
    ]);
  },
  view,
  viewFaults: view,
});
