import fs from "node:fs";
import { KILL_POINTS, killAt } from "./kill-points.ts";
import { numbered, until } from "./world.ts";

export const IS_FULL = process.env.SOAK === "full";

export const tip = (repo) => repo.git("rev-parse", "main");

/** A check that logs each run, and waits until the test opens the gate. */
export function gatedVerify(repo, check = "true") {
  const [runs, gate] = [repo.top.path("runs"), repo.top.path("gate")];
  repo.configure({
    verify: `echo $HEDGEROW_COMMIT >> '${runs}'; until [ -e '${gate}' ]; do sleep 0.05; done; ${check}`,
  });
  const list = () => (fs.existsSync(runs) ? repo.top.read("runs").trim().split("\n") : []);
  return {
    runs: list,
    started: (count = 1) => until(() => list().length >= count),
    open: () => repo.top.write({ gate: "" }),
  };
}

export const queued = (repo, count) => until(async () => (await repo.run("queue")).total === count);

export async function sessionWith(repo, branch, files) {
  const session = await repo.session(branch);
  await session.commit(files, `work of ${branch}`);
  return session;
}

export const edited = (...lines) =>
  lines.reduce((text, line) => text.replace(`line ${line}\n`, `edit ${line}\n`), numbered(30));

/** Every file, link and folder, tracked or not. */
export function contentsOf(folder, below = "") {
  return fs.readdirSync(folder.path(below), { withFileTypes: true }).flatMap((entry) => {
    const name = `${below}${entry.name}`;
    if (entry.name === ".git") return [];
    if (entry.isDirectory()) return [`${name}/`, ...contentsOf(folder, `${name}/`)];
    return entry.isSymbolicLink()
      ? `${name} -> ${fs.readlinkSync(folder.path(name))}`
      : `${name}: ${folder.read(name)}`;
  });
}

/** Lays out one of two states, between which a checkout makes every kind of change. */
export function reshape(folder, side) {
  fs.rmSync(folder.path("shapes"), { recursive: true, force: true });
  const [file, dir] = side % 2 ? ["one", "two"] : ["two", "one"];
  const shapes = folder.at("shapes");
  shapes.write({
    [file]: "file\n",
    [`${dir}/deep/inside`]: "inside\n",
    [`only-${file}`]: "x\n",
    [`link-${dir}`]: "was a link\n",
    edited: `${side}\n`,
  });
  fs.symlinkSync(dir, shapes.path(`link-${file}`));
}

/** The usual kill points, and one more: while Git writes each file of a checkout. */
export const CHECKOUT_KILL_POINTS = {
  ...KILL_POINTS,
  "while git writes each file": (repo) => {
    const script = `if [ -n "$DIE_AT" ]; then n=1; while ! mkdir "$DIE_COUNTER/$n" 2>/dev/null; do n=$((n + 1)); done; [ $n != "$DIE_AT" ] || kill -KILL 0; fi; cat`;
    repo.git("config", "filter.deadly.smudge", script);
    repo.write({ ".git/info/attributes": "* filter=deadly\n" });
  },
};

/** Runs the CLI so that it dies just before its first Git call whose arguments match a shell pattern. */
export function killBefore(repo, pattern, argv) {
  repo.wrapGit(`[ -z "$DIE_AT" ] || case "$*" in ${pattern}) kill -KILL 0;; esac`);
  return killAt(repo, 1, argv);
}
