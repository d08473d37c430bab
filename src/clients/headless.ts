import type { Figure } from "./figure.ts";

export interface HeadlessLaunch {
  model?: string | undefined;
  /** Only a client that knows its cost can keep to it. */
  maxCostUsd?: number | undefined;
  /** It runs in Hedgerow's sandbox, which then is what confines its shell. */
  isSandboxed: boolean;
  /** The common Git folder and the worktree's own. Each must exist. */
  gitFolders: readonly string[];
  /** Shell commands that the worker must be able to run. */
  checks: readonly string[];
}

export interface Outcome {
  conversationId: Figure<string>;
  /** Unknown if the output stops before the turn's end. */
  endedWell: Figure<boolean>;
  /** The agent's last words, or the error that ended the turn. */
  message: Figure<string>;
  /** The one that was served. */
  model: Figure<string>;
  /** Cached ones included. */
  inputTokens: Figure<number>;
  outputTokens: Figure<number>;
  costUsd: Figure<number>;
}

export const UNKNOWN_OUTCOME: Outcome = {
  conversationId: "unknown",
  endedWell: "unknown",
  message: "unknown",
  model: "unknown",
  inputTokens: "unknown",
  outputTokens: "unknown",
  costUsd: "unknown",
};

/** One unattended turn, whose prompt comes on standard input. */
export interface Headless {
  /** It can be told `maxCostUsd`, and reports what it spent. */
  keepsToCost: boolean;
  args(launch: HeadlessLaunch): string[];
  readOutcome(stdoutFile: string): Promise<Outcome>;
}

export interface VersionQuery {
  args: readonly string[];
  read(stdout: string): Figure<string>;
}

export const VERSION_FLAG: VersionQuery = {
  args: ["--version"],
  read: (stdout) => stdout.match(/\b\d+\.\d+\.\d+[\w.+-]*/)?.[0] ?? "unknown",
};
