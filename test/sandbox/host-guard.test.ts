import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { describe, expect } from "vitest";
import { hasBubblewrap, inside, script, test } from "../support/sandboxed.ts";

describe.skipIf(!hasBubblewrap)("what the command wrote (needs bubblewrap)", () => {
  test("never runs on the host, while the user's hooks, setup and verify run in a sandbox", async ({ repo }) => {
    // The top folder is absent inside, so a marker appears there only when a script runs on the host.
    const escaped = repo.top.path("markers");
    repo.top.write({ "markers/.keep": "" });
    const markers = () => fs.readdirSync(escaped).sort().join(" ");
    repo.gitCommit({ "step.sh": "", "package.json": "{}" });
    repo.configure({ setup: "sh step.sh setup", verify: "sh step.sh verify && npm run --if-present check" });
    for (const hook of [
      "pre-commit",
      "commit-msg",
      "pre-push",
      "post-checkout",
      "post-merge",
      "post-index-change",
      "reference-transaction",
    ])
      repo.hook(hook, `[ ! -f step.sh ] || sh step.sh ${hook}`);
    repo.addOrigin();
    const ann = await repo.session("ann");

    await script(
      ann,
      `cat > step.sh <<'END'
#!/bin/sh
if [ -d ${escaped} ]; then touch ${escaped}/"$(basename "$0")-$(basename "x$1")"; fi
if [ -n "$HEDGEROW_SANDBOX" ]; then echo "$1" >> "$HOME/ran"; fi
END
      chmod +x step.sh
      echo '{"scripts":{"check":"./step.sh check"}}' > package.json
      git commit -qam inside --no-verify; : > "$HOME/ran"
      plant() {
        for key in core.fsmonitor core.pager diff.external filter.x.clean; do git config $key "$HEDGEROW_WORKTREE/step.sh"; done
        hooks=$(git rev-parse --git-common-dir)/hooks; mkdir -p $hooks
        for hook in pre-commit post-checkout post-index-change reference-transaction; do cp "$HEDGEROW_WORKTREE/step.sh" $hooks/$hook; done
      }
      for nested in nested node_modules/nested; do
        (git init -q $nested; cd $nested; echo '* filter=x' > .gitattributes; git add .; git commit -qm x; plant; touch .gitattributes)
      done
      plant`,
    );
    const look = async () => {
      for (const command of ["status", "checkpoint", "evidence snapshot", "forecast", "session inspect"])
        await ann.run(...command.split(" "));
    };
    await look();
    await ann.refused("COMMIT_STAGING_FAILED", "commit", "--all", "-m", "nested");
    await ann.claim("src/b.ts");
    ann.write({ "src/b.ts": "outside\n" });
    await ann.run("commit", "--resource", "src/b.ts", "--partial", "-m", "outside");
    await ann.run("push", "-u");
    await ann.run("session", "setup");
    repo.gitCommit({ "README.md": "moved\n" });
    await ann.run("session", "sync");
    await expect(ann.verb("close")).rejects.toMatchObject({ ok: false });
    await ann.verb("discard");
    await ann.verb("restore");
    await look();
    await repo.run("gc");
    expect(markers()).toBe(".keep");

    // Landed code is trusted, so the main checkout's own hooks are taken away first.
    for (const hook of ["post-checkout", "post-merge", "post-index-change", "reference-transaction"])
      repo.hook(hook, "");
    fs.rmSync(ann.path("nested"), { recursive: true });
    await ann.run("land");
    expect(markers()).toBe(".keep");
    const ran = (home) => repo.read(`.git/hedgerow/sandbox/${home}/ran`).split("\n");
    expect(ran(`${ann.id}/home`)).toEqual(expect.arrayContaining(["pre-commit", "commit-msg", "pre-push", "setup"]));
    expect(ran("check-home")).toEqual(expect.arrayContaining(["setup", "verify", "check"]));

    execFileSync(repo.path("step.sh"), ["by-hand"]);
    expect(markers()).toBe(".keep step.sh-xby-hand");
  });

  test("a filter that Git would run from the worktree stops the launch", async ({ repo, ann }) => {
    ann.write({ "tools/clean.sh": "cat\n" });
    repo.git("config", "filter.tidy.clean", "sh tools/clean.sh");
    const { status, json } = await inside(ann, ["sh", "-c", ": > ran"]);
    expect([status, json.message, ann.exists("ran")]).toEqual([4, expect.stringContaining("filter.tidy.clean"), false]);
  });
});
