import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { flag } from "../../contract/fields.ts";
import { done } from "../../contract/view.ts";
import { Finding } from "../../records/finding.ts";
import { withRecordsLock } from "../../records/folder.ts";
import { migrateShelf } from "../../records/migrate.ts";
import { findingLine, requireNoFindings } from "./findings.ts";
import { root } from "./open.ts";
import { kind, openShelves, sameRecords } from "./shelves.ts";

export const command = defineCommand({
  summary: "List or make the repairs to records that need no judgement",
  description: "There is one: a memory entry that lacks only its category gains it from its filename.",
  effect: "write",
  input: { kind, write: flag("Make the repairs. Without it, they are findings"), root },
  positional: "kind",
  result: v.object({ repaired: v.array(Finding), findings: v.array(Finding) }),
  codes: ["UNKNOWN_KIND", "NO_FOLDER", "CHECKS_FAILED"],
  run: async (ctx, input) => {
    const { records, shelves } = await openShelves(ctx, input);
    const migrate = (write: boolean): Finding[] => shelves.flatMap((shelf) => migrateShelf(shelf, write));
    if (input.write) return { repaired: await withRecordsLock(ctx, records, () => migrate(true)), findings: [] };
    return requireNoFindings({ repaired: [], findings: migrate(false) }, [
      { id: "write-repairs", why: "Make the repairs", argv: ["records", "migrate", ...sameRecords(input), "--write"] },
    ]);
  },
  view: ({ repaired }) =>
    repaired.length === 0
      ? [done("Nothing to repair")]
      : repaired.map(({ file, message }) => done(`${file}: ${message}`)),
  viewFaults: ({ findings }) => findings.map((finding) => findingLine(finding, finding.kind)),
});
