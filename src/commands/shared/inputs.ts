import { Name, required, text, wholeNumber } from "../../contract/fields.ts";
import type { Page } from "../../store/store.ts";

export const session = text("session", "A session's id or branch. Default: the one that owns this worktree");
export const namedSession = required(Name, "A session's id or branch", { value: "session" });

export const proof = {
  integrated_revision: text("rev", "The commit in the target that took the branch in"),
  fetch_remote: text("remote", "Fetch from this remote first"),
  fetch_branch: text("branch", "The one branch to fetch"),
};
export const PROOF_CODES = ["INVALID_REVISION", "INVALID_REMOTE", "INVALID_BRANCH", "FETCH_FAILED"] as const;

export function paging(defaultLimit: number): Record<"limit" | "offset", ReturnType<typeof wholeNumber>> {
  return {
    limit: wholeNumber(1, `How many to list. Default: ${defaultLimit}`),
    offset: wholeNumber(0, "How many to skip"),
  };
}

export function pageOf(input: Partial<Page>, defaultLimit: number): Page {
  return { limit: input.limit ?? defaultLimit, offset: input.offset ?? 0 };
}
