// A crowd of skinned characters, each at its own time in one clip, written twice: by hand in typed
// arrays, and with worldmatrix. A frame samples the clip, and computes world matrices and palettes.

import type { Rig } from "./rig.js";

export interface Settings {
  rig: Rig;
  count: number;
}

export const placeOf = (i: number) => ({ x: (i % 71) * 3, z: Math.floor(i / 71) * 3 });
export const timeOf = (i: number, frame: number, duration: number) =>
  ((i * 0.618) % 1) * duration + frame / 60;

/** Throws unless the two versions gave the same palettes. */
export function compare(hand: Float32Array, library: Float32Array): void {
  if (hand.length !== library.length)
    throw new Error(`${hand.length} floats by hand, ${library.length}`);
  for (let i = 0; i < hand.length; i++) {
    const tolerance = i % 16 < 12 ? 1e-3 * Math.max(1, Math.abs(hand[i])) : 0.05;
    if (!(Math.abs(hand[i] - library[i]) <= tolerance))
      throw new Error(`float ${i}: ${hand[i]} by hand, ${library[i]}`);
  }
}
