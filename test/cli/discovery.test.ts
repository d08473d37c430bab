import Ajv from "ajv";
import { expect } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { commandHelp } from "../../src/cli/help.ts";
import { render } from "../../src/cli/render.ts";
import { COMMAND_NAMES } from "../../src/commands/catalog.ts";
import { test } from "../support/world.ts";

/** The keys of a document, with a JSON Schema standing for the keys of what it describes. */
function keysOf(value, inSchema = false) {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) => [
    ...(inSchema ? (key === "properties" ? Object.keys(inner) : []) : Array.isArray(value) ? [] : [key]),
    ...keysOf(inner, inSchema || key.endsWith("_schema")),
  ]);
}

test("discovery needs neither a repository nor Git", async ({ repo }) => {
  const print = async (...argv) => {
    const { status, stdout, stderr } = await repo.top.start(argv, { env: { PATH: repo.top.dir } });
    expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
    return stdout;
  };
  expect(await print("--version")).toBe(`${manifest.version}\n`);
  const brief = await print();
  expect(brief).toContain("session create");
  expect(brief.split("\n").length).toBeLessThanOrEqual(24);
  expect(await print("--help", "--all")).toContain("trash purge");
  expect(await print("trash", "--help")).toContain("trash purge");
  expect(await print("help", "commit")).toContain("-m, --message <text>");
  expect(await print("completion", "bash")).toContain("complete ");
  expect(JSON.parse(await print("capabilities", "--json")).contract_id).toBe("hedgerow.v1");
  expect(JSON.parse(await print("--help", "--json")).commands.map(({ name }) => name)).toEqual(COMMAND_NAMES);
  expect(JSON.parse(await print("resource", "list", "--help", "--json"))).toMatchObject({
    ok: true,
    command: "session claims",
    aliases: ["resource list"],
    input_schema: { type: "object" },
  });
});

test("every command's help describes each of its options", async () => {
  for (const name of COMMAND_NAMES) {
    const { result, view } = await commandHelp(name);
    const text = await render(view, { colour: false, now: new Date() });
    expect(text).toContain(`Usage: hedgerow ${name}`);
    for (const { syntax, description } of result.options) {
      expect(description, `${name} ${syntax}`).not.toBe("");
      expect(text).toContain(syntax);
    }
  }
});

test("every key is snake_case, and every code is UPPER_SNAKE with one exit status", async ({ repo }) => {
  const capabilities = await repo.run("capabilities");
  expect(keysOf(capabilities).filter((key) => !/^([a-z][a-z0-9]*(_[a-z0-9]+)*|\$schema)$/.test(key))).toEqual([]);
  for (const { code, exit } of capabilities.codes) {
    expect(code).toMatch(/^[A-Z]+(_[A-Z]+)*$/);
    expect([2, 3, 4, 5, 70]).toContain(exit);
  }
  const declared = new Set(["UNKNOWN_COMMAND", ...capabilities.commands.flatMap(({ codes }) => codes)]);
  expect([...declared].sort()).toEqual(capabilities.codes.map(({ code }) => code).sort());
});

test("the schemas are valid, and accept real input and output", async ({ repo }) => {
  const { commands, config_schema } = await repo.run("capabilities");
  const ajv = new Ajv({ strict: true, validateFormats: false });
  for (const schema of [config_schema, ...commands.flatMap((about) => [about.input_schema, about.result_schema])])
    ajv.compile(schema);

  const create = commands.find(({ name }) => name === "session create");
  expect(ajv.validate(create.input_schema, { branch: "ann", claims: ["src"] })).toBe(true);
  expect(ajv.validate(create.input_schema, { brnach: "ann" })).toBe(false);
  expect(ajv.validate(create.result_schema, (await repo.session("ann")).record)).toBe(true);
  expect(ajv.validate(create.result_schema, { branch: "ann" })).toBe(false);
});

test("capabilities gives the claim rules, the lifecycles and limits above real use", async ({ repo }) => {
  const { claim_matrix, operation_policy, lifecycles, limits } = await repo.run("capabilities");
  expect(claim_matrix).toHaveLength(9);
  expect(claim_matrix.filter(({ compatible }) => compatible).map(({ held, asked }) => `${held} ${asked}`)).toEqual([
    "read read",
    "read write",
    "write read",
  ]);
  expect(operation_policy).toContainEqual({ operation: "source-write", required_access: "write" });
  expect(lifecycles.session.transitions).toContainEqual({ event: "activate", from: "new", to: "active" });
  expect(limits.open_sessions).toBeGreaterThanOrEqual(1000);
  expect(Math.min(limits.claims_per_session, limits.changed_paths)).toBeGreaterThanOrEqual(100_000);
});

test("every command that acts on the current session takes --session", async ({ repo }) => {
  const { commands } = await repo.run("capabilities");
  const acting = commands.filter(({ codes }) => codes.includes("NO_CURRENT_SESSION"));
  expect(acting.length).toBeGreaterThan(10);
  // `start` takes it as its branch, and the others are called by programs, from inside the worktree.
  const others = acting.filter(({ input_schema }) => !input_schema.properties.session).map(({ name }) => name);
  expect(others.sort()).toEqual(["git-hook", "hook", "session run-hook", "start"]);
});
