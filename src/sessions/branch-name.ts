import { fold } from "../claims/pattern.ts";
import { enforceLimit } from "../contract/limits.ts";
import { Refusal } from "../contract/refusal.ts";
import { HEADS, type Ref, requireBranchName } from "../git/refs.ts";
import type { Session } from "../ownership/session.ts";

export function requireSessionBranchName(typed: string): string {
  enforceLimit("branch_bytes", Buffer.byteLength(typed));
  return requireBranchName(typed.startsWith(HEADS) ? typed.slice(HEADS.length) : typed);
}

/** Whether two branches cannot both exist on every filesystem: one name in another case, or a file and a folder. */
export function collides(a: string, b: string): boolean {
  const [x = "", y = ""] = [a, b].map((name) => `${fold(name, "case+unicode")}/`);
  return x.startsWith(y) || y.startsWith(x);
}

export function branchNames(refs: readonly Ref[]): string[] {
  return refs.filter(({ name }) => name.startsWith(HEADS)).map(({ name }) => name.slice(HEADS.length));
}

/** `retry` is the command that, with another `--branch`, would succeed. */
export function branchTaken(branch: string, existing: string, owner: Session | undefined, retry: string[]): Refusal {
  const other = {
    id: "choose-other-branch",
    why: "Use another name",
    argv: [...retry, "--branch", `${branch.replaceAll("/", "-")}-2`],
  };
  const details = { branch, existing_branch: existing, owner_session_id: owner?.session_id ?? null };
  if (existing !== branch)
    return new Refusal("BRANCH_ALREADY_EXISTS", `The branch ${branch} cannot exist beside the branch ${existing}`, {
      details,
      next: [other],
    });
  if (owner) {
    const show = { id: "show-session", why: "See that session", argv: ["session", "show", owner.session_id] };
    return new Refusal("BRANCH_ALREADY_EXISTS", `The branch ${branch} belongs to the session in ${owner.worktree}`, {
      details,
      next: [show, other],
    });
  }
  const adopt = {
    id: "adopt-branch",
    why: "Start a session on the existing branch",
    argv: ["session", "create", "--branch", branch, "--adopt"],
  };
  return new Refusal("BRANCH_ALREADY_EXISTS", `The branch ${branch} already exists`, {
    details,
    next: retry.includes("create") ? [adopt, other] : [other],
  });
}
