import * as v from "valibot";

/** A fact from a client: "unknown" when it could not be read, "unsupported" when the client never gives it. */
export type Figure<T> = T | "unknown" | "unsupported";

export const Amount = v.pipe(v.number(), v.finite(), v.minValue(0));

export function sum(amounts: Iterable<number>): number {
  let total = 0;
  for (const amount of amounts) total += amount;
  return total;
}
