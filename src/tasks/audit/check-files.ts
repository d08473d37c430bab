import path from "node:path";

/** Where tools look for tests and for what to run, by their conventions. */
const BY_CONVENTION =
  /(^|\/)(tests?|spec|__tests__|__snapshots__)\/|[._-](test|spec)\.\w+$|(^|\/)(test_[^/]*\.py|conftest\.py|package\.json|Makefile|justfile|pyproject\.toml|tox\.ini|pytest\.ini|(vitest|jest|playwright)\.config\.\w+)$/;

/** The script that a command runs. What stands in quotes is more likely the thing under test. */
const SCRIPT = /(?:^|[;&|]\s*)(?:(?:sh|bash|zsh|node|tsx|python3?|ruby|perl|source|\.)\s+(?:-\S+\s+)*)?([\w./@-]+)/g;
const QUOTED = /'[^']*'|"[^"]*"/g;

/** The changed paths that decide what the checks do. A worker that edits them may have made them pass. */
export function filesOfChecks(commands: readonly string[], changed: readonly string[]): string[] {
  const run = new Set(
    commands.flatMap((command) =>
      [...command.replace(QUOTED, "").matchAll(SCRIPT)].map(([, word = ""]) => path.posix.normalize(word)),
    ),
  );
  return changed.filter((name) => run.has(name) || BY_CONVENTION.test(name));
}
