import { v7 } from "uuid";
import type { Context } from "./context.ts";

/** A UUIDv7. Ids are names, not secrets, and loading Node's crypto would slow every claim. */
export function newId(ctx: Context): string {
  return v7({ msecs: ctx.now().getTime(), random: new Uint8Array(16).map(() => Math.random() * 256) });
}

export function isId(text: string): boolean {
  return /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i.test(text);
}
