import { identify, type ProcessIdentity } from "../host/identity.ts";
import { listProcesses } from "../host/processes.ts";

/** The client that started this hook: the nearest ancestor that is not just the shell that runs the hook's command line. */
export async function callingAgent(): Promise<ProcessIdentity | undefined> {
  for (let [parent] = await listProcesses([process.ppid]); parent; [parent] = await listProcesses([parent.parent])) {
    if (!/ hook \w+$/.test(parent.command)) return identify(parent.pid);
  }
  return undefined;
}
