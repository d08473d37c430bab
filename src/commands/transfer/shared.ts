import { Name, required, text } from "../../contract/fields.ts";
import { type Block, line, note, toned, type View } from "../../contract/view.ts";
import { shellLine } from "../../host/programs.ts";
import type { Route } from "../../transfer/routes.ts";

export const bundle = required(Name, "The bundle's file", { value: "bundle" });
export const out = text("path", "The file to write, which must not exist. Default: one in .hedgerow/tmp/exports");

export const IMPORT_CODES = ["NOT_A_BUNDLE", "OTHER_REPOSITORY", "EXISTS", "LIVE_HERE", "WRITE_FAILED"] as const;

export function importHint(kind: "session" | "conversation", file: string): Block {
  const name = file.slice(file.lastIndexOf("/") + 1);
  return {
    commands: [{ why: "Copy it to the other machine, and in a clone there run", argv: [kind, "import", name] }],
  };
}

export function routeLines(routes: readonly Route[]): View {
  return routes.flatMap(({ why, cwd, command }) => [
    note(`  ${why}:`),
    line(toned("strong", `    ${shellLine(["cd", cwd])} && ${command}`)),
  ]);
}
