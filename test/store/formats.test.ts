import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, expect } from "vitest";
import { ID, projectOf } from "../support/machines.ts";
import { PROJECT } from "../support/project.ts";
import { byTask } from "../support/tasks.ts";
import { Session, test } from "../support/world.ts";

const FIXTURES = path.join(PROJECT, "test/fixtures");

async function expectWork(session, claims) {
  const { branch } = session;
  expect(session.git("show", `HEAD:${branch}/committed`)).toBe("committed");
  expect(session.git("status", "--porcelain")).toBe(`A  ${branch}/staged\n?? ${branch}/untracked`);
  expect(session.read("kept.txt")).toBe("kept\n");
  expect((await session.run("session", "claims", branch)).claims.map(({ resource }) => resource)).toEqual(claims);
}

describe.for(fs.readdirSync(FIXTURES))("what %s stored", (fixture) => {
  const unpack = (repo) => {
    fs.rmSync(repo.dir, { recursive: true });
    execFileSync("tar", ["xzf", path.join(FIXTURES, fixture), "--no-same-owner", "-C", repo.top.dir]);
  };

  test("the store and the trash open whole", async ({ repo }) => {
    unpack(repo);
    await repo.run("doctor", "--fix");
    await expectWork(new Session(repo, await repo.run("session", "show", "open")), ["open"]);
    expect(byTask((await repo.run("task", "list")).tasks)).toEqual({ passes: "accepted", fails: "correction" });
    expect((await repo.run("task", "show", "fails")).attempts).toMatchObject([{ failure: { cause: "audit" } }]);
    expect((await repo.run("log", "--limit", "500")).events.map(({ kind }) => kind)).toContain("land.landed");

    const restored = new Session(repo, await repo.run("session", "restore", "trashed"));
    await expectWork(restored, ["trashed"]);
    expect(restored.read(".env")).toBe("ignored\n");
  });

  test("the bundles import", async ({ repo }) => {
    unpack(repo);
    repo.top.git("clone", "-q", "origin.git", "other");
    const other = repo.top.at("other");
    other.git("remote", "set-url", "origin", "https://example.com/shop.git");
    await expectWork(new Session(repo, await other.run("session", "import", "../session.tar.gz")), ["open"]);
    await other.run("conversation", "import", "../conversation.tar.gz");
    expect(projectOf(other).read(`${ID}.jsonl`)).toContain('"type":"user"');
  });
});
