const AT_ONCE = 64;

/** Yields each item with its answer, in order. The store is asked for many at once, since each answer of a server is a round trip. */
export async function* askAhead<Item, Answer>(
  items: readonly Item[],
  ask: (item: Item) => Promise<Answer>,
): AsyncGenerator<readonly [Item, Answer]> {
  for (let from = 0; from < items.length; from += AT_ONCE)
    yield* await Promise.all(items.slice(from, from + AT_ONCE).map(async (item) => [item, await ask(item)] as const));
}
