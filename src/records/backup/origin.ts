import path from "node:path";
import { unescape as decodePercents } from "node:querystring";
import type { Context } from "../../contract/context.ts";
import { type NextAction, Refusal } from "../../contract/refusal.ts";
import { redact } from "../../git/environment.ts";
import { describeEnd, type GitScope, git, gitText, outputDetails } from "../../git/run.ts";
import { realPath } from "../../host/files.ts";
import type { Records } from "../folder.ts";

const NAME_ANOTHER: NextAction = {
  id: "records-init",
  why: "Name a private remote that holds only the records",
  argv: ["records", "init", "--help"],
};

const NETWORK_URL =
  /^(?:(?!file:)[\w+.-]+:\/\/(?:[^/]*@)?(?<host>\[.*?\]|[^/:]*)(?::\d*)?|(?:[^/:]*@)?(?<sshHost>\[.*?\]|[^/:]+):(?!\/\/))(?<rest>.*)/is;

export function isLocalPath(url: string): boolean {
  return !NETWORK_URL.test(url) && !url.startsWith("file://");
}

/** `host/path`, the same for every way of reaching one repository. A local path counts from `base`. */
export function repositoryKey(url: string, base: string): string {
  const { host, sshHost, rest = "" } = NETWORK_URL.exec(url)?.groups ?? {};
  const bare = (name: string): string =>
    path.posix
      .normalize(name)
      .replace(/\/$/, "")
      .replace(/\/?\.git$/i, "");
  if (host ?? sshHost) return bare(`${host ?? sshHost}/${decodePercents(rest)}`).toLowerCase();
  const local = isLocalPath(url) ? url : decodePercents(url.replace(/^file:\/\/[^/]*/, ""));
  return bare(realPath(path.resolve(base, local)));
}

/** Every URL that `git remote -v` gives, for fetching or pushing, once `insteadOf` has rewritten it. */
function remotesIn(listing: string): { name: string; url: string }[] {
  return [...listing.matchAll(/^(.+?)\t(.+) \((?:fetch|push)\)/gm)].map(([, name = "", url = ""]) => ({ name, url }));
}

/** Records are private, and a project's remote is seen by everyone who sees the project. */
export async function requirePrivateOrigin(store: GitScope, records: Records): Promise<void> {
  const origins = remotesIn(await gitText(store, ["remote", "-v"])).filter(({ name }) => name === "origin");
  if (origins.length === 0)
    throw new Refusal("NO_REMOTE", `${store.gitDir} has no origin. Give it one with records init <url>`, {
      next: [NAME_ANOTHER],
    });
  const keys = origins.map(({ url }) => repositoryKey(url, records.folder));
  const project = [...(await projectRemotes(store, records)), { name: "", url: records.commonDir ?? records.root }];
  const shared = project.find(({ url }) => keys.includes(repositoryKey(url, records.worktree ?? records.root)));
  if (!shared) return;
  const whose = shared.name ? `the project's remote ${shared.name}` : "the project's own repository";
  throw new Refusal(
    "REMOTE_SHARED",
    `The records' origin is ${whose} (${redact(shared.url)}), which would publish them`,
    {
      details: { remote: shared.name || null },
      next: [NAME_ANOTHER],
    },
  );
}

async function projectRemotes(store: Context, { root }: Records): Promise<{ name: string; url: string }[]> {
  const project = { ...store, cwd: root, gitDir: undefined, gitEnv: undefined };
  const listing = await git(project, ["remote", "-v"], { expect: "any" });
  if (listing.status === 0) return remotesIn(listing.stdout.toString());
  const message = `The records' origin may be a remote of the project, since git remote in ${root} ${describeEnd(listing)}`;
  throw new Refusal("REMOTE_UNREADABLE", message, { details: outputDetails(listing) });
}

/** For the calls that reach the origin. */
export function asGitFailure(error: unknown): never {
  if (!(error instanceof Refusal) || error.code !== "FETCH_FAILED") throw error;
  throw new Refusal("GIT_COMMAND_FAILED", error.message, { details: error.details });
}
