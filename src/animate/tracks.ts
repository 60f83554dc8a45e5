// Reading and checking the tracks of a clip.

import { checkChoice, checkInteger, checkObject, isFloat32, isList, refuse } from "../checks.js";
import { SceneError } from "../errors.js";
import { allRows, type InputName, isInRange } from "../schema/columns.js";
import { MAX_CAPACITY } from "../store/slots.js";
import type { Interpolation } from "./splines.js";

/** `'position'` and `'scale'` take 3 numbers a key, `'quaternion'` takes 4, and the others 1. */
export type TrackProperty = "position" | "scale" | "quaternion" | NumberProperty;

/** The properties that are one number. `visible` is 0 or 1. */
export type NumberProperty = InputName | "alpha" | "tint" | "visible" | "zIndex" | "globalZIndex";

/** The keys of one property, or one Column, of one member of a prefab. */
export interface Track {
  /** An offset in the prefab. */
  node: number;
  property?: TrackProperty;
  /** The name of a Column, in place of `property`. Such a track steps. */
  column?: string;
  /** Seconds, rising from 0 or later. */
  times: ArrayLike<number>;
  /** Booleans serve for `visible`. */
  values: ArrayLike<number> | ArrayLike<boolean>;
  /** `'linear'` by default. A Column, `visible` and the z orders only step. */
  interpolation?: Interpolation;
  /** @internal It sizes or places a frame. An additive layer leaves the frame out, and so this too. */
  isPicture?: boolean;
}

export interface CheckedTrack {
  /** How a message names it. */
  readonly label: string;
  readonly node: number;
  /** The property or the Column. */
  readonly name: string;
  readonly isColumn: boolean;
  readonly times: Float64Array;
  readonly values: Float64Array;
  readonly interpolation: Interpolation;
  readonly isPicture?: boolean;
}

const CALL = "new Clip";
/** More numbers than this are a mistake, such as an object that only has a `length`. */
const MAX_NUMBERS = 67_108_864;

export const STEPPING = ["visible", "zIndex", "globalZIndex"];
export const VECTORS: Record<string, string[] | undefined> = {
  position: ["x", "y", "z"],
  scale: ["scaleX", "scaleY", "scaleZ"],
  quaternion: ["quaternionX", "quaternionY", "quaternionZ", "quaternionW"],
};

export function refuseTrack(label: string, fault: string): never {
  throw new SceneError("INVALID_ARGUMENT", `${CALL}: ${label} ${fault}`);
}

/** A copy of an array whose every entry is finite in float32. */
export function readNumbers(
  call: string,
  name: string,
  given: unknown,
  takesBooleans = false,
): Float64Array {
  if (!isList(given)) refuse(call, name, "an array or typed array of numbers", given);
  const { length } = given;
  checkInteger(call, `the length of ${name}`, length, 0, MAX_NUMBERS);
  const numbers = new Float64Array(length);
  for (let i = 0; i < length; i++) {
    let value = given[i];
    if (takesBooleans && typeof value === "boolean") value = +value;
    if (!isFloat32(value))
      refuse(call, `entry ${i} of ${name}`, "a number that is finite in float32", value);
    numbers[i] = value;
  }
  return numbers;
}

export function numberProperties(): string[] {
  const inputs = allRows().flatMap(([name, row]) => (row.marks ? [name] : []));
  return [...inputs, "alpha", "tint", ...STEPPING];
}

function nameOf(label: string, { property, column }: Partial<Track>): string {
  if ((property === undefined) === (column === undefined))
    refuseTrack(label, "must have either a property or a column");
  if (property === undefined)
    return typeof column === "string"
      ? column
      : refuse(CALL, `the column of ${label}`, "a name", column);
  checkChoice(CALL, `the property of ${label}`, property, [
    ...Object.keys(VECTORS),
    ...numberProperties(),
  ]);
  return property;
}

function checkKeys({ label, name, isColumn, times, values, interpolation }: CheckedTrack): void {
  const property = isColumn ? "" : name;
  if (times.length === 0) refuseTrack(label, "has no keys; give it at least one");
  if (times[0] < 0) refuseTrack(label, `starts at ${times[0]}; times must be 0 or later`);
  for (let key = 1; key < times.length; key++) {
    if (times[key] > times[key - 1]) continue;
    refuseTrack(label, `has time ${times[key]} after ${times[key - 1]}; times must rise`);
  }
  const size = (VECTORS[property]?.length ?? 1) * (interpolation === "cubic" ? 3 : 1);
  if (values.length !== size * times.length) {
    const needed = `${times.length} keys of ${size} need ${size * times.length}`;
    refuseTrack(label, `has ${values.length} values, and ${needed}`);
  }
  for (let key = 0; property === "quaternion" && key < times.length; key++) {
    const at = key * size + (interpolation === "cubic" ? 4 : 0);
    if (values.subarray(at, at + 4).some((part) => Math.fround(part) !== 0)) continue;
    refuseTrack(label, `has a zero quaternion at key ${key}`);
  }
  for (const value of values) {
    if (property === "tint" && !isInRange("color", value))
      refuse(CALL, `each value of ${label}`, "a whole number from 0 to 0xffffff", value);
    if (property === "visible" && value !== 0 && value !== 1)
      refuse(CALL, `each value of ${label}`, "true, false, 0 or 1", value);
  }
}

function readTrack(given: unknown, index: number): CheckedTrack {
  checkObject(CALL, `track ${index}`, given);
  const { node, property, column, times, values, interpolation: asked, isPicture } = given as Track;
  checkInteger(CALL, `the node of track ${index}`, node, 0, MAX_CAPACITY - 1);
  const name = nameOf(`track ${index}`, { property, column });
  const isColumn = property === undefined;
  const label = `track ${index} ('${name}' of node ${node})`;
  const choices: Interpolation[] =
    isColumn || STEPPING.includes(name) ? ["step"] : ["linear", "step"];
  if (choices.length > 1 && name !== "tint") choices.push("cubic");
  const interpolation = asked === undefined ? choices[0] : asked;
  checkChoice(CALL, `the interpolation of ${label}`, interpolation, choices);
  const track = {
    label,
    node,
    name,
    isColumn,
    times: readNumbers(CALL, `the times of ${label}`, times),
    values: readNumbers(CALL, `the values of ${label}`, values, property === "visible"),
    interpolation,
    isPicture,
  };
  checkKeys(track);
  return track;
}

export function readTracks(tracks: unknown): CheckedTrack[] {
  if (!Array.isArray(tracks)) refuse(CALL, "tracks", "an array", tracks);
  return Array.from(tracks, readTrack);
}
