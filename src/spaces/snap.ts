// Takes the rounding noise off a decomposed pose. float32 sines make each axis a little too short or
// too long, and a node that is picked up and put down all day would otherwise gather that in its scale.

import { type Pose, SCALES } from "./decompose.js";

/** As a share of a scale. */
const SCALE_NOISE = 2e-6;
const DEGREES_NOISE = 1e-4;

/** A number as someone would have typed it. */
function typed(value: number): number {
  return Number(value.toPrecision(3));
}

/** The scale as it was, a round one, or the old one times or over a round factor. */
function snapScale(value: number, before: number): number | undefined {
  const factor = value / before;
  return [
    Math.sign(factor) * before,
    typed(value),
    before * typed(factor),
    before / typed(1 / factor),
  ].find((near) => Math.abs(near - value) <= SCALE_NOISE * Math.abs(value));
}

function snapDegrees(value: number, before: number): number {
  const round = Math.round(100 * value) / 100;
  return [before, round].find((near) => Math.abs(near - value) <= DEGREES_NOISE) ?? value;
}

/** One scale can be near a round number by chance, so a pose is snapped only if all of them are. */
export function snapped(pose: Pose, before: Pose): Pose {
  const result = { ...pose };
  for (const name of SCALES) {
    const scale = snapScale(pose[name], before[name]);
    if (scale === undefined) return pose;
    result[name] = scale;
  }
  for (const name of ["angle", "rotationX", "rotationY", "skewX", "skewY"] as const) {
    result[name] = snapDegrees(pose[name], before[name]);
  }
  return result;
}
