import { setMaxListeners } from "node:events";

/**
 * Follows a caller's signal with a plain one. The caller may abort with any reason, such as a timeout or a client's
 * text, whereas the core knows cancellation by its `AbortError`. Nothing stays attached to a long-lived signal.
 */
export async function withOwnSignal<T>(callers: AbortSignal, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const own = new AbortController();
  const abort = (): void => own.abort();
  if (callers.aborted) abort();
  // Past ten calls at once, Node would print a warning of a leak.
  setMaxListeners(0, callers);
  callers.addEventListener("abort", abort);
  try {
    return await work(own.signal);
  } finally {
    callers.removeEventListener("abort", abort);
  }
}
