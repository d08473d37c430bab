import path from "node:path";
import * as v from "valibot";
import { readMarkdown } from "../markdown/document.ts";
import { isDate } from "../records/names.ts";
import { bulletsOf, labelled } from "./bullets.ts";
import { recordFiles, type Workspace } from "./workspaces.ts";

/** The days until an item is asked again, on rungs 1 to 5. */
const RUNG_DAYS = [1, 3, 7, 16, 35];

export const Due = v.object({
  item: v.string(),
  date: v.string(),
  rung: v.number(),
  overdue: v.boolean(),
  record: v.string(),
  hit: v.string(),
  miss: v.string(),
});
type Due = v.InferOutput<typeof Due>;

/** What the learning records ask to revisit, earliest first. An item's latest record speaks for it. */
export function readDue(workspace: Workspace, today: string): Due[] {
  const latest = new Map<string, Due>();
  for (const { name: record } of recordFiles(workspace)) {
    const document = readMarkdown(path.join(workspace.dir, "learning-records", record));
    for (const bullet of document ? bulletsOf(document, "Revisit") : []) {
      const { label: item = "", text = "" } = labelled(bullet) ?? {};
      const [, date = "", digit] = /^due (\S+?) ?, ?rung ([1-5])(?!\w|\.\d)/i.exec(text) ?? [];
      if (!isDate(date)) continue;
      const rung = Number(digit);
      const [hit, miss] = [dateOnRung(today, rung + 1), dateOnRung(today, rung - 1)];
      latest.set(item.toLowerCase(), { item, date, rung, overdue: date <= today, record, hit, miss });
    }
  }
  return [...latest.values()].sort((a, b) => Date.parse(a.date) - Date.parse(b.date));
}

function dateOnRung(today: string, rung: number): string {
  const days = RUNG_DAYS[Math.min(Math.max(rung, 1), RUNG_DAYS.length) - 1] ?? 0;
  return new Date(Date.parse(today) + days * 86_400_000).toISOString().slice(0, 10);
}
