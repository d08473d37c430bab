import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { done, line, toned, type View } from "../../contract/view.ts";
import { count } from "../../contract/wording.ts";
import { Finding } from "../../records/finding.ts";
import { validateShelf } from "../../records/validate.ts";
import { findingLine, requireNoFindings } from "./findings.ts";
import { root } from "./open.ts";
import { kind, openShelves, sameRecords } from "./shelves.ts";

const Validation = v.object({
  checked: v.array(v.object({ kind: v.string(), records: v.number(), findings: v.number() })),
  findings: v.array(Finding),
});

function view({ checked, findings }: v.InferOutput<typeof Validation>): View {
  return [
    ...findings.map((finding) => findingLine(finding, finding.kind)),
    ...checked.map((shelf) => {
      const summary = `${shelf.kind}: ${count(shelf.records, "record")}`;
      return shelf.findings === 0
        ? done(summary)
        : line(toned("bad", "✗"), `${summary}, ${count(shelf.findings, "finding")}`);
    }),
  ];
}

export const command = defineCommand({
  summary: "Check that plans, memory and the other records have their shape",
  effect: "read",
  input: { kind, root },
  positional: "kind",
  result: Validation,
  codes: ["UNKNOWN_KIND", "NO_FOLDER", "CHECKS_FAILED"],
  run: async (ctx, input) => {
    const results = (await openShelves(ctx, input)).shelves.map((shelf) => ({ ...shelf, ...validateShelf(shelf) }));
    const checked = results.map(({ kind, records, findings }) => ({ kind, records, findings: findings.length }));
    return requireNoFindings({ checked, findings: results.flatMap(({ findings }) => findings) }, [
      {
        id: "validate-again",
        why: "Check again once they are corrected",
        argv: ["records", "validate", ...sameRecords(input)],
      },
    ]);
  },
  view,
  viewFaults: view,
});
