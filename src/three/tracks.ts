// The tracks of three.js's clips, as those of a Clip.

import {
  AdditiveAnimationBlendMode,
  type AnimationClip,
  type Interpolant,
  InterpolateDiscrete,
  InterpolateLinear,
  type KeyframeTrack,
  type Object3D,
  PropertyBinding,
  type SkinnedMesh,
} from "three";
import { Clip } from "../index.js";
import { blame } from "./blame.js";
import type { Joint, Joints } from "./joints.js";

/** Each property that is carried over: the vector that it is in, and its axis if it is only one. */
export const TARGETS = {
  position: ["position"],
  quaternion: ["quaternion"],
  scale: ["scale"],
  x: ["position", "x"],
  y: ["position", "y"],
  z: ["position", "z"],
  scaleX: ["scale", "x"],
  scaleY: ["scale", "y"],
  scaleZ: ["scale", "z"],
} as const;

type Property = keyof typeof TARGETS;

interface Keys {
  times: number[];
  values: number[];
  interpolation: "linear" | "step" | "cubic";
}

export interface Track extends Keys {
  node: number;
  property: Property;
}

/** Straight pieces for each interval of a curve that glTF has no name for. */
const PIECES = 32;
/** As a share of a vector's length, the error that exporters leave in a value that was never animated. */
const ROUNDING = 4e-6;

/** three.js's own way to sample a track, which its types leave out. GLTFLoader marks its cubic one. */
interface Sampled {
  createInterpolant: (() => Interpolant) & { isInterpolantFactoryMethodGLTFCubicSpline?: boolean };
}

/** The part of a joint's rest pose that a property drives. */
function partOf(joint: Joint, property: Property, vector?: Joint["position"]): number[] {
  const [name, axis] = TARGETS[property];
  const whole = vector ?? joint[name];
  return axis ? [whole[axis]] : [...whole];
}

/** Finds what a track drives as AnimationMixer does, or says why it cannot be carried over. */
function targetOf(name: string, root: Object3D, joints: Joints): [Joint, Property] | string {
  let path;
  try {
    path = PropertyBinding.parseTrackName(name);
  } catch {
    return "three.js cannot read its name";
  }
  const { nodeName, objectName, objectIndex, propertyName, propertyIndex } = path;
  if (propertyName === "morphTargetInfluences") return "morph targets are not animated";
  const property = (Object.keys(TARGETS) as Property[]).find(
    (key) => TARGETS[key][0] === propertyName && TARGETS[key].at(1) === propertyIndex,
  );
  if (!property || (objectName && objectName !== "bones"))
    return "only position, quaternion and scale are animated";
  let object = PropertyBinding.findNode(root, nodeName) as Object3D | null | undefined;
  if (objectName) {
    const bones = (object as SkinnedMesh | null)?.skeleton?.bones ?? [];
    object = bones.find((bone) => bone.name === objectIndex) ?? bones[Number(objectIndex)];
  }
  const joint = object && joints.get(object);
  if (!joint) return "the model has no such object";
  return joint.object.matrixAutoUpdate ? [joint, property] : "its object's matrix is fixed";
}

function interpolationOf(track: KeyframeTrack): Keys["interpolation"] | undefined {
  if ((track as unknown as Sampled).createInterpolant.isInterpolantFactoryMethodGLTFCubicSpline)
    return "cubic";
  const mode = track.getInterpolation();
  if (mode === InterpolateDiscrete) return "step";
  return mode === InterpolateLinear ? "linear" : undefined;
}

/** Samples the part of a track from 0 to `end`, with curves cut into straight pieces. */
function resample(track: KeyframeTrack, end: number): Keys {
  const interpolation = interpolationOf(track);
  const pieces = interpolation === "step" || interpolation === "linear" ? 1 : PIECES;
  const inside = [...track.times].filter((time) => time > 0 && time <= end);
  // The first of two keys at one time is the value just before it.
  const apart = inside.map((time, i) => (time === inside[i + 1] ? time * (1 - 2 ** -22) : time));
  const knots = [...new Set([0, ...apart, end])];
  const times = knots.flatMap((time, i) =>
    i === knots.length - 1
      ? time
      : Array.from({ length: pieces }, (_, k) => time + ((knots[i + 1] - time) * k) / pieces),
  );
  const curve = (track as unknown as Sampled).createInterpolant();
  const values = times.flatMap((time) => [...curve.evaluate(time)]);
  return { times, values, interpolation: interpolation === "step" ? "step" : "linear" };
}

/** three.js makes a jump of two keys at one time. A Clip's times rise, so the first comes just before. */
function separated({ times, values, interpolation }: Keys): Keys {
  const apart = times.map(Math.fround);
  for (let i = times.length - 2; i >= 0; i--) {
    if (apart[i] >= apart[i + 1]) apart[i] = Math.fround(apart[i + 1] * (1 - 2 ** -22) - 1e-9);
  }
  const early = apart.filter((time) => time < 0).length;
  const stride = values.length / times.length;
  return { times: apart.slice(early), values: values.slice(early * stride), interpolation };
}

