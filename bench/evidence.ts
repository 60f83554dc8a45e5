// How the jobs of a row show that they did the same work.

/** Groups of numbers, each of which may be off by that share of its size. */
export type Evidence = { values: number[]; share: number }[];

export function exactly(values: ArrayLike<number>): Evidence {
  return Array.from(values, (value) => ({ values: [value], share: 0 }));
}

/** The count of a draw list, and a spread of its quads. */
export function sampleQuads({
  count,
  matrices,
}: {
  count: number;
  matrices: Float32Array;
}): Evidence {
  const quads = Array.from({ length: 200 }, (_, k) => {
    const start = 6 * Math.floor((k * count) / 200);
    return { values: [...matrices.subarray(start, start + 6)], share: 1e-4 };
  });
  return [...exactly([count]), ...quads];
}

/** Throws unless the two agree. */
export function checkEvidence(theirs: Evidence, ours: Evidence): void {
  if (theirs.length !== ours.length) {
    throw new Error(`it gives ${theirs.length} results, not ${ours.length}`);
  }
  ours.forEach(({ values, share }, i) => {
    // A matrix's axes are judged apart from its translation, which is far larger.
    const split = { 6: 4, 16: 12 }[values.length] ?? 0;
    const size = (k: number) =>
      Math.max(...(k < split ? values.slice(0, split) : [100, ...values]).map(Math.abs));
    const isClose = (value: number, k: number) =>
      Math.abs(theirs[i].values[k] - value) <= share * size(k);
    if (!values.every(isClose)) throw new Error(`it gives [${theirs[i].values}], not [${values}]`);
  });
}
