// Tracks and poses in float64, written for plainness, and skeletons to try them on.

import { Prefab, Scene } from "worldmatrix";
import { range } from "../support/random.js";

export const VIEWS_OF = {
  position: ["x", "y", "z"],
  scale: ["scaleX", "scaleY", "scaleZ"],
  quaternion: ["quaternionX", "quaternionY", "quaternionZ", "quaternionW"],
};
export const viewsOf = (property) => VIEWS_OF[property] ?? [property];

const dot = (a, b) => a.reduce((sum, x, i) => sum + x * b[i], 0);
export const unit = (q) => q.map((x) => x / Math.hypot(...q));
export const lerp = (a, b, share) => a.map((x, i) => x + (b[i] - x) * share);

/** The angle of the turn from one quaternion to another, in radians. */
export function turnBetween(p, q) {
  const [a, b] = [unit(p), unit(q)];
  const sign = dot(a, b) < 0 ? -1 : 1;
  return 4 * Math.asin(Math.hypot(...a.map((x, i) => x - sign * b[i])) / 2);
}

export function slerp(p, q, share) {
  const [a, b] = [unit(p), unit(q)];
  const arc = turnBetween(a, b) / 2;
  if (arc < 1e-9) return a;
  const ofEnd = Math.sin(share * arc) * (dot(a, b) < 0 ? -1 : 1);
  return unit(a.map((x, i) => x * Math.sin((1 - share) * arc) + b[i] * ofEnd));
}

export function sampleTrack({ property, times, values, interpolation = "linear" }, time) {
  const width = viewsOf(property).length;
  const numbers = (i) => Array.from(values.slice(i * width, (i + 1) * width));
  const valueAt = (key) => numbers(interpolation === "cubic" ? 3 * key + 1 : key);
  const key = times.findLastIndex((each) => each <= time);
  if (key < 0 || key === times.length - 1 || interpolation === "step")
    return valueAt(Math.max(key, 0));
  const length = times[key + 1] - times[key];
  const u = (time - times[key]) / length;
  const [a, b] = [valueAt(key), valueAt(key + 1)];
  if (interpolation === "linear") return (width === 4 ? slerp : lerp)(a, b, u);
  const [out, into] = [numbers(3 * key + 2), numbers(3 * key + 3)];
  const ease = u * u * (3 - 2 * u);
  const bend = (i) => length * u * (1 - u) * ((1 - u) * out[i] - u * into[i]);
  return lerp(a, b, ease).map((x, i) => x + bend(i));
}

export function randomTrack(random, node, property, interpolation, keyCount) {
  let time = random() < 0.5 ? 0 : random();
  const times = range(0, keyCount).map((key) => Math.fround((time += key && 0.05 + random() / 4)));
  const width = viewsOf(property).length;
  const randomKey = () => range(0, width).map(() => 2 * random() - 1);
  let last = randomKey();
  const values = times.flatMap(() => {
    if (interpolation !== "cubic") return randomKey();
    // A spline between far quaternions may pass near zero, where its direction is ill-conditioned.
    last = width === 4 ? slerp(last, randomKey(), 0.4) : randomKey();
    return [...randomKey(), ...last, ...randomKey()];
  });
  return { node, property, interpolation, times, values: Float32Array.from(values) };
}

export const QUATERNIONS = { space: "3d", rotationMode: "quaternion" };

/** Instances of a chain of `size` nodes, or of a star. */
export function crowdOf(options, size, count, isChain = true) {
  const scene = new Scene(options);
  const entries = range(0, size).map((k) => (k ? { parent: isChain ? k - 1 : 0, x: 1 } : {}));
  const prefab = new Prefab(entries);
  return { scene, prefab, tops: scene.instantiate(prefab, count).slice() };
}

export const inputsOf = (scene, index, property) =>
  viewsOf(property).map((name) => scene.views[name][index]);
