import fs from "node:fs";
import path from "node:path";
import type { Client } from "../clients/client.ts";
import type { Environment } from "../contract/context.ts";
import { quoteWord } from "../contract/quoting.ts";
import { Refusal } from "../contract/refusal.ts";
import { withoutGitState } from "../git/environment.ts";
import { runChild } from "../host/child.ts";
import { replaceFile } from "../host/files.ts";
import { type Repo, statePath } from "../ownership/repo.ts";
import { withoutConversation } from "../tasks/caller.ts";

/** A program that can work a task. */
export interface Agent {
  name: string;
  argv: readonly [string, ...string[]];
  /** Undefined for a plain command. */
  client: Client | undefined;
  version: string;
}

const VERSION_MS = 30_000;

export async function readVersion(
  repo: Repo,
  [program, ...args]: Agent["argv"],
  client: Client | undefined,
): Promise<string> {
  if (!client) return "unsupported";
  let output = "";
  const onOutput = (chunk: Buffer): boolean => {
    output += chunk;
    return output.length < 4096;
  };
  await runChild(program, [...args, ...client.version.args], { ...repo, timeoutMs: VERSION_MS, onOutput });
  return client.version.read(output);
}

/** What every worker starts with. `hedgerow` on its PATH is this very one, however that was started. */
export function workerEnvironment({ env, here, launcher }: Repo): Environment {
  const program = statePath(here.commonDir, "bin", "hedgerow");
  fs.mkdirSync(path.dirname(program), { recursive: true });
  replaceFile(program, `#!/bin/sh\nexec ${launcher.map(quoteWord).join(" ")} "$@"\n`);
  fs.chmodSync(program, 0o755);

  return {
    ...withoutConversation(withoutGitState(env)),
    PATH: [path.dirname(program), env.PATH].filter(Boolean).join(path.delimiter),
  };
}

export function requireCostKept(agent: Agent): Agent {
  if (agent.client?.headless.keepsToCost) return agent;
  throw new Refusal(
    "INVALID_ARGUMENT",
    `--max-cost cannot be enforced, because ${agent.name} does not report its cost`,
  );
}
