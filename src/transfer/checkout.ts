import path from "node:path";
import * as v from "valibot";
import { at, type Context } from "../contract/context.ts";
import { asRefusal } from "../contract/refusal.ts";
import { type Location, locate } from "../git/locate.ts";
import { branchOfGitDir } from "../git/worktrees.ts";

export const Unresolved = v.picklist(["DETACHED_HEAD", "NOT_GIT_REPOSITORY", "GIT_SPAWN_FAILED"]);

export interface Checkout {
  here?: Location;
  branch: string | null;
  unresolved: v.InferOutput<typeof Unresolved> | null;
}

/** What Git says of the folder that a conversation names, which may be gone or be anything. */
export async function checkoutAt(ctx: Context, folder: string | null | undefined): Promise<Checkout> {
  if (!folder || !path.isAbsolute(folder)) return { branch: null, unresolved: "NOT_GIT_REPOSITORY" };
  try {
    const here = await locate(at(ctx, folder));
    const branch = here.branch ?? (await branchOfGitDir(at(ctx, folder), here.gitDir)) ?? null;
    return { here, branch, unresolved: branch === null ? "DETACHED_HEAD" : null };
  } catch (error) {
    ctx.signal.throwIfAborted();
    const { code } = asRefusal(error);
    return { branch: null, unresolved: code === "GIT_SPAWN_FAILED" ? code : "NOT_GIT_REPOSITORY" };
  }
}
