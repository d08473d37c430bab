import type { Environment } from "../contract/context.ts";

/** What `git rev-parse --local-env-vars` lists, and what else would change a call's meaning. */
const INHERITED_STATE = [
  "GIT_ALTERNATE_OBJECT_DIRECTORIES",
  "GIT_CONFIG",
  "GIT_CONFIG_PARAMETERS",
  "GIT_CONFIG_COUNT",
  "GIT_OBJECT_DIRECTORY",
  "GIT_DIR",
  "GIT_WORK_TREE",
  "GIT_IMPLICIT_WORK_TREE",
  "GIT_GRAFT_FILE",
  "GIT_INDEX_FILE",
  "GIT_NO_REPLACE_OBJECTS",
  "GIT_REPLACE_REF_BASE",
  "GIT_PREFIX",
  "GIT_INTERNAL_SUPER_PREFIX",
  "GIT_SHALLOW_FILE",
  "GIT_COMMON_DIR",
  "GIT_LITERAL_PATHSPECS",
  "GIT_GLOB_PATHSPECS",
  "GIT_NOGLOB_PATHSPECS",
  "GIT_ICASE_PATHSPECS",
  "GIT_DIFF_OPTS",
  "GIT_REFLOG_ACTION",
];

/** The caller's environment without the variables that tie Git to some other repository or index. */
export function withoutGitState(env: Environment): Environment {
  const cleaned = { ...env };
  for (const name of INHERITED_STATE) delete cleaned[name];
  return cleaned;
}

/** Hides the user, password and query of every URL. */
export function redact(text: string): string {
  return text
    .replace(/(:\/\/)[^\s/:@]*:[^\s@]*@/g, "$1***@")
    .replace(/(:\/\/)[^\s/]*@/g, "$1***@")
    .replace(/(:\/\/[^\s?'"]{1,2000})\?[^\s'"]+/g, "$1?***");
}
