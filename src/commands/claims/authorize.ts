import * as v from "valibot";
import { defineCommand } from "../../contract/command.ts";
import { paths, required, Text } from "../../contract/fields.ts";
import { done } from "../../contract/view.ts";
import { some } from "../../contract/wording.ts";
import { session } from "../shared/inputs.ts";
import { Access, Allowed, authorize, OPERATIONS, VERDICT_CODES } from "./verdict.ts";

export const command = defineCommand({
  summary: "Check that this session's claims allow an operation on some paths",
  effect: "read",
  input: {
    operation: required(Text, `One of ${OPERATIONS.join(", ")}`, { value: "operation" }),
    resources: paths("resource", "A path, taken literally"),
    session,
  },
  result: v.object({ ...Allowed.entries, ...Access.entries }),
  codes: VERDICT_CODES,
  run: authorize,
  view: ({ branch, operation, resources }) => [
    done(`${branch} may ${operation} ${some(resources.map(({ resource }) => resource))}`),
  ],
});
