import { done, note, type View } from "../../contract/view.ts";
import { count } from "../../contract/wording.ts";
import type { Synced } from "../../landing/sync.ts";

export function viewSync({ branch, target, method, updated_paths, carried_paths }: Synced): View {
  if (method === "up-to-date") return [note(`${branch} is up to date with ${target}.`)];
  return [
    done(`Brought ${target} into ${branch} by ${method}: ${count(updated_paths.length, "path")} updated`),
    { heading: "Merged with uncommitted work", items: carried_paths },
  ];
}
