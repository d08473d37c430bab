import fs from "node:fs";
import path from "node:path";
import { Refusal } from "../../contract/refusal.ts";
import { ifPresent } from "../../host/files.ts";
import type { Markdown } from "../../markdown/document.ts";
import { type Edit, editMarkdown } from "../../markdown/edit.ts";
import { stemOf } from "../../markdown/files.ts";
import { writeLink } from "../../markdown/links.ts";
import type { Records } from "../../records/folder.ts";
import { boardFolder, type TaskFile } from "./files.ts";
import { headerOf, insertAfter, insertFirst, isSameFile, pullRequestsIn, setValue, targetOf } from "./header.ts";
import { noMatch } from "./select.ts";

interface Change<Action> {
  action: Action;
  /** The text that a correction replaced. */
  previous: string | null;
}
type Decision<Action> = Change<Action> & { edits: Edit[] };

function change<Action>(
  records: Records,
  task: TaskFile,
  decide: (task: Markdown) => Decision<Action>,
): Change<Action> {
  const decision = editMarkdown(task.file, decide);
  if (!decision) throw noMatch(records, `is named ${task.stem}`);
  return { action: decision.action, previous: decision.previous };
}

export function findPlan(records: Records, given: string): string {
  const plans = path.join(records.folder, "plans");
  const paths = /\/|\.md$/i.test(given) ? [records.root, boardFolder(records)] : [];
  const slugs = given.includes("/") ? [] : [`feature-${stemOf(given)}.md`, `${stemOf(given)}.md`];
  const tried = [
    ...new Set([...paths.map((base) => path.resolve(base, given)), ...slugs.map((name) => path.join(plans, name))]),
  ];
  const plan = tried.find((file) => ifPresent(() => fs.statSync(file))?.isFile());
  if (plan) return plan;
  throw new Refusal("NO_PLAN", `There is no plan at ${tried.join(" or ")}`, {
    details: { tried },
    next: [{ id: "read-help", why: "See how to name a plan", argv: ["task", "plan-link", "--help"] }],
  });
}

export function linkPlan(records: Records, task: TaskFile, plan: string): Change<"added" | "corrected" | "unchanged"> {
  const link = writeLink(stemOf(plan), path.relative(boardFolder(records), plan));
  return change(records, task, (document) => {
    const header = headerOf(document);
    const line = header.lines.find(({ name }) => name === "plan");
    if (!line) return { action: "added", previous: null, edits: [insertFirst(document, header, `Plan: ${link}`)] };
    if (isSameFile(targetOf(records, document, line)?.file, plan))
      return { action: "unchanged", previous: null, edits: [] };
    return { action: "corrected", previous: line.value, edits: [setValue(line, link)] };
  });
}

const ORIGINS = ["plan", "groundwork", "intake", "issue"];

export function listPullRequest(
  records: Records,
  task: TaskFile,
  number: number,
): Change<"added" | "appended" | "corrected" | "unchanged"> {
  return change(records, task, (document) => {
    const header = headerOf(document);
    const line = header.lines.find(({ name }) => name === "pull request");
    if (!line) {
      const origin = header.lines.findLast(({ name }) => ORIGINS.includes(name));
      const text = `Pull request: #${number}`;
      const edit = origin ? insertAfter(origin.line, document, text) : insertFirst(document, header, text);
      return { action: "added", previous: null, edits: [edit] };
    }
    const listed = pullRequestsIn(line);
    if (!line.value.split(",").every((entry) => /^#\d+$/.test(entry.trim()))) {
      const list = [...new Set([...listed, number])].map((entry) => `#${entry}`).join(", ");
      return { action: "corrected", previous: line.value, edits: [setValue(line, list)] };
    }
    if (listed.includes(number)) return { action: "unchanged", previous: null, edits: [] };
    return { action: "appended", previous: null, edits: [{ start: line.end, end: line.end, text: `, #${number}` }] };
  });
}
