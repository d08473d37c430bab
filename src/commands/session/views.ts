import type { Block } from "../../contract/view.ts";

export function keptRefsView(refs: string[]): Block {
  return { heading: "Work from a sandbox that is on no branch, kept under these refs", items: refs };
}
