import fs from "node:fs";
import path from "node:path";
import { expect } from "vitest";
import { PROJECT } from "../support/project.ts";
import { test } from "../support/world.ts";

const read = (file) => fs.readFileSync(path.join(PROJECT, file), "utf8");

test("the MCP SDK stays out of the program that every command loads", () => {
  const mark = "notifications/cancelled";
  expect(["program.cjs", "core.mjs", "mcp.mjs"].filter((file) => read(`dist/${file}`).includes(mark))).toEqual([
    "mcp.mjs",
  ]);
});

test("a help flag is an option's value where one is due", async ({ repo }) => {
  const { json } = await repo.cli("session", "create", "ann", "--label", "-h");
  expect(json.label).toBe("-h");
  expect((await repo.cli("commit", "-m", "text", "-a", "-h")).json.usage).toContain("hedgerow commit");
});
