import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished } from "vitest";
import { CLI } from "./world.ts";

/** Starts the built server in a folder, behind the SDK's own client, which checks each result against its schema. */
export async function connect(folder, ...flags) {
  const client = new Client({ name: "test", version: "1" });
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [CLI, "mcp", ...flags],
    cwd: folder.dir,
    env: folder.world.env,
  });
  await client.connect(transport);
  onTestFinished(() => client.close());
  const { tools } = await client.listTools();
  const call = async (name, input, options?) => {
    const result = await client.callTool({ name, arguments: input }, undefined, options);
    expect(JSON.parse(result.content[0].text)).toEqual(result.structuredContent);
    expect(result.isError).toBe(!result.structuredContent.ok);
    return result.structuredContent;
  };
  return { client, tools, call, pid: transport.pid };
}
