import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { CLI } from "../scratch.ts";
import { BARE_NODE, type Bench, type Scenario } from "./measure.ts";
import { type Created, makeRepository, sourceFile } from "./repository.ts";

const ROUNDS = 41;
const [WARM_UP_CALLS, CALLS] = [1000, 10_000];

/** `authorize` from a process that stays alive, among 1,000 claims. */
export const interfaces: Scenario = {
  name: "MCP and library",
  rounds: ROUNDS,
  prepare(bench) {
    const main = makeRepository(bench, 200);
    const { worktree: cwd } = bench.hedgerow<Created>(main, "session", "create", "agent");
    bench.hedgerow(cwd, "session", "claim", ...Array.from({ length: 1000 }, (_, index) => sourceFile(index)));
    const inputFor = (index: number): { operation: string; resources: string[] } => ({
      operation: "source-write",
      resources: [sourceFile(index % 1000)],
    });
    // The built package, and not the source that jiti would compile.
    const library: typeof import("../../src/api/index.ts") = createRequire(CLI)("./index.mjs");
    const started = startServer(bench, cwd);

    return async (round) => {
      const server = await started;
      const overMcp = async (index: number): Promise<void> => {
        const { isError, content } = await server.client.callTool({ name: "authorize", arguments: inputFor(index) });
        if (isError) throw new Error(JSON.stringify(content));
      };
      await bench.timeWork(BARE_NODE, () =>
        execFileSync(process.execPath, ["empty.cjs"], { cwd: bench.dir, env: bench.env }),
      );
      await bench.timeWork("authorize over MCP", () => overMcp(round), BARE_NODE);
      await bench.timeWork(
        "authorize through the library",
        () => library.authorize(inputFor(round), { cwd, env: bench.env }),
        BARE_NODE,
      );
      if (round <= ROUNDS) return;

      const megabytes: number[] = [];
      for (let call = 1; call <= WARM_UP_CALLS + CALLS; call++) {
        await overMcp(call);
        if (call % WARM_UP_CALLS === 0) megabytes.push(residentMegabytes(server.pid));
      }
      console.log(`The MCP server's resident MB after each ${WARM_UP_CALLS} calls: ${megabytes.join(", ")}`);
      await server.client.close();
    };
  },
};

async function startServer({ env }: Bench, cwd: string): Promise<{ client: Client; pid: number | null }> {
  const client = new Client({ name: "bench", version: "1" });
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [CLI, "mcp"],
    cwd,
    env: env as Record<string, string>,
  });
  await client.connect(transport);
  // From here on the client checks each result against its tool's schema, as a real one does.
  await client.listTools();
  return { client, pid: transport.pid };
}

function residentMegabytes(pid: number | null): number {
  return Math.round(Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)], { encoding: "utf8" })) / 1024);
}
