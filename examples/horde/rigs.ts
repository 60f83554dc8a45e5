// What things are made of, and how they walk. None of it belongs to a scene.

import { Clip, Prefab } from "worldmatrix";
import { FRAME } from "./art.js";

const sprite = (frame: number, width: number, height = width) => ({
  width,
  height,
  columns: { frame },
});

/** The simulation moves an entry 0. The entries below it only follow. */
const top = { interpolated: true, cullRadius: 40 };
const leg = { ...sprite(FRAME.leg, 8, 10), y: 6, anchorY: 0 };
const walker = (frame: number) => [
  top,
  { ...sprite(FRAME.shadow, 24, 9), y: 15 },
  { ...leg, x: -4 },
  { ...leg, x: 5 },
  sprite(frame, 26),
];

export const MONSTER = new Prefab(walker(FRAME.monster));
export const HERO = new Prefab([
  ...walker(FRAME.hero),
  { ...sprite(FRAME.gun, 20, 10), name: "gun", y: 5, anchorX: -0.2 },
]);

const swing = (node: number, degrees: number) => ({
  node,
  property: "angle" as const,
  times: [0, 0.25, 0.5],
  values: [-degrees, degrees, -degrees],
});
export const WALK = new Clip([swing(2, 35), swing(3, -35), swing(4, 7)]);

export const SHOT = { ...top, ...sprite(FRAME.glow, 24, 10), tint: 0xffc860 };
export const SPARK = { ...top, ...sprite(FRAME.glow, 12, 6) };
export const GEM = { ...top, ...sprite(FRAME.gem, 14), tint: 0x5ee8ff };
export const HEART = { ...top, ...sprite(FRAME.heart, 24), tint: 0xff5577 };
export const BLADE = { ...top, ...sprite(FRAME.blade, 34), tint: 0x80ffe0 };

/** `pace` is in units a tick. */
export const BREEDS = {
  grunt: { hp: 1, pace: 2, size: 1, tint: 0x86d06a },
  runner: { hp: 1, pace: 4.4, size: 0.8, tint: 0xff8a5e },
  brute: { hp: 14, pace: 2.6, size: 1.9, tint: 0xb48cff },
};
