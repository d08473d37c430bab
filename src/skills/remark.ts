/** Each rule's stable id. A is the public Agent Skills format, and B the house style. */
export const RULES = {
  A1: "NAME_MISMATCH",
  A2: "DESCRIPTION_MISSING",
  A3: "DESCRIPTION_TOO_LONG",
  A4: "FOLDER_NAME_INVALID",
  A5: "SKILL_UNREADABLE",
  A6: "NAME_INVALID",
  A7: "COMPATIBILITY_INVALID",
  A8: "METADATA_INVALID",
  A9: "ALLOWED_TOOLS_INVALID",
  B1: "REQUIREMENT_MISSING",
  B2: "REQUIREMENT_INCOMPLETE",
  B3: "README_PRESENT",
  B4: "DATE_IN_PROSE",
} as const;

/** A breach of a rule, or with no rule a note, which fails nothing. */
export interface Remark {
  rule?: keyof typeof RULES;
  /** From the skill's folder. */
  file: string;
  line: number | null;
  message: string;
  date?: string;
}
