import * as v from "valibot";

export const Finding = v.object({
  kind: v.string(),
  subject: v.string(),
  file: v.string(),
  line: v.nullable(v.number()),
  message: v.string(),
});
export type Finding = v.InferOutput<typeof Finding>;
