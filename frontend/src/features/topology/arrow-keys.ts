const STEPS: Record<string, [columns: number, rows: number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** The node that an arrow key leads to: the next in its column, or the nearest in the next column. */
export function neighbour(diagram: HTMLElement, from: HTMLElement, key: string): HTMLElement | undefined {
  const step = STEPS[key];
  if (!step) return undefined;
  const columns = [...diagram.querySelectorAll("[data-column]")]
    .map((column) => [...column.querySelectorAll("button")] as HTMLElement[])
    .filter((nodes) => nodes.length > 0);
  const index = columns.findIndex((nodes) => nodes.includes(from));
  const nodes = columns[index + step[0]] ?? [];
  if (step[1]) return nodes[nodes.indexOf(from) + step[1]];
  const distance = (node: HTMLElement) => Math.abs(node.offsetTop - from.offsetTop);
  return nodes.toSorted((a, b) => distance(a) - distance(b))[0];
}
