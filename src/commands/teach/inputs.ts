import * as v from "valibot";
import { Name, required, text } from "../../contract/fields.ts";
import { isKebabCase } from "../../records/names.ts";

export const Slug = v.pipe(
  v.string(),
  v.check(isKebabCase, "must be kebab-case, such as file-claims"),
  v.maxLength(200, "must have at most 200 characters"),
);

export const topic = required(Name, "A course's topic, or its folder's name", { value: "topic" });
export const anyTopic = text("topic", "A course's topic, or its folder's name. Default: every course");

export const SELECTION_CODES = ["NO_TEACH", "NO_WORKSPACE", "AMBIGUOUS"] as const;
