import { taskWord } from "../claims/fence.ts";
import { quoteWord } from "../contract/quoting.ts";
import { type GitOperation, howToEnd } from "../git/operation.ts";
import type { Attempt } from "./attempt.ts";

export interface PacketFacts {
  attempt: Omit<Attempt, "delivery">;
  worktree: string;
  /** The worktree is the one that the last attempt had. */
  resumes: boolean;
  brief: string;
  /** What went wrong last time, and what the coordinator has added since. */
  findings: string[];
  conflicts: string[];
  operation: GitOperation | undefined;
  handoff: string | undefined;
}

const INPUTS_LISTED = 40;

function bullets(items: readonly string[]): string[] {
  return items.map((item) => `- ${item.trim().replace(/\n(?=.)/g, "\n  ")}`);
}

function code(text: string): string {
  return text.includes("`") ? `\`\` ${text} \`\`` : `\`${text}\``;
}

function section(heading: string, ...parts: (string | false | null | undefined | readonly string[])[]): string[] {
  const paragraphs = parts.flatMap((part) => (typeof part === "string" ? part : (part || []).join("\n")) || []);
  return paragraphs.length === 0 ? [] : [`## ${heading}`, ...paragraphs];
}

/** All that a worker is told. The fixed text is the protocol; the rest comes from the frozen plan. */
export function writePacket(facts: PacketFacts): string {
  const { attempt, worktree, resumes, brief, findings, conflicts, operation, handoff } = facts;
  const { task, plan, launch, branch, target, base, inputs } = attempt;
  const scope = plan.scope ?? [];
  const command = (verb: string, ...args: string[]): string =>
    code(["hedgerow", "task", verb, taskWord(task), ...args].map(quoteWord).join(" "));
  const report = (result: string): string =>
    command("report", "--epoch", String(attempt.attempt), "--result", result, "--summary");
  const forbidden = [...plan.exclude, ...plan.frozen];

  const parts = [
    `# Task ${task}${plan.title === task ? "" : `: ${plan.title}`}`,
    ...section(
      "Your role",
      "You are the worker on this one task. Hedgerow audits the result from Git and reruns the checks itself, so say only what is true. " +
        "You never accept, land or delegate it. Use your client's own subagents if it has them, within the same scope, and open no new conversation.",
    ),
    ...section("Brief", plan.description, brief.trim().replace(/^# .*\s*/, "")),
    ...section("Outcomes", !/^#+ +Outcomes\s*$/im.test(brief) && bullets(plan.outcomes)),
    ...section("Method", plan.method),
    ...section("What went wrong last time", bullets(findings)),
    ...section(
      "Conflicts",
      conflicts.length > 0 && "These files hold conflicts. Resolve them first.",
      bullets(conflicts.map(code)),
      operation && operation !== "merge" && `Git has stopped halfway. End that with ${howToEnd(operation)}.`,
    ),
    ...section("Handoff from the last worker", handoff?.trim()),
    ...section(
      "Scope",
      scope.length === 0 ? "This task is read-only. Change no file." : "You may write only these:",
      bullets(scope.map(code)),
      forbidden.length > 0 && "Never change these:",
      bullets(forbidden.map(code)),
    ),
    ...section(
      "Identity",
      bullets([
        `Attempt ${attempt.attempt}${resumes ? ". The earlier attempts' work is still in the worktree" : ""}`,
        `Worktree ${code(worktree)}. Write nowhere else, and above all not in the main checkout`,
        `Branch ${code(branch)}, from ${code(base)} of ${code(target)}. Stay on it`,
      ]),
    ),
    ...section(
      "Inputs",
      bullets(
        inputs
          .slice(0, INPUTS_LISTED)
          .map(({ path, from }) => code(path) + (from === "checkout" ? ", in the main checkout" : "")),
      ),
      inputs.length > INPUTS_LISTED && `And ${inputs.length - INPUTS_LISTED} more.`,
    ),
    ...section(
      "Before you start",
      launch
        ? "Hedgerow has started the task for you, and holds its lease while you run."
        : `In the worktree, run ${command("start", "--context-sha256", attempt.context_sha256)}. If it is refused, change nothing and run ${command("revoke")}. ` +
            `In a long stretch without edits, keep the lease with ${command("heartbeat")}.`,
    ),
    ...section(
      "Before you finish",
      "These must pass on a clean checkout of your work:",
      bullets([...plan.verify, ...(plan.review ? [plan.review] : [])].map(code)),
      "Add no credentials, and leave no process running.",
      launch
        ? "Then end your turn with a short summary. Hedgerow commits what you leave in scope, and takes that as your report."
        : `Commit your work. Then run ${report("FINISHED")} followed by a short summary in quotes, and end your turn.`,
    ),
    ...section(
      "If you cannot finish",
      `Keep your work, and do not get round a refusal. Run ${report("BLOCKED")} followed by the reason in quotes, and end your turn. ` +
        "Use FAILED instead if another try could work, OWNER_DECISION_REQUIRED for a choice that is not yours, INPUT_CHANGED if an input moved under you, or LEASE_CONFLICT if someone else writes here.",
    ),
  ];
  return `${parts.join("\n\n")}\n`;
}
