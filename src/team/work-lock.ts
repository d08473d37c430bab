/** Held by the one process that takes tasks on a host. */
export function workLockName(host: string): string {
  return `work-${host}`;
}
