import fs from "node:fs";
import { expect } from "vitest";
import { test } from "../support/world.ts";

test("50,000 changed files commit with --all, in a few git calls and a small heap", async ({ repo }) => {
  const [ann, bob] = await repo.sessions("ann", "bob");
  await bob.run("session", "claim", "**/*.md", "gen/**/*.lock");
  for (let folder = 0; folder < 50; folder++) {
    ann.write({ [`gen/${folder}/0.txt`]: `${folder}` });
    // Links are much cheaper to make than files, and the same to Git.
    for (let file = 1; file < 1000; file++)
      fs.linkSync(ann.path(`gen/${folder}/0.txt`), ann.path(`gen/${folder}/${file}.txt`));
  }
  repo.wrapGit(`echo >> '${repo.top.path("calls")}'`);
  const env = { NODE_OPTIONS: "--max-old-space-size=200" };
  const { json } = await ann.start(["commit", "--all", "-m", "generate", "--json"], { env });
  expect([json.resources.length, json.claims_taken.length]).toEqual([50_000, 50_000]);
  expect(repo.top.read("calls").length).toBeLessThanOrEqual(4);
  expect(ann.git("ls-tree", "-r", "--name-only", "HEAD", "gen").split("\n")).toHaveLength(50_000);

  await bob.refused("RESOURCE_CLAIM_CONFLICT", "session", "claim", "gen/49/999.txt");
  const { stdout } = await ann.start(["checkpoint"], { env });
  expect(stdout).toContain("and 49800 more");
});
