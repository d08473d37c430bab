import { listProcesses } from "../../src/host/processes.ts";
import { until } from "./world.ts";

export async function isRunning(pid) {
  return (await listProcesses([pid])).length > 0;
}

/** Shell code that waits on a child of its own, and writes that child's pid to `pid` in the world's top folder. */
export function hangingScript(world) {
  return `sleep 600 & echo $! > '${world.top.path("pid")}'; wait`;
}

export function hangingPid(world) {
  return until(() => world.top.exists("pid") && Number(world.top.read("pid")));
}
