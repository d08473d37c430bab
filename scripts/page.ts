import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { type Browser, chromium } from "playwright-core";
import { CLI, type Scratch } from "./scratch.ts";

/** Starts `hedgerow ui` on a free port. */
export async function startDashboard({ env }: Scratch, cwd: string): Promise<{ url: string; server: ChildProcess }> {
  const server = spawn(process.execPath, [CLI, "ui", "--port", "0", "--json"], { cwd, env });
  const { url, message } = JSON.parse(String(await once(server.stdout, "data")));
  if (!url) throw new Error(message);
  return { url, server };
}

export function launchChromium({ env }: Scratch): Promise<Browser> {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium || command -v chromium-browser"]).toString();
  return chromium.launch({ executablePath: executablePath.trim(), env });
}
