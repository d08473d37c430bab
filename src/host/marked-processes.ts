import fs from "node:fs";
import { realPath } from "./files.ts";
import { hasProc, ifReadable, outputOf, pids } from "./processes.ts";

/**
 * The other processes that have `variable` (as NAME=value) in their environment, or that print into one of `outputs`.
 * Undefined when processes cannot be listed.
 */
export async function markedProcesses(variable: string, outputs: readonly string[]): Promise<number[] | undefined> {
  const found = hasProc
    ? fromProc(
        variable,
        outputs.map((file) => realPath(file)),
      )
    : await fromPs(variable);
  return found?.filter((pid) => pid !== process.pid);
}

function fromProc(variable: string, outputs: readonly string[]): number[] | undefined {
  const isMarked = (pid: number): boolean | undefined =>
    fs.readFileSync(`/proc/${pid}/environ`, "latin1").split("\0").includes(variable) ||
    [1, 2].some((fd) => outputs.includes(ifReadable(() => fs.readlinkSync(`/proc/${pid}/fd/${fd}`)) ?? ""));
  return ifReadable(pids)?.filter((pid) => ifReadable(() => isMarked(pid)));
}

async function fromPs(variable: string): Promise<number[] | undefined> {
  const table = await outputOf("ps", ["-axwwE", "-o", "pid=,command="]);
  return table === ""
    ? undefined
    : table.split("\n").flatMap((line) => (line.includes(` ${variable}`) ? Number.parseInt(line, 10) : []));
}
