import fs from "node:fs";
import { expect } from "vitest";
import { test, until } from "../support/world.ts";

test("a killed command's scratch index is removed by the next, and a running one's is not", async ({ repo }) => {
  const [ann, bob, cy] = await repo.sessions("ann", "bob", "cy");
  for (const session of [ann, bob, cy]) session.write({ "new.txt": "new" });
  const temporary = repo.top.at("tmp");
  temporary.write({ "hedgerow-index-notes/file": "someone's own" });
  const left = () => fs.readdirSync(temporary.dir).length;
  repo.wrapGit('case "$*" in *write-tree*) eval "$AT_WRITE_TREE";; esac');
  const discard = ({ branch }, AT_WRITE_TREE = "") =>
    repo.start(["session", "discard", branch], { env: { TMPDIR: temporary.dir, AT_WRITE_TREE } });

  const running = discard(ann, `until [ -e '${repo.top.path("go")}' ]; do sleep 0.02; done`);
  await until(() => left() === 2);
  expect([(await discard(bob, "kill -KILL 0")).signal, left()]).toEqual(["SIGKILL", 3]);
  expect([(await discard(cy)).status, left()]).toEqual([0, 2]);
  repo.top.write({ go: "" });
  expect([(await running).status, fs.readdirSync(temporary.dir)]).toEqual([0, ["hedgerow-index-notes"]]);
});
