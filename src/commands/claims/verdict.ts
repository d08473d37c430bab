import * as v from "valibot";
import { AUTHORIZATION_CODES, authorizePaths } from "../../claims/authorize.ts";
import { claimantOf } from "../../claims/claimant.ts";
import { requireLease } from "../../claims/fence.ts";
import { Mode, OPERATION_POLICY, type Operation } from "../../claims/modes.ts";
import { PATH_CODES, readPath } from "../../claims/resource.ts";
import type { Context } from "../../contract/context.ts";
import { Strings } from "../../contract/fields.ts";
import { enforceLimit } from "../../contract/limits.ts";
import { asRefusal, Refusal } from "../../contract/refusal.ts";
import { didYouMean } from "../../contract/wording.ts";
import { GUARD_CODES, guardSession } from "../../ownership/guard.ts";
import type { Session } from "../../ownership/session.ts";
import { withRepoAsItIs } from "../shared/repository.ts";

// What `guard` and `authorize` have in common.

export const VERDICT_CODES = [...GUARD_CODES, "INVALID_OPERATION", ...PATH_CODES, ...AUTHORIZATION_CODES] as const;
export const OPERATIONS = Object.keys(OPERATION_POLICY);

export const Allowed = v.object({
  allowed: v.literal(true),
  code: v.literal("ALLOWED"),
  session_id: v.string(),
  branch: v.string(),
  worktree: v.string(),
});
type Allowed = v.InferOutput<typeof Allowed>;

export const Access = v.object({
  operation: v.string(),
  required_access: Mode,
  resources: v.array(v.object({ resource: v.string(), claim_ids: Strings })),
});
type Access = v.InferOutput<typeof Access>;

function allowed({ session_id, branch, worktree }: Session): Allowed {
  return { allowed: true, code: "ALLOWED", session_id, branch, worktree };
}

function denied(error: unknown): never {
  throw asRefusal(error).with({ allowed: false });
}

export function guard(ctx: Context, selector: string | undefined): Promise<Allowed> {
  return withRepoAsItIs(ctx, async (repo) => allowed(await guardSession(repo, selector))).catch(denied);
}

export async function authorize(
  ctx: Context,
  { operation, resources = [], session: selector }: { operation: string; resources?: string[]; session?: string },
): Promise<Allowed & Access> {
  if (!OPERATIONS.includes(operation)) {
    const hint = didYouMean(operation, OPERATIONS) || `. The operations are ${OPERATIONS.join(", ")}`;
    throw new Refusal("INVALID_OPERATION", `There is no operation "${operation}"${hint}`, {
      details: { operations: OPERATIONS },
    });
  }
  if (resources.length === 0) throw new Refusal("MISSING_ARGUMENT", "--resource is required");
  enforceLimit("changed_paths", resources.length);
  const required_access = OPERATION_POLICY[operation as Operation];
  return withRepoAsItIs(ctx, async (repo) => {
    const session = await claimantOf(
      repo,
      await guardSession(repo, selector, { editing: required_access === "write" }),
    );

    const paths = [...new Set(resources.map((typed) => readPath(session.place, typed)))];
    const standings = await repo.store.read(async (reader) => {
      await requireLease(reader, session, paths, { isPush: operation === "push" });
      return authorizePaths(reader, session, paths, required_access);
    });
    const granted = standings.map(({ path, granting }) => ({
      resource: path,
      claim_ids: granting.map(({ claim_id }) => claim_id),
    }));
    return { ...allowed(session), operation, required_access, resources: granted };
  }).catch(denied);
}
