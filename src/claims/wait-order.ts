/** A waiting request, as the queue's rules see it. */
export interface Position {
  session: string;
  /** The sessions that hold something it needs. */
  holders: readonly string[];
  /** The sessions whose earlier requests conflict with it. */
  earlier: readonly string[];
}

type Waits = Map<string, Set<string>>;

function addWaits(waits: Waits, session: string, others: readonly string[]): void {
  waits.set(session, new Set([...(waits.get(session) ?? []), ...others]));
}

/** The shortest chain of waits from one of `starts` to `goal`, both ends included. */
function chain(waits: Waits, starts: readonly string[], goal: string): string[] | undefined {
  const routes = new Map(starts.map((start) => [start, [start]]));
  for (const [session, route] of routes) {
    if (session === goal) return route;
    for (const next of waits.get(session) ?? []) if (!routes.has(next)) routes.set(next, [...route, next]);
  }
  return undefined;
}

function waitsForHolders(positions: readonly Position[]): Waits {
  const waits: Waits = new Map();
  for (const { session, holders } of positions) addWaits(waits, session, holders);
  return waits;
}

/** The latest request that closes a circle of waits, with the sessions on that circle, starting from its own. */
export function findDeadlock(positions: readonly Position[]): { index: number; cycle: string[] } | undefined {
  const waits = waitsForHolders(positions);
  for (const [index, { session, holders }] of [...positions.entries()].reverse()) {
    const route = chain(waits, holders, session);
    if (route) return { index, cycle: [session, ...route.slice(0, -1)] };
  }
  return undefined;
}

/**
 * Whom each request waits for: first come, first served. It does not queue behind an earlier request
 * that is itself waiting for this session, since neither could ever be served.
 */
export function blockersOf(positions: readonly Position[]): string[][] {
  const waits = waitsForHolders(positions);
  return positions.map(({ session, holders, earlier }) => {
    const ahead = earlier.filter((other) => !chain(waits, [other], session));
    addWaits(waits, session, ahead);
    return [...new Set([...holders, ...ahead])];
  });
}
