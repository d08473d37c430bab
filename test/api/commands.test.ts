import { getEventListeners } from "node:events";
import { expect } from "vitest";
import * as hedgerow from "../../src/api/index.ts";
import { COMMAND_NAMES } from "../../src/commands/catalog.ts";
import { test } from "../support/world.ts";

const inside = (folder) => ({ cwd: folder.dir, env: folder.world.env });

test("every command has its function (`npm run docs` writes them)", async ({ repo }) => {
  const { HedgerowError, ...functions } = hedgerow;
  const refusals = await Promise.all(
    Object.values(functions).map((call) => call({ unheard_of: 1 }, inside(repo)).catch((error) => error)),
  );
  expect(refusals.filter((error) => !(error instanceof HedgerowError))).toEqual([]);
  expect(refusals.map(({ command }) => command).sort()).toEqual(COMMAND_NAMES.toSorted());
});

test("results and refusals are the CLI's", async ({ repo }) => {
  const [ann, bob] = await repo.sessions("ann", "bob");
  await hedgerow.sessionClaim({ resources: ["src"] }, inside(ann));
  expect(await hedgerow.sessionClaims({}, inside(ann))).toStrictEqual((await ann.cli("session", "claims")).json);

  const error = await hedgerow.sessionClaim({ resources: ["src/a.ts"] }, inside(bob)).catch((thrown) => thrown);
  const { json } = await bob.cli("session", "claim", "src/a.ts");
  expect(error).toMatchObject({ code: "RESOURCE_CLAIM_CONFLICT", message: json.message, details: json.details });
  expect(JSON.parse(JSON.stringify(error))).toEqual(json);
});

test("a misspelt option is refused, and not taken for this process's folder", async () => {
  await expect(hedgerow.capabilities({}, { cdw: "/" })).rejects.toThrow("Did you mean cwd?");
});

test("a signal cancels with any reason, and keeps no listener", async ({ repo }) => {
  const [ann, bob] = await repo.sessions("ann", "bob");
  await ann.claim("src/a.ts");
  const stop = new AbortController();
  const options = { ...inside(bob), signal: stop.signal };
  await hedgerow.status({}, options);
  expect(getEventListeners(stop.signal, "abort")).toEqual([]);

  const onProgress = () => {
    stop.abort(new Error("Too slow"));
    throw new Error("The caller's own fault");
  };
  const cancelled = { code: "CANCELLED" };
  await expect(
    hedgerow.sessionClaim({ resources: ["src"], wait: true }, { ...options, onProgress }),
  ).rejects.toMatchObject(cancelled);
  await expect(hedgerow.sessionClaim({ resources: ["free.ts"] }, options)).rejects.toMatchObject(cancelled);
  expect((await bob.run("session", "claims", "bob")).claims).toEqual([]);
});

test("a loop of calls gives the event loop turns, in which SQLite's files are closed", async ({ repo }) => {
  const ann = await repo.session("ann");
  await hedgerow.guard({}, inside(ann));
  let turned = false;
  setImmediate(() => {
    turned = true;
  });
  await hedgerow.guard({}, inside(ann));
  expect(turned).toBe(true);
});
