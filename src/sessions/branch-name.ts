import { fold } from "../claims/pattern.ts";
import { enforceLimit } from "../contract/limits.ts";
import { type NextAction, Refusal } from "../contract/refusal.ts";
import { HEADS, type Ref, requireBranchName } from "../git/refs.ts";
import type { Session } from "../ownership/session.ts";
import { openSessionBy } from "../ownership/session-table.ts";
import type { Reader } from "../store/store.ts";

export function requireSessionBranchName(typed: string): string {
  enforceLimit("branch_bytes", Buffer.byteLength(typed));
  return requireBranchName(typed.startsWith(HEADS) ? typed.slice(HEADS.length) : typed);
}

/** Whether two branches cannot both exist on every filesystem: one name in another case, or a file and a folder. */
function collides(a: string, b: string): boolean {
  const [x = "", y = ""] = [a, b].map((name) => `${fold(name, "case+unicode")}/`);
  return x.startsWith(y) || y.startsWith(x);
}

export function branchNames(refs: readonly Ref[]): string[] {
  return refs.filter(({ name }) => name.startsWith(HEADS)).map(({ name }) => name.slice(HEADS.length));
}

/** `name-2`, or the first number after it that is free. */
export function firstFree(name: string, isTaken: (candidate: string) => boolean): string {
  let number = 2;
  while (isTaken(`${name}-${number}`)) number++;
  return `${name}-${number}`;
}

/** Refuses a name that collides with one in `taken`. `retry` is the command that, with another `--branch`, would succeed. */
export async function requireFreeName(
  reader: Reader,
  branch: string,
  taken: readonly string[],
  retry: string[],
): Promise<void> {
  const existing = taken.find((name) => collides(name, branch));
  if (existing === undefined) return;
  const free = firstFree(branch.replaceAll("/", "-"), (candidate) => taken.some((name) => collides(name, candidate)));
  const other = { id: "choose-other-branch", why: "Use another name", argv: [...retry, "--branch", free] };
  throw branchTaken(branch, existing, await openSessionBy(reader, "branch", existing), other);
}

function branchTaken(branch: string, existing: string, owner: Session | undefined, other: NextAction): Refusal {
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
    next: other.argv[1] === "create" ? [adopt, other] : [other],
  });
}
