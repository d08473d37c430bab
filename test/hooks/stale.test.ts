import { expect } from "vitest";
import { denial, edit, held } from "../support/hook-events.ts";
import { follow } from "../support/next-actions.ts";
import { test } from "../support/world.ts";

for (const refs of ["loose", "packed"]) {
  test(`a path that the target changed is denied until a sync, with ${refs} refs`, async ({ repo }) => {
    const ann = await repo.session("ann");
    for (const file of ["src/a.ts", "src/b.ts"]) {
      await edit(ann, "src/a.ts");
      repo.gitCommit({ [file]: "newer\n" });
      if (refs === "packed") repo.git("pack-refs", "--all");
      await edit(ann, "README.md");
      const refusal = await denial(edit(ann, file));
      expect(refusal.message).toContain(`main has changed ${file}`);
      await follow(ann, refusal, "sync");
      if (refs === "packed") repo.git("pack-refs", "--all");
      await edit(ann, file);
    }
  });
}

test("an edit to a held path starts no Git, even when the target is packed and ahead", async ({ repo }) => {
  const ann = await repo.session("ann");
  repo.gitCommit({ "src/b.ts": "newer\n" });
  repo.git("pack-refs", "--all");
  await ann.commit({ "src/a.ts": "mine\n" });
  await edit(ann, "src/a.ts");
  repo.wrapGit(`touch '${repo.top.path("called")}'`);
  await edit(ann, "src/a.ts");
  expect(repo.top.exists("called")).toBe(false);
});

for (const flags of [[], ["--rebase"]]) {
  test(`the conflicts that \`${["sync", "--resolve", ...flags].join(" ")}\` leaves can be edited`, async ({ repo }) => {
    const ann = await repo.session("ann");
    await ann.commit({ "src/b.ts": "mine\n" });
    repo.gitCommit({ "src/b.ts": "theirs\n" });
    await denial(edit(ann, "src/b.ts"));
    await ann.run("session", "sync", "--resolve", ...flags).catch(() => {});
    expect(ann.read("src/b.ts")).toContain("<<<<<<<");
    await edit(ann, "src/b.ts");
    expect(await held(ann)).toEqual({ "src/b.ts": "exclusive-write" });
  });
}
