import * as v from "valibot";
import { Mode } from "./modes.ts";

export const Claim = v.object({
  claim_id: v.string(),
  session_id: v.string(),
  resource: v.string(),
  kind: v.picklist(["file", "tree", "pattern"]),
  mode: Mode,
  created_at: v.string(),
  updated_at: v.string(),
});
export type Claim = v.InferOutput<typeof Claim>;

/** A repository-relative POSIX path or pattern. The whole repository is the tree ".". */
export type Resource = Pick<Claim, "resource" | "kind">;

export interface WantedClaim extends Resource {
  mode: Mode;
  /** The path did not exist, so its kind was taken from its spelling. */
  guessed?: boolean;
}

/** A path from Git or a hook is one file, whatever characters it holds. */
export function literal(path: string): Resource {
  return { resource: path, kind: "file" };
}
