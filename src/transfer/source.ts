import * as v from "valibot";
import type { Context } from "../contract/context.ts";
import { Refusal } from "../contract/refusal.ts";
import { shortSha } from "../contract/wording.ts";
import { isAncestor, resolveCommit } from "../git/refs.ts";
import { type GitScope, gitText } from "../git/run.ts";
import { entryAt } from "../host/files.ts";
import { repositoryKey } from "../records/backup/origin.ts";
import { storeScope } from "../records/backup/store.ts";
import type { Records } from "../records/folder.ts";
import type { Source } from "./manifest.ts";

function projectScope(ctx: Context, { commonDir }: Records): GitScope | undefined {
  return commonDir === undefined ? undefined : { ...ctx, cwd: commonDir, gitDir: commonDir };
}

/** The history of the records' backup, if there is one. */
export function recordsScope(ctx: Context, records: Records): GitScope | undefined {
  const scope = storeScope(ctx, records);
  return entryAt(scope.gitDir) && scope;
}

export async function originOf(ctx: Context, records: Records): Promise<string | null> {
  const scope = projectScope(ctx, records);
  const url = scope && (await gitText(scope, ["config", "--get", "remote.origin.url"], { expect: [0, 1] }));
  if (!scope || !url) return null;
  // `insteadOf` may spell out a short name such as `gh:`. It may also lead to a mirror, which is no part of the identity.
  const full = /^\w+:(?!\/\/)/.test(url) ? await gitText(scope, ["ls-remote", "--get-url", "origin"]) : url;
  // A query may hold a token.
  return repositoryKey(full.replace(/^(https?:[^?]*)\?.*/, "$1"), records.root);
}

export async function recordsHeadOf(ctx: Context, records: Records): Promise<string | null> {
  const scope = recordsScope(ctx, records);
  return (scope && (await resolveCommit(scope, "HEAD"))) ?? null;
}

export async function requireSameRepository(ctx: Context, records: Records, { origin }: Source): Promise<void> {
  const local = await originOf(ctx, records);
  if (local?.toLowerCase() === origin?.toLowerCase()) return;
  const named = (address: string | null): string => (address === null ? "no origin" : `the origin ${address}`);
  throw new Refusal(
    "OTHER_REPOSITORY",
    `The bundle's repository has ${named(origin)}, and ${records.root} has ${named(local)}. Import it in a clone of the same one`,
    { details: { origin, local_origin: local } },
  );
}

export const Behind = v.array(v.picklist(["REPOSITORY_BEHIND", "RECORDS_BEHIND"]));

/** What the other machine had that this one lacks. */
export async function findBehind(
  ctx: Context,
  records: Records,
  { head, records_head }: Pick<Source, "head" | "records_head">,
): Promise<{ behind: v.InferOutput<typeof Behind>; warnings: string[] }> {
  const [project, backup] = [projectScope(ctx, records), recordsScope(ctx, records)];
  const found = new Map<v.InferOutput<typeof Behind>[number], string>();
  if (head && !(project && (await resolveCommit(project, head))))
    found.set(
      "REPOSITORY_BEHIND",
      `It worked on commit ${shortSha(head)}, which is not here. Push it there, and run \`git fetch\``,
    );
  const tip =
    records_head && backup && (await resolveCommit(backup, records_head)) && (await recordsHeadOf(ctx, records));
  if (records_head && !(backup && tip && (await isAncestor(backup, records_head, tip))))
    found.set("RECORDS_BEHIND", "The other machine has newer records. Run `hedgerow records pull`");
  return { behind: [...found.keys()], warnings: [...found.values()] };
}
