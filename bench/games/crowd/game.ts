// A crowd of skinned characters, each at its own time in one clip, written twice: by hand in typed
// arrays, and with worldmatrix. A frame samples the clip, and computes world matrices and palettes of
// 12 floats a joint.

import { Prefab } from "worldmatrix";
import type { Character } from "./character.js";

export interface Settings {
  character: Character;
  count: number;
}

export const placeOf = (i: number) => ({ x: (i % 71) * 3, z: Math.floor(i / 71) * 3 });
export const timeOf = (i: number, frame: number, duration: number) =>
  ((i * 0.618) % 1) * duration + frame / 60;

export const prefabOf = ({ nodes }: Character) =>
  new Prefab(
    nodes.map(({ parent, pose: [x, y, z, qx, qy, qz, qw, scaleX, scaleY, scaleZ] }) => ({
      ...(parent >= 0 && { parent }),
      ...{ x, y, z, quaternion: { x: qx, y: qy, z: qz, w: qw }, scaleX, scaleY, scaleZ },
    })),
  );

/** From 16 floats a joint, column by column, to its top three rows. */
export const topRows = (palettes: Float32Array) =>
  new Float32Array(0.75 * palettes.length).map(
    (_, i) => palettes[16 * Math.floor(i / 12) + 4 * (i % 4) + ((i % 12) >> 2)],
  );

/** Throws unless the two versions gave the same palettes. */
export function compare(hand: Float32Array, library: Float32Array): void {
  if (hand.length !== library.length)
    throw new Error(`${hand.length} floats by hand, ${library.length}`);
  for (let i = 0; i < hand.length; i++) {
    const tolerance = i % 4 < 3 ? 1e-3 * Math.max(1, Math.abs(hand[i])) : 0.05;
    if (!(Math.abs(hand[i] - library[i]) <= tolerance))
      throw new Error(`float ${i}: ${hand[i]} by hand, ${library[i]}`);
  }
}
