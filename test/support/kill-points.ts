import fs from "node:fs";
import path from "node:path";

// Git calls run side by side, so each takes its number with an atomic mkdir.
const takeNumber = 'n=1; while ! mkdir "$DIE_COUNTER/$n" 2>/dev/null; do n=$((n + 1)); done';
const atNth = (action, when = "true") =>
  `if [ -n "$DIE_AT" ] && ${when}; then ${takeNumber}; if [ $n = "$DIE_AT" ]; then ${action}; fi; fi`;
const KILL_GROUP = "kill -KILL 0";
// A call made before an intent is recorded only reads.
const UNDER_INTENT = 'case "$*" in *hedgerow.intent=*) true;; *) false;; esac';

/** Each sets a world up so that the CLI dies at the Nth point of its kind, and may return variables for that. */
export const KILL_POINTS = {
  "before each git call": (repo) => repo.wrapGit(atNth(KILL_GROUP, UNDER_INTENT)),
  "after each git call": (repo) => repo.wrapGit(atNth(`"$GIT" "$@"; ${KILL_GROUP}`)),
  "leaving each git call an orphan": (repo) =>
    repo.wrapGit(atNth("kill -KILL $PPID; exec >/dev/null 2>&1; sleep 0.02", UNDER_INTENT)),
  "while git holds each ref lock": (repo) =>
    repo.hook("reference-transaction", atNth(KILL_GROUP, '[ "$1" = prepared ]')),
  "before each file step": () => ({
    NODE_OPTIONS: `--require ${JSON.stringify(path.join(import.meta.dirname, "die-at-file-step.cjs"))}`,
  }),
};

/** Runs the CLI so that it dies at the Nth point. Returns false when it has fewer points, and so ran to its end. */
export async function killAt(repo, step, argv, env) {
  const counter = fs.mkdtempSync(repo.top.path("counter-"));
  const ended = await repo.start(argv, { env: { ...env, DIE_AT: String(step), DIE_COUNTER: counter } });
  if (ended.signal !== "SIGKILL" && ended.status !== 0) throw new Error(ended.stderr + ended.stdout);
  return ended.signal === "SIGKILL";
}
