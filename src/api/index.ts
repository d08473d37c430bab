export * from "./commands.generated.ts";
export { type Failure, HedgerowError } from "./error.ts";
export type { CallOptions } from "./options.ts";
export type * from "./types.generated.ts";
