// The figures that follow from a row's results.

export interface Result {
  /** The median in milliseconds, or what a gauge read. */
  value: number;
  /** The median of each turn, or the one reading. */
  turns: number[];
  /** Only a timed job has these. */
  p99Ms?: number;
  samples?: number;
}

export interface Figure {
  /** It is printed in one list with those of other rows, so it must stand alone. */
  name: string;
  /** A lead is better the larger it is, and a loss below 1. */
  kind: "lead" | "cost" | "bytes";
  /** The jobs that it is made from. */
  labels: string[];
  /** From those jobs' results, its value in each turn. The figure is their median. */
  byTurn(results: Result[]): number[];
}

export function quantile(values: number[], share: number): number {
  return Float64Array.from(values).sort()[Math.floor(share * values.length)];
}

export const median = (values: number[]): number => quantile(values, 0.5);

/** Turn by turn, since the machine's noise is slower than a turn. */
export function ratios(result: Result, base: Result): number[] {
  return result.turns.map((value, turn) => value / base.turns[turn]);
}

/** How many times as fast `label` is as the fastest of `rivals`. */
export function lead(name: string, label: string, rivals: string[]): Figure {
  const byTurn = ([base, ...others]: Result[]) =>
    others.map((other) => ratios(other, base)).sort((a, b) => median(a) - median(b))[0];
  return { name, kind: "lead", labels: [label, ...rivals], byTurn };
}

/** How many times as long `label` takes as `base`. */
export function cost(name: string, label: string, base: string): Figure {
  const byTurn = ([result, other]: Result[]) => ratios(result, other);
  return { name, kind: "cost", labels: [label, base], byTurn };
}

/** The p99 of `label`, over its median. */
export function spikes(name: string, label: string): Figure {
  const byTurn = ([{ p99Ms = NaN, value }]: Result[]) => [p99Ms / value];
  return { name, kind: "cost", labels: [label], byTurn };
}

/** What a gauge read, which is a share of something. */
export function share(name: string, label: string): Figure {
  return { name, kind: "cost", labels: [label], byTurn: ([{ value }]) => [value] };
}

/** The most that any of these gauges read. */
export function bytes(name: string, labels: string[]): Figure {
  const byTurn = (results: Result[]) => [Math.max(...results.map(({ value }) => value))];
  return { name, kind: "bytes", labels, byTurn };
}

/** How many more bytes the gauge `label` read than `base`, or 0. */
export function growth(name: string, label: string, base: string): Figure {
  const byTurn = ([result, other]: Result[]) => [Math.max(0, result.value - other.value)];
  return { name, kind: "bytes", labels: [label, base], byTurn };
}
