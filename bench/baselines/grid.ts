// The grid that a tuned game writes by hand. It is told the arena, the one radius and the cell size.

export interface Points {
  x: Float32Array;
  y: Float32Array;
}

export interface PairList {
  count: number;
  nodes: Uint32Array;
  hits: Uint32Array;
}

/** Gives a call that sorts `targets` into cells, and then lists the targets near each of `seekers`. */
export function gridByHand(
  targets: Points,
  seekers: Points,
  { arena, radius, cell }: { arena: number; radius: number; cell: number },
  pairs: PairList,
): () => PairList {
  const count = targets.x.length;
  const side = Math.ceil(arena / cell);
  const scale = 1 / cell;
  const starts = new Int32Array(side * side + 1);
  const [cells, ids] = [new Int32Array(count), new Int32Array(count)];
  const [sortedX, sortedY] = [new Float32Array(count), new Float32Array(count)];
  const cellOf = (value: number) => Math.min(side - 1, Math.max(0, (value * scale) | 0));

  function build({ x, y }: Points): void {
    starts.fill(0);
    for (let i = 0; i < count; i++) starts[(cells[i] = cellOf(y[i]) * side + cellOf(x[i]))]++;
    for (let c = 1; c < starts.length; c++) starts[c] += starts[c - 1];
    for (let i = 0; i < count; i++) {
      const k = --starts[cells[i]];
      ids[k] = i;
      sortedX[k] = x[i];
      sortedY[k] = y[i];
    }
  }

  function collide({ x: xs, y: ys }: Points, { nodes, hits }: PairList): number {
    let found = 0;
    for (let i = 0; i < xs.length; i++) {
      const x = xs[i];
      const y = ys[i];
      const left = cellOf(x - radius);
      const right = cellOf(x + radius);
      for (let row = cellOf(y - radius), last = cellOf(y + radius); row <= last; row++) {
        for (
          let k = starts[row * side + left], end = starts[row * side + right + 1];
          k < end;
          k++
        ) {
          const dx = sortedX[k] - x;
          const dy = sortedY[k] - y;
          // Writing every candidate is faster than a branch that cannot be predicted.
          nodes[found] = i;
          hits[found] = ids[k];
          found += +(dx * dx + dy * dy <= radius * radius);
        }
      }
    }
    return found;
  }

  return () => {
    build(targets);
    pairs.count = collide(seekers, pairs);
    return pairs;
  };
}
