import path from "node:path";

import { isFolder, stemOf } from "../markdown/files.ts";
import { groundwork } from "./checks/groundwork.ts";
import { intake } from "./checks/intake.ts";
import { memory } from "./checks/memory.ts";
import { plans } from "./checks/plans.ts";
import { standards } from "./checks/standards.ts";
import { teach } from "./checks/teach.ts";
import type { Finding } from "./finding.ts";
import { noFolder, type Records } from "./folder.ts";

const CHECKS = { plans, groundwork, intake, memory, standards, teach };
export type Kind = keyof typeof CHECKS;
export const KINDS = Object.keys(CHECKS) as Kind[];

/** The folder of one kind of record, and the root that its paths are shown from. */
export interface Shelf {
  kind: Kind;
  root: string;
  folder: string;
}

/** One kind's folder, or with no kind all that exist. Standards are tracked, so they are read from `checkout`. */
export function findShelves(records: Records, checkout: string, only: Kind | undefined): Shelf[] {
  const wanted = (only ? [only] : KINDS).map((kind) =>
    kind === "standards"
      ? { kind, root: checkout, folder: path.join(checkout, kind) }
      : { kind, root: records.root, folder: path.join(records.folder, kind) },
  );
  const found = wanted.filter(({ folder }) => isFolder(folder));
  if (found.length === 0) throw noFolder(wanted.map(({ folder }) => folder));
  return found;
}

export function validateShelf({ kind, root, folder }: Shelf): { records: number; findings: Finding[] } {
  const names = CHECKS[kind].recordsIn(folder);
  const findings = names.flatMap((name) =>
    Array.from(CHECKS[kind].check(path.join(folder, name)), (found) => ({
      ...found,
      subject: stemOf(name),
      file: path.relative(root, found.file),
    })),
  );
  return { records: names.length, findings };
}
