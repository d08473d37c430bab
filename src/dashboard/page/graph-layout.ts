export interface Place {
  column: number;
  row: number;
}

interface Node {
  task: string;
  after: string[];
}

/** Each task stands to the right of all that it waits for. Those with no links fill the gaps, across `columns`. */
export function layOut(nodes: readonly Node[], columns: number): Map<string, Place> {
  const byName = new Map(nodes.map((node) => [node.task, node]));
  const needsOf = ({ after }: Node): Node[] => after.flatMap((name) => byName.get(name) ?? []);
  const needed = new Set(nodes.flatMap(needsOf));
  const places = new Map<string, Place>();
  const taken = new Set<string>();
  const take = (task: string, column: number, row: number): boolean => {
    if (taken.has(`${column} ${row}`)) return false;
    taken.add(`${column} ${row}`);
    places.set(task, { column, row });
    return true;
  };

  const visited = new Set<Node>();
  const place = (node: Node): void => {
    // A plan with a cycle is still drawn.
    if (visited.has(node)) return;
    visited.add(node);
    needsOf(node).forEach(place);
    const before = needsOf(node).flatMap(({ task }) => places.get(task) ?? []);
    const column = Math.max(-1, ...before.map((other) => other.column)) + 1;
    let row = before.length > 0 ? Math.min(...before.map((other) => other.row)) : 0;
    while (!take(node.task, column, row)) row++;
    // A link that skips columns runs along its source's row, so that is kept clear.
    for (const other of before) for (let at = other.column + 1; at < column; at++) taken.add(`${at} ${other.row}`);
  };
  for (const node of nodes) if (needed.has(node) || needsOf(node).length > 0) place(node);

  let cell = 0;
  for (const node of nodes)
    if (!visited.has(node)) while (!take(node.task, cell % columns, Math.floor(cell / columns))) cell++;
  return places;
}
