/** A generator of numbers from 0 up to 1, the same on every engine. */
export function seeded(seed: number): () => number {
  // In a variable, V8 would allocate for each large state.
  const state = Uint32Array.of(seed);
  return () => (state[0] = (Math.imul(state[0], 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

/** The numbers from 0 up to `count`. */
export function upTo(count: number): Int32Array {
  return new Int32Array(count).map((_, i) => i);
}

/** The same numbers in a random order. */
export function permutation(count: number, random: () => number): Int32Array {
  const order = new Int32Array(count);
  for (let i = 0; i < count; i++) {
    const place = Math.floor(random() * (i + 1));
    order[i] = order[place];
    order[place] = i;
  }
  return order;
}
