import path from "node:path";
import { Name, required, text } from "../../contract/fields.ts";
import { asRefusal, Refusal } from "../../contract/refusal.ts";
import { type Block, line, note, toned, type View } from "../../contract/view.ts";
import { shellLine } from "../../host/programs.ts";
import type { Route } from "../../transfer/routes.ts";

export const bundle = required(Name, "The bundle's file", { value: "bundle" });
export const out = text("path", "The file to write, which must not exist. Default: one in .hedgerow/tmp/exports");

export const IMPORT_CODES = ["NOT_A_BUNDLE", "OTHER_REPOSITORY", "EXISTS", "LIVE_HERE", "WRITE_FAILED"] as const;

/** Where the cause is the user's to remove, the way on is the same import again. */
export function orImportAgain(kind: "session" | "conversation", file: string): (error: unknown) => never {
  return (error) => {
    const { code, message, details, next } = asRefusal(error);
    if (next.length > 0 || !IMPORT_CODES.some((own) => own === code)) throw error;
    const again = { id: "import-again", why: "Once that is settled", argv: [kind, "import", file] };
    throw new Refusal(code, message, { details, next: [again] });
  };
}

export function importHint(kind: "session" | "conversation", file: string): Block {
  const name = path.basename(file);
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
