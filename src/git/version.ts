import { Refusal } from "../contract/refusal.ts";
import { type GitScope, gitText } from "./run.ts";

const OLDEST = { major: 2, minor: 38 };

/** Returns Git's version, refusing one without `merge-tree --write-tree`. */
export async function requireGitVersion(scope: GitScope): Promise<string> {
  const [version = "unknown", major, minor] = (await gitText(scope, ["--version"])).match(/(\d+)\.(\d+)\S*/) ?? [];
  if (Number(major) > OLDEST.major || (Number(major) === OLDEST.major && Number(minor) >= OLDEST.minor)) return version;
  const required = `${OLDEST.major}.${OLDEST.minor}`;
  throw new Refusal("GIT_TOO_OLD", `Hedgerow needs Git ${required} or newer, and found ${version}`, {
    details: { version, required },
  });
}
