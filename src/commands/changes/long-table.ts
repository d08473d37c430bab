import { LIMITS } from "../../contract/limits.ts";
import { type Cell, note, type View } from "../../contract/view.ts";

/** A table of paths is for reading; the whole of it is in --json. */
export function longTable(rows: Cell[][]): View {
  const rest = rows.length - LIMITS.listed_details;
  return [{ rows: rows.slice(0, LIMITS.listed_details) }, rest > 0 && note(`and ${rest} more, which --json lists`)];
}
