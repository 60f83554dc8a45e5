// The game that both crowds show: where each character is, and its time in its clips.

import type { Matrix4, Object3D } from "three";

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const SPACING = 1.9;
const ROUND = 0.9;

export class Herd {
  readonly count: number;
  /** Three floats a character, then four, then one. */
  readonly positions: Float32Array;
  readonly rotations: Float32Array;
  readonly times: Float32Array;
  readonly #homes: Float32Array;

  /** Characters stand on a spiral, so that more of them only add to its rim. */
  constructor(count: number, lift: number) {
    this.count = count;
    this.rotations = new Float32Array(4 * count);
    this.times = new Float32Array(count);
    this.#homes = new Float32Array(3 * count);
    for (let i = 0; i < count; i++) {
      const [distance, angle] = [SPACING * Math.sqrt(i), GOLDEN_ANGLE * i];
      this.#homes.set([distance * Math.cos(angle), lift, distance * Math.sin(angle)], 3 * i);
    }
    this.positions = this.#homes.slice();
  }

  /** Each walks round its home, and has gone `walked` radians. */
  move(seconds: number, walked: number): void {
    for (let i = 0; i < this.count; i++) {
      const heading = walked + i;
      this.positions[3 * i] = this.#homes[3 * i] - ROUND * Math.cos(heading);
      this.positions[3 * i + 2] = this.#homes[3 * i + 2] + ROUND * Math.sin(heading);
      this.rotations[4 * i + 1] = Math.sin(heading / 2);
      this.rotations[4 * i + 3] = Math.cos(heading / 2);
      this.times[i] = seconds + 0.618 * i;
    }
  }
}

/** What a frame is to show. `from` and `to` are places in the cast's animations, if it has any. */
export interface Shot {
  from: number;
  to: number;
  fade: number;
  hasProps: boolean;
  /** The view-projection matrix to cull by, if any. */
  view?: Matrix4;
}

export interface Crowd {
  readonly object: Object3D;
  /** Poses the herd for the next render. Returns how many characters that took. */
  pose(shot: Shot): number;
  dispose(): void;
}
