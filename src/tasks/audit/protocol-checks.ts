import { shortLine } from "../../contract/wording.ts";
import { sha256Of } from "../../host/sha256.ts";
import type { Seen } from "./observe.ts";
import { fail, pass, unknown, type Verdict } from "./verdict.ts";

// The checks of how the worker behaved. They are pure.

export function checkTurn({ attempt: { report, launch } }: Seen): Verdict {
  if (!report) return unknown("No report was filed");
  const { result, summary, sources } = report;
  const { exit_code = null, signal = null, stopped = null } = launch?.ending ?? {};
  const evidence = { result, reported_by: sources.result, exit_code, signal, stopped };
  if (result !== "FINISHED") {
    const output = summary.includes("\n") ? summary : undefined;
    return fail(
      result === "FAILED" ? "coordinator" : "owner",
      `${sources.result === "worker" ? `${result}: ` : ""}${shortLine(summary)}`,
      {
        ...evidence,
        output,
      },
    );
  }
  if (stopped === "timeout" || (stopped === null && (signal || exit_code)))
    return fail("coordinator", `The worker reported, but then ${stopped ? "ran out of time" : "failed"}`, evidence);
  return pass("One report, FINISHED", evidence);
}

export function checkHealth({ attempt: { health }, hasHealthLimits }: Seen): Verdict {
  const evidence = { gates: health };
  const missing = ["START", "BEFORE_CLOSEOUT"].filter((event) => !health.some((gate) => gate.event === event));
  const last = health.find(({ event }) => event === "BEFORE_CLOSEOUT");
  if (!last || missing.length > 0) return unknown(`The gate was not recorded at ${missing.join(" or ")}`, evidence);
  if (!hasHealthLimits) return pass("Recorded; no limits are set", evidence);
  if (last.status === "HEALTHY" || last.status === "WARNING") return pass("Within its limits", evidence);
  const cause = last.reasons.join("; ") || "limits were set only after the report";
  return fail(last.status === "ROTATE_REQUIRED" ? "coordinator" : "owner", `${last.status}: ${cause}`, evidence);
}

export function checkRuntime({ attempt: { launch }, processes }: Seen): Verdict {
  if (!launch)
    return { status: "unsupported", summary: "The worker was started by hand", evidence: { release: "UNSUPPORTED" } };
  if (!processes) return unknown("Processes cannot be listed here", { release: "UNKNOWN" });
  if (processes.length === 0) return pass("No process is left", { release: "VERIFIED" });
  return fail("coordinator", `The worker's process ${processes[0]} is still running`, {
    release: "NOT_RELEASED",
    pids: processes,
  });
}

export function checkLease({ attempt: { attempt, report }, lease }: Seen): Verdict {
  if (!lease) return unknown("The store has no lease for it");
  const evidence = { fencing_epoch: lease.epoch, state: lease.state };
  if (lease.state !== "ended") return fail("coordinator", `The lease is still ${lease.state}`, evidence);
  if (lease.epoch !== attempt || report?.fencing_epoch !== attempt)
    return fail("coordinator", "The report is not from the current epoch", evidence);
  return pass(`Released under epoch ${attempt}`, evidence);
}

export function checkDelivery({ attempt: { delivery, start, context_sha256 }, keptPacket }: Seen): Verdict {
  if (keptPacket === undefined) return unknown("The packet is missing from the evidence", delivery);
  if (sha256Of(keptPacket) !== delivery.payload_sha256)
    return fail("coordinator", "The packet was altered after dispatch", delivery);
  if (start?.context_sha256 !== context_sha256) return fail("coordinator", "Another packet was acknowledged", delivery);
  return pass("The packet that was sent is the one acknowledged", delivery);
}
