import { createHash } from "./digest.ts";

/** Of a text, or of anything else as JSON. */
export function sha256Of(value: unknown): string {
  return createHash("sha256")
    .update(typeof value === "string" ? value : JSON.stringify(value))
    .digest("hex");
}
