/** Each task with those that it comes after. A name that is no key is ignored. */
export type Graph = ReadonlyMap<string, readonly string[]>;

export function dependantsIn(graph: Graph): Map<string, string[]> {
  const dependants = new Map([...graph.keys()].map((task) => [task, [] as string[]]));
  for (const [task, after] of graph) for (const dependency of after) dependants.get(dependency)?.push(task);
  return dependants;
}

/** Dependencies first. A task that is on a cycle, or waits for one, is left out. */
function inOrder(graph: Graph): string[] {
  const dependants = dependantsIn(graph);
  const waiting = new Map([...graph].map(([task, after]) => [task, after.filter((name) => graph.has(name)).length]));
  const order = [...graph.keys()].filter((task) => waiting.get(task) === 0);
  for (const task of order) {
    for (const dependant of dependants.get(task) ?? []) {
      const left = (waiting.get(dependant) ?? 0) - 1;
      waiting.set(dependant, left);
      if (left === 0) order.push(dependant);
    }
  }
  return order;
}

/** At least one if there is any. Each lists its tasks so that every one comes after the next, and the last after the first. */
export function findCycles(graph: Graph): string[][] {
  const ordered = new Set(inOrder(graph));
  const isStuck = (task: string): boolean => graph.has(task) && !ordered.has(task);
  const walked = new Set<string>();
  const cycles: string[][] = [];
  for (const start of [...graph.keys()].filter(isStuck)) {
    const trail: string[] = [];
    let task: string | undefined = start;
    for (; task !== undefined && !walked.has(task); task = graph.get(task)?.find(isStuck)) {
      walked.add(task);
      trail.push(task);
    }
    const from = task === undefined ? -1 : trail.indexOf(task);
    if (from >= 0) cycles.push(trail.slice(from));
  }
  return cycles;
}

/** How many tasks lie on the longest chain that starts with each. */
function chainLengths(graph: Graph): Map<string, number> {
  const lengths = new Map<string, number>();
  for (const task of inOrder(graph).reverse()) {
    const length = lengths.get(task) ?? 1;
    lengths.set(task, length);
    for (const dependency of graph.get(task) ?? [])
      if (graph.has(dependency)) lengths.set(dependency, Math.max(lengths.get(dependency) ?? 1, length + 1));
  }
  return lengths;
}

/** The tasks and all that they wait for, directly or not. */
export function withDependencies(graph: Graph, tasks: readonly string[]): Set<string> {
  const found = new Set(tasks);
  for (const task of found)
    for (const dependency of graph.get(task) ?? []) if (graph.has(dependency)) found.add(dependency);
  return found;
}

/** The longest chain first, which also puts every task after those that it waits for. */
export function byPriority(graph: Graph): string[] {
  const lengths = chainLengths(graph);
  return [...graph.keys()].sort((a, b) => (lengths.get(b) ?? 0) - (lengths.get(a) ?? 0));
}
