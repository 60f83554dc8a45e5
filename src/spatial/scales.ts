// The lengths that a grid is cut to, from samples. They decide only how fast a call is.

import type { Entries } from "./entries.js";
import type { Queries } from "./queries.js";

/** Each sample is compared with this many entries, and with one in this many if those are more. */
const NEIGHBOURS = 128;
const samples = /* @__PURE__ */ new Float32Array(31);
const places = /* @__PURE__ */ new Int32Array(31);

/** The `k`th of a sequence that spreads evenly below `count`, and keeps in step with no regular layout. */
function sample(k: number, count: number): number {
  return Math.floor(((Math.imul(k + 1, 0x9e3779b1) >>> 0) / 2 ** 32) * count);
}

/** The sample that is above this share of those that are finite, or 0. */
function quantile(share: number): number {
  let count = samples.sort().length;
  while (count > 0 && !(samples[count - 1] < Infinity)) count--;
  return count > 0 ? samples[Math.floor(share * count)] : 0;
}

/** About the radius that holds `members` entries, around a typical one. */
export function radiusHolding({ floats, room, count, axes }: Entries, members: number): number {
  const others = Math.max(Math.min(count, NEIGHBOURS), count / NEIGHBOURS);
  for (let i = 0; i < places.length; i++) places[i] = room + axes * sample(i, count);
  samples.fill(Infinity);
  for (let k = 0; k < others; k++) {
    const other = room + axes * sample(places.length + k, count);
    for (let i = 0; i < places.length; i++) {
      const x = floats[other] - floats[places[i]];
      const y = floats[other + 1] - floats[places[i] + 1];
      const z = axes > 2 ? floats[other + 2] - floats[places[i] + 2] : 0;
      const squared = x * x + y * y + z * z;
      if (squared > 0 && squared < samples[i]) samples[i] = squared;
    }
  }
  // Among points that are spread at random, the median distance to the nearest holds ln 2 of them.
  return Math.sqrt(quantile(0.5)) * ((members * others) / (Math.LN2 * count)) ** (1 / axes);
}

/** A distance that few of the queries move farther than. */
export function usualMotion({ motions, axes, length }: Queries): number {
  for (let i = 0; i < samples.length; i++) {
    let squared = 0;
    for (let axis = 0; axis < axes; axis++) squared += motions[axis].at(sample(i, length)) ** 2;
    samples[i] = Math.sqrt(squared);
  }
  return quantile(0.92);
}
