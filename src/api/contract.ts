import type { CapabilitiesResult } from "./types.generated.ts";

/** Filled in by the build, which runs `capabilities`. So this entry point loads no command, and needs no `await`. */
declare const CONTRACT_JSON: string;

export type MachineContract = CapabilitiesResult;

/** What `hedgerow capabilities --json` prints. */
export function machineContract(): MachineContract {
  return JSON.parse(CONTRACT_JSON);
}
