import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll, beforeAll, describe, expect } from "vitest";
import { PROJECT } from "../support/project.ts";
import { hasBubblewrap, test } from "../support/sandboxed.ts";

const SCENARIOS = `set -eu
hedgerow session create ann --claim src > /dev/null; hedgerow session create bob > /dev/null
main=$PWD; cd ../repo.worktrees/ann
run() { hedgerow session run "$@"; }
shared() { cat "$main/.git/config" .git; git rev-parse main bob; }

echo input | run -- node -e 'process.exitCode = 7; process.stdin.pipe(process.stdout)' || echo "status $?"

GIVEN=yes KEPT_OUT=no run --env GIVEN -- sh -c 'for file; do [ ! -e "$file" ] || echo "$file"; done; echo "$GIVEN$KEPT_OUT"' \\
  sh README.md ../bob "$main/README.md" "$main/.git/hedgerow" "$HOME/.gitconfig"

before=$(shared)
run -- sh -c 'echo new > src/b.ts; hedgerow session claim src/b.ts > /dev/null && git commit -qam inside
  git update-ref refs/heads/bob HEAD; git config core.pager cat; echo x > .git' || true
git log -1 --format=%s; git status --porcelain; [ "$before" = "$(shared)" ]

run --writes claims -- sh -c 'echo claimed > src/c.ts; echo unclaimed > README.md' || cat src/c.ts README.md

mkdir "$HOME/bin"; printf '#!/bin/sh\\nexit 1\\n' > "$HOME/bin/bwrap"; chmod +x "$HOME/bin/bwrap"
PATH="$HOME/bin:$PATH" run -- sh -c ': > ran' || echo "status $?"
[ ! -e ran ]; hedgerow doctor --json | grep -c '"ready": *true'`;

const isRoot = process.getuid?.() === 0;

describe.skipIf(!hasBubblewrap)("the packed install (needs bubblewrap)", () => {
  const place = fs.realpathSync(os.tmpdir()).concat(`/hedgerow-packed-${process.pid}`);
  const npm = (cwd, ...args) =>
    execFileSync(
      "npm",
      [...args, "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund", "--loglevel=error"],
      { cwd, encoding: "utf8" },
    );
  let packed;

  beforeAll(() => {
    // Without its scripts, so that packing does not rebuild what other tests are running.
    const { scripts: _, ...manifest } = JSON.parse(fs.readFileSync(path.join(PROJECT, "package.json"), "utf8"));
    for (const name of [...manifest.files, "README.md", "LICENSE"])
      fs.cpSync(path.join(PROJECT, name), path.join(place, "source", name), { recursive: true });
    fs.writeFileSync(path.join(place, "source/package.json"), JSON.stringify(manifest));
    [packed] = JSON.parse(npm(place, "pack", "--json", "./source"));
    npm(place, "install", "--global", "--prefix", place, `./${packed.filename}`);
    fs.rmSync(path.join(place, "source"), { recursive: true });
    execFileSync("chmod", ["-R", "a+rX", place]);
    // As after `sudo -u`, PATH has a folder that the user cannot enter.
    fs.mkdirSync(path.join(place, "closed"), { mode: 0o700 });
  }, 180_000);
  afterAll(() => fs.rmSync(place, { recursive: true, force: true }));

  test("holds only the build, the docs, the examples and the licence", () => {
    const hash = createHash("sha256")
      .update(fs.readFileSync(path.join(place, packed.filename)))
      .digest("hex");
    console.log(`${packed.filename} sha256 ${hash}`);
    const files = packed.files.map((file) => file.path);
    expect(files).toEqual(expect.arrayContaining(["dist/hedgerow.cjs", "docs/sandbox.md", "LICENSE"]));
    const allowed =
      /^(dist\/[\w./-]+\.([cm]?js|txt|d\.m?ts|json)|(docs|examples)\/.+|hedgerow\.schema\.json|package\.json|README\.md|LICENSE)$/;
    expect(files.filter((file) => !allowed.test(file))).toEqual([]);
  });

  test.for([process.getuid?.(), 65_534, 54_321])(
    "protects and commits as user %i (others need root)",
    (uid, { repo, skip }) => {
      skip(!isRoot && uid !== process.getuid());
      if (isRoot) execFileSync("chown", ["-R", `${uid}:${uid}`, repo.top.dir]);
      const env = { ...repo.env, PATH: `${place}/bin:${place}/closed/bin:${repo.env.PATH}` };
      const { stdout, stderr } = spawnSync("bash", ["-c", SCENARIOS], {
        cwd: repo.dir,
        env,
        encoding: "utf8",
        ...(isRoot && { uid, gid: uid }),
      });
      expect(stdout, stderr).toBe("input\nstatus 7\nREADME.md\nyes\ninside\nclaimed\nhi\nstatus 4\n1\n");
    },
  );
});