/**
 * three.js blends a track that steps as it does any other, where a Clip would switch at half weight.
 * So each step becomes a jump in a linear track. Exporters write constant tracks this way.
 */
function withoutSteps(keys: Keys): Keys {
  if (keys.interpolation !== "step") return keys;
  const stride = keys.values.length / keys.times.length;
  const valueAt = (key: number) => keys.values.slice(key * stride, (key + 1) * stride);
  const [times, values] = [[keys.times[0]], valueAt(0)];
  for (let key = 1; key < keys.times.length; key++) {
    const [before, after] = [valueAt(key - 1), valueAt(key)];
    if (after.every((value, i) => value === before[i])) continue;
    times.push(keys.times[key], keys.times[key]);
    values.push(...before, ...after);
  }
  return { times, values, interpolation: "linear" };
}

function keysOf(track: KeyframeTrack, end: number): Keys {
  const interpolation = interpolationOf(track);
  const [times, values] = [[...track.times], [...track.values]];
  const keys = { times, values, interpolation: interpolation ?? "linear" };
  // Keys that are out of order, or short of values, stay as they are, for Clip to refuse.
  const inOrder = times.every((time, i) => time >= (times[i - 1] ?? -Infinity));
  if (!inOrder || values.length % times.length !== 0) return keys;
  const fits = interpolation && times[0] >= 0 && times[times.length - 1] <= end;
  return separated(withoutSteps(fits ? keys : resample(track, end)));
}

function shiftByPivot(track: Track, joint: Joint): void {
  if (!joint.pivot || TARGETS[track.property][0] !== "position") return;
  const shift = partOf(joint, track.property, joint.pivot);
  track.values = track.values.map((value, i) => {
    const isTangent = track.interpolation === "cubic" && Math.floor(i / shift.length) % 3 !== 1;
    return isTangent ? value : value + shift[i % shift.length];
  });
}

/** A track that only repeats the rest value, but for rounding, gets that value. A Rig then skips it. */
function snapToRest(track: Track, joint: Joint): void {
  const rest = partOf(joint, track.property);
  const tolerance = ROUNDING * Math.hypot(...rest);
  const isAtRest = (value: number, i: number) =>
    Math.abs(value - rest[i % rest.length]) <= tolerance;
  if (track.values.length === rest.length * track.times.length && track.values.every(isAtRest))
    track.values = track.times.flatMap(() => rest);
}

/** The first clip of a name keeps it. The others get `_1`, `_2` and so on, as GLTFLoader's nodes do. */
export function uniqueNames(animations: readonly AnimationClip[]): string[] {
  const names = animations.map(({ name }) => String(name || "clip"));
  const taken = new Set(names);
  const lastNumbers = new Map<string, number>();
  return names.map((name) => {
    let number = lastNumbers.get(name);
    if (number !== undefined) while (taken.has(`${name}_${++number}`));
    lastNumbers.set(name, number ?? 0);
    return number ? `${name}_${number}` : name;
  });
}

/** Returns the Clip and its tracks, and adds what it leaves out to `skipped`. */
export function readClip(
  animation: AnimationClip,
  name: string,
  root: Object3D,
  joints: Joints,
  skipped: string[],
): { clip: Clip; tracks: Track[] } {
  const end = Math.fround(animation.duration);
  const labels: string[] = [];
  const tracks: Track[] = [];
  for (const source of animation.tracks) {
    const label = `track "${source.name}" of clip "${animation.name}"`;
    const target =
      animation.blendMode === AdditiveAnimationBlendMode
        ? "the clip is additive"
        : targetOf(source.name, root, joints);
    if (typeof target === "string") {
      skipped.push(`${label}: ${target}`);
      continue;
    }
    const [joint, property] = target;
    const track = { node: joint.offset, property, ...keysOf(source, end) };
    shiftByPivot(track, joint);
    snapToRest(track, joint);
    tracks.push(track);
    labels.push(label);
  }

  try {
    return { clip: new Clip(tracks, { name, duration: end }), tracks };
  } catch (error) {
    // Clip knows a track by a number, which is not its number in three.js.
    tracks.forEach((track, i) => {
      try {
        new Clip([track]);
      } catch (own) {
        throw blame(own, `fromObject3D, ${labels[i]}`);
      }
    });
    throw blame(error, `fromObject3D, clip "${animation.name}"`);
  }
}

/** One key for each property that any of `tracks` drives. `byOffset` starts at offset 1. */
export function restClip(tracks: readonly Track[], byOffset: readonly Joint[]): Clip {
  const driven = new Map(tracks.map((track) => [`${track.node} ${track.property}`, track]));
  return new Clip(
    Array.from(driven.values(), ({ node, property }) => ({
      ...{ node, property, times: [0] },
      values: partOf(byOffset[node - 1], property),
    })),
  );
}
