/** Where and how a library call runs. */
export interface CallOptions {
  /** The folder to run in, as with `-C`. Default: this process's. */
  cwd?: string | undefined;
  /** The whole environment for Git, hooks and configured commands. Default: this process's. */
  env?: Readonly<Record<string, string | undefined>> | undefined;
  /** Aborting it undoes or finishes the step in hand, and rejects with `CANCELLED`. */
  signal?: AbortSignal | undefined;
  /** Gets a line of text now and then during long work. What it throws is ignored. */
  onProgress?: ((message: string) => void) | undefined;
}
