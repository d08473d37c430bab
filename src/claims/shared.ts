import type { Config } from "../contract/config.ts";
import type { Folding } from "../ownership/session.ts";
import { covers } from "./pattern.ts";

/** Files that nobody owns, by path or pattern from the root. */
export type SharedFiles = NonNullable<Config["shared"]>;

export function sharedRuleOf(shared: SharedFiles, path: string, folding: Folding): SharedFiles[string] | undefined {
  return Object.entries(shared).find(([key]) =>
    covers({ resource: key.replaceAll("\\", "/").replace(/^\.?\//, ""), kind: "pattern" }, path, folding),
  )?.[1];
}
