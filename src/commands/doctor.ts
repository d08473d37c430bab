import { defineCommand } from "../contract/command.ts";
import { flag } from "../contract/fields.ts";
import { Refusal } from "../contract/refusal.ts";
import { line, toned, type View } from "../contract/view.ts";
import { count } from "../contract/wording.ts";
import { Checkup, examine } from "./shared/checkup.ts";

function viewCheckup({ checks }: Checkup): View {
  const marks = { pass: toned("good", "✓"), warn: toned("warn", "!"), fail: toned("bad", "✗") };
  return checks.flatMap(({ id, status, summary, findings }) => [
    line(marks[status], id, toned("dim", summary)),
    ...findings.map(({ message, fixed }) => line("   ", ...(fixed ? [toned("good", "fixed:")] : []), message)),
  ]);
}

export const command = defineCommand({
  summary: "Check Git, the store and the worktrees, and repair what is safe to",
  effect: "write",
  input: { fix: flag("Make the repairs that lose nothing. Without it, nothing changes") },
  result: Checkup,
  codes: ["DOCTOR_FAILED"],
  run: async (ctx, { fix = false }) => {
    const checkup = await examine(ctx, fix);
    const faults = checkup.checks
      .filter(({ status }) => status === "fail")
      .flatMap(({ findings }) => findings.filter(({ fixed }) => !fixed));
    if (faults.length === 0) return checkup;
    const next = new Map(
      faults.flatMap(({ next_action }) => (next_action ? [[next_action.argv.join(" "), next_action] as const] : [])),
    );
    throw new Refusal(
      "DOCTOR_FAILED",
      `${count(faults.length, "fault")} found${faults.length === 1 ? `: ${faults[0]?.message}` : ""}`,
      { details: checkup, next: [...next.values()] },
    );
  },
  view: viewCheckup,
  viewFaults: viewCheckup,
});
