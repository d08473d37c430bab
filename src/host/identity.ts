import fs from "node:fs";
import { ifPresent } from "./files.ts";

/** A process, told apart from a later one with its pid where the system allows. */
export interface ProcessIdentity {
  pid: number;
  /** The pid namespace, the boot and the start time. Empty without /proc. */
  birth: string;
}

function namespace(): string | undefined {
  return ifPresent(() => fs.readlinkSync("/proc/self/ns/pid"));
}

function birthOf(pid: number): string {
  try {
    const stat = fs.readFileSync(`/proc/${pid}/stat`, "utf8");
    const [state, ...fields] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return state === "Z"
      ? ""
      : `${namespace()} ${fs.readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim()} ${fields[18]}`;
  } catch {
    return "";
  }
}

export function identify(pid: number): ProcessIdentity {
  return { pid, birth: birthOf(pid) };
}

/** False when it cannot be told, as for a process in another container. It starts no process, so a transaction may ask. */
export function hasEnded({ pid, birth }: ProcessIdentity): boolean {
  if (birth !== "" && !birth.startsWith(`${namespace()} `)) return false;
  const present = birth === "" ? "" : birthOf(pid);
  if (present !== "") return present !== birth;
  try {
    // It can be signalled, so one that /proc no longer shows is a zombie.
    return process.kill(pid, 0) && birth !== "";
  } catch (error) {
    // /proc may hide another user's process.
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}
