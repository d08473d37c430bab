import fs from "node:fs";
import { describe, expect } from "vitest";
import { KILL_POINTS, killAt } from "../support/kill-points.ts";
import { IS_SOAK, killUntilThrough } from "../support/kill-steps.ts";
import { test } from "../support/world.ts";

/** Only a create has an intent and moves a ref, which the other points need. */
const ANY_COMMAND = ["after each git call", "before each file step"];
const POINTS = IS_SOAK ? Object.keys(KILL_POINTS) : ["before each file step"];

function arrange(repo, point) {
  repo.write({
    ".worktreeinclude": ".env\n",
    ".env": "secret\n",
    ".codex/hooks.json": "{}",
    ".git/info/exclude": ".codex/\n",
  });
  repo.configure({ setup: "mkdir -p node_modules; touch node_modules/ready" });
  return KILL_POINTS[point](repo);
}

async function expectNoSpareLeft(repo) {
  expect((await repo.run("spares", "clear")).warnings).toEqual([]);
  const folders = ["repo.worktrees/.hedgerow-work", "repo/.git/worktrees", "repo/.git/hedgerow/removed"];
  expect(
    folders.filter((name) => repo.top.exists(name)).flatMap((name) => fs.readdirSync(repo.top.path(name))),
  ).toEqual([]);
  await repo.run("doctor");
}

async function expectReady(session) {
  expect([session.git("status", "--porcelain"), session.read(".env"), session.exists("node_modules/ready")]).toEqual([
    "",
    "secret\n",
    true,
  ]);
  expect(session.exists(".codex")).toBe(true);
  await session.run("guard");
}

describe.each(POINTS)("killed %s", (point) => {
  if (ANY_COMMAND.includes(point)) {
    test("`spares fill` leaves a whole spare or none", async ({ repo }) => {
      const env = arrange(repo, point);
      await killUntilThrough(7, async (step) => {
        const killed = await killAt(repo, step, ["spares", "fill"], env);
        const session = await repo.session(`s${step}`);
        await expectReady(session);
        await session.verb("close");
        await expectNoSpareLeft(repo);
        return killed;
      });
    });

    test("`spares clear` is finished by the next", async ({ repo }) => {
      const env = arrange(repo, point);
      await killUntilThrough(8, async (step) => {
        await repo.run("spares", "fill");
        const killed = await killAt(repo, IS_SOAK ? step : step - 1, ["spares", "clear"], env);
        await expectNoSpareLeft(repo);
        return killed;
      });
    });
  }

  test("a create from a spare is finished or undone", async ({ repo }) => {
    const env = arrange(repo, point);
    await killUntilThrough(6, async (step) => {
      await repo.run("spares", "fill");
      const head = repo.gitCommit({ "src/b.ts": `${step}\n` });
      const branch = `s${step}`;
      const killed = await killAt(repo, step, ["session", "create", branch], env);
      const stayed = (await repo.run("session", "list")).sessions.length > 0;
      const { worktree } = await repo.run("session", stayed ? "setup" : "create", branch);
      await expectReady(repo.at(worktree));
      expect(repo.at(worktree).git("rev-parse", "HEAD")).toBe(head);
      await repo.run("session", "close", branch);
      await expectNoSpareLeft(repo);
      return killed;
    });
  });
});
