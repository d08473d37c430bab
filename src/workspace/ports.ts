import { Refusal } from "../contract/refusal.ts";
import type { Reader } from "../store/store.ts";

const PORTS_PER_SESSION = 10;

/** The first range lies below the ports that systems hand out to outgoing connections. */
const RANGES = [
  { from: 20_000, to: 32_760 },
  { from: 10_000, to: 20_000 },
  { from: 32_770, to: 65_530 },
];

function isFree(port: number): Promise<boolean> {
  const server = process.getBuiltinModule("node:net").createServer();
  return new Promise((resolve) => {
    // A sandbox may forbid all listening, which says nothing against this port.
    server
      .on("error", ({ code }: NodeJS.ErrnoException) => resolve(code !== "EADDRINUSE"))
      .listen({ port, exclusive: true }, () => server.close(() => resolve(true)));
  });
}

async function isBlockFree(first: number): Promise<boolean> {
  return (await Promise.all(Array.from({ length: PORTS_PER_SESSION }, (_, offset) => isFree(first + offset)))).every(
    Boolean,
  );
}

export async function heldPorts(reader: Reader): Promise<Set<number>> {
  const rows = await reader.all<{ port: number }>(
    "SELECT port FROM sessions WHERE host = ? AND state <> 'closed' UNION SELECT port FROM spares WHERE host = ?",
    reader.host,
    reader.host,
  );
  return new Set(rows.map(({ port }) => port));
}

/** The blocks that nobody here holds, from a random start, so that other repositories on this machine seldom get the same. */
export function* unheldBlocks(held: ReadonlySet<number>): Generator<number, never> {
  for (const { from, to } of RANGES) {
    const blocks = (to - from) / PORTS_PER_SESSION;
    const start = Math.floor(Math.random() * blocks);
    for (let step = 0; step < blocks; step++) {
      const first = from + ((start + step) % blocks) * PORTS_PER_SESSION;
      if (!held.has(first)) yield first;
    }
  }
  throw new Refusal("LIMIT_EXCEEDED", `No block of ${PORTS_PER_SESSION} ports is free`, {
    details: { limit: "ports" },
  });
}

/** `preferred` if all its ports are free, else some block that is free and not held. */
export async function freeBlock(reader: Reader, preferred?: number): Promise<number> {
  if (preferred !== undefined && (await isBlockFree(preferred))) return preferred;
  const blocks = unheldBlocks(await heldPorts(reader));
  for (;;) {
    const { value } = blocks.next();
    if (await isBlockFree(value)) return value;
  }
}

/** The block to record in this transaction: the one that was seen free, unless someone was given it since. */
export async function blockToGive(reader: Reader, seenFree: number, own?: number): Promise<number> {
  return seenFree === own || !(await heldPorts(reader)).has(seenFree) ? seenFree : freeBlock(reader);
}
