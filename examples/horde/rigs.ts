// What things are made of, and how they move. None of it belongs to a scene.

import { Clip, Prefab, type TrackProperty } from "worldmatrix";
import { FRAME } from "./art.js";

const sprite = (frame: number, width: number, height = width) => ({
  width,
  height,
  columns: { frame },
});

/** The rules move entry 0, which is the node. The other entries are its parts, which clips move. */
const [FIGURE, LEFT_LEG, RIGHT_LEG, BODY, CLAW] = [2, 3, 4, 5, 6];
const leg = { ...sprite(FRAME.leg, 8, 10), parent: FIGURE, y: -10, anchorY: 0 };
const walker = (frame: number) => [
  { interpolated: true },
  { ...sprite(FRAME.shadow, 24, 9), y: 15 },
  // It stands between the feet, so that the whole figure leans and falls about them.
  { y: 16 },
  { ...leg, x: -4 },
  { ...leg, x: 5 },
  { ...sprite(frame, 26), parent: FIGURE, y: -16 },
];

export const MONSTER = new Prefab([
  ...walker(FRAME.monster),
  { ...sprite(FRAME.claw, 16, 12), parent: BODY, x: -3, y: 5, anchorX: 0.1, angle: 110 },
]);
export const HERO = new Prefab([
  ...walker(FRAME.hero),
  { ...sprite(FRAME.gun, 20, 10), name: "gun", parent: FIGURE, y: -11, anchorX: -0.2 },
]);

/** Makes the tracks of a clip, which all have the same times. */
const keysAt =
  (...times: number[]) =>
  (node: number, property: TrackProperty, ...values: number[]) => ({
    node,
    property,
    times,
    values,
  });

const stride = keysAt(0, 0.25, 0.5);
export const WALK = new Clip(
  [
    stride(LEFT_LEG, "angle", -35, 35, -35),
    stride(RIGHT_LEG, "angle", 35, -35, 35),
    stride(BODY, "angle", -7, 7, -7),
  ],
  { name: "walk" },
);

/** When the claw lands, in seconds. */
export const HIT_TIME = 0.18;
const swipe = keysAt(0, 0.11, HIT_TIME, 0.5);
export const ATTACK = new Clip(
  [
    swipe(FIGURE, "angle", 0, -20, 28, 0),
    swipe(FIGURE, "x", 0, -3, 7, 0),
    swipe(CLAW, "angle", 110, -110, 10, 110),
    swipe(CLAW, "scaleX", 1, 1.5, 1.7, 1),
    swipe(CLAW, "scaleY", 1, 1.5, 1.7, 1),
  ],
  { name: "attack" },
);

const fall = keysAt(0, 0.2, 0.45, 0.7);
const topple = [fall(FIGURE, "angle", 0, -95, -88, -90), fall(FIGURE, "y", 16, 6, 10, 10)];
export const FALL = new Clip(topple, { name: "die" });
export const DIE = new Clip(
  [
    ...topple,
    fall(FIGURE, "tint", 0xffffff, 0x909090, 0x606060, 0x606060),
    fall(FIGURE, "alpha", 1, 1, 0.8, 0),
    fall(1, "alpha", 1, 0.5, 0, 0),
  ],
  { name: "die" },
);

const loot = (frame: number, size: number) => ({ interpolated: true, ...sprite(frame, size) });
const light = (frame: number, width: number, height: number) => ({
  ...{ interpolated: true, width, height },
  columns: { frame, glow: 1 },
});
export const SHOT = { ...light(FRAME.glow, 24, 10), tint: 0xffc860 };
export const SPARK = light(FRAME.glow, 12, 6);
export const BLADE = { ...light(FRAME.blade, 34, 34), tint: 0x80ffe0 };
export const GEM = { ...loot(FRAME.gem, 14), tint: 0x5ee8ff };
export const HEART = { ...loot(FRAME.heart, 24), tint: 0xff5577 };

/** Each meets the ground as far below its position as a monster does, so that they sort rightly. */
export const SCENERY = [
  sprite(FRAME.pine, 84),
  sprite(FRAME.pine, 64),
  sprite(FRAME.snag, 70),
  sprite(FRAME.grave, 38),
  sprite(FRAME.rock, 42),
].map((props) => ({ ...props, anchorY: 0.9 - 15 / props.height }));

/** `pace` is in units a tick. */
export const BREEDS = {
  grunt: { hp: 1, pace: 2, size: 1, tint: 0x86d06a },
  runner: { hp: 1, pace: 4.4, size: 0.8, tint: 0xff8a5e },
  brute: { hp: 14, pace: 2.6, size: 1.9, tint: 0xb48cff },
};
