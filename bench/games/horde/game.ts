// A top-down shooter, y down, written twice: by hand for this one kind of enemy, and with worldmatrix.
// Enemies walk at the player, swing their legs, aim a gun and carry a level health bar. Bullets fly,
// hit and expire. The simulation ticks at 30 Hz; a 60 Hz frame is blended, culled, y-sorted and packed.

import type { Point, Rect } from "worldmatrix";

export interface Settings {
  enemies: number;
  bullets: number;
  /** At 1, about 3% of the arena is in view. From 10, all of it is. */
  zoom: number;
  seed: number;
}

export interface Sprites {
  count: number;
  matrices: Float32Array;
  /** Four bytes a sprite, and its picture. The version in PixiJS gives neither. */
  colors?: Uint8Array;
  frames?: ArrayLike<number>;
}

export interface Outcome extends Sprites {
  hits: number;
}

/** Each version copies these into constants of its own, which V8 folds as it does not an import. */
export const RULES = {
  ARENA: 8192,
  STEP: 1 / 30,
  HIT_RADIUS: 12,
  RADIANS: Math.PI / 180,
  DEATHS_A_TICK: 20,
  TINTS: [0xff6060, 0x60ff60, 0x6060ff, 0xffff60],
  BULLET_TINT: 0x40e0ff,
};
const { ARENA, STEP } = RULES;

export const playerAt = (time: number): Point => ({
  x: ARENA / 2 + 900 * Math.cos(time / 5),
  y: ARENA / 2 + 900 * Math.sin(time / 5),
});
export const viewAround = ({ x, y }: Point, zoom: number): Rect => ({
  x: x - 960 * zoom,
  y: y - 540 * zoom,
  width: 1920 * zoom,
  height: 1080 * zoom,
});

/** One call is two frames and the tick before them. It returns the hits and the last frame's sprites. */
export function loop(
  tick: (player: Point, ticks: number) => number,
  draw: (blend: number, time: number) => Sprites,
): () => Outcome {
  let ticks = 0;
  return () => {
    const hits = tick(playerAt(++ticks * STEP), ticks);
    draw(0.25, (ticks - 0.75) * STEP);
    return { hits, ...draw(0.75, (ticks - 0.25) * STEP) };
  };
}

const HEALTH_BAR = 4;

function compareLooks(hand: Required<Sprites>, library: Required<Sprites>): void {
  const count = Math.min(hand.count, library.count);
  const gaps = [0, 0, 0, 0];
  for (let i = 0; i < count; i++) {
    const frame = hand.frames[i];
    if (frame !== library.frames[i])
      throw new Error(`sprite ${i}: frame ${frame} by hand, ${library.frames[i]}`);
    // The bars' heights give the order, whichever way near ties go.
    const rise = hand.matrices[6 * i + 5] - library.matrices[6 * i + 5];
    if (frame === HEALTH_BAR && !(Math.abs(rise) < 0.05))
      throw new Error(`sprite ${i} is out of order`);
    for (let k = 0; k < 4; k++)
      gaps[k] += (hand.colors[4 * i + k] - library.colors[4 * i + k]) / count;
  }
  if (!gaps.every((gap) => Math.abs(gap) < 0.6)) throw new Error(`mean colours differ by ${gaps}`);
}

/** Throws unless the two versions played the same game and drew the same picture. */
export function compare(hand: Outcome, library: Outcome, { zoom }: Settings): void {
  const differs = (a: number, b: number, share: number) => !(Math.abs(a - b) <= share * a + 2);
  if (differs(hand.hits, library.hits, 0.002))
    throw new Error(`hits: ${hand.hits} by hand, ${library.hits}`);
  // By hand whole enemies are culled, so a few more sprites are kept.
  if (differs(hand.count, library.count, zoom < 10 ? 0.08 : 0))
    throw new Error(`sprites: ${hand.count} by hand, ${library.count}`);
  if (zoom < 10) return;
  if (hand.frames && library.frames)
    compareLooks(hand as Required<Sprites>, library as Required<Sprites>);
  for (let entry = 0; entry < 6; entry++) {
    const sum = ({ count, matrices }: Sprites) =>
      Array.from(
        { length: count },
        (_, i) => matrices[6 * i + entry] * (entry < 4 ? matrices[6 * i + 4] / ARENA : 1),
      ).reduce((a, b) => a + b) / count;
    if (!(Math.abs(sum(hand) - sum(library)) < 0.01))
      throw new Error(`mean of entry ${entry}: ${sum(hand)} by hand, ${sum(library)}`);
  }
}
