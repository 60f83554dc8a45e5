// Reading and checking the tracks of a clip.

import { checkChoice, checkInteger, checkObject, isList, refuse } from "../checks.js";
import { SceneError } from "../errors.js";
import { allRows, type InputName, type RowName } from "../schema/columns.js";
import { MAX_CAPACITY } from "../store/store.js";

/** As in glTF 2.0. A `'cubic'` key is an in-tangent, a value and an out-tangent. */
export type Interpolation = "linear" | "step" | "cubic";

/** `'position'` and `'scale'` take 3 numbers a key, `'quaternion'` takes 4, and the others 1. */
export type TrackProperty = "position" | "scale" | "quaternion" | "alpha" | InputName;

/** The keys of one property, or one Column, of one member of a prefab. */
export interface Track {
  /** An offset in the prefab. */
  node: number;
  property?: TrackProperty;
  /** The name of a Column, in place of `property`. Such a track steps. */
  column?: string;
  /** Seconds, rising from 0 or later. */
  times: ArrayLike<number>;
  values: ArrayLike<number>;
  /** `'linear'` by default. */
  interpolation?: Interpolation;
}

export interface CheckedTrack {
  /** How a message names it. */
  readonly label: string;
  readonly node: number;
  /** The property or the Column. */
  readonly name: string;
  /** The input that each number of a key goes to. A Column's track has none. */
  readonly rows: readonly RowName[];
  readonly times: Float64Array;
  readonly values: Float64Array;
  readonly interpolation: Interpolation;
}

const CALL = "new Clip";
/** More numbers than this are a mistake, such as an object that only has a `length`. */
const MAX_NUMBERS = 2 ** 26;

const VECTORS: Record<string, RowName[] | undefined> = {
  position: ["x", "y", "z"],
  scale: ["scaleX", "scaleY", "scaleZ"],
  quaternion: ["quaternionX", "quaternionY", "quaternionZ", "quaternionW"],
};

export function refuseTrack(label: string, fault: string): never {
  throw new SceneError("INVALID_ARGUMENT", `${CALL}: ${label} ${fault}`);
}

/** A copy of an array whose every entry is finite in float32. */
export function readNumbers(call: string, name: string, given: unknown): Float64Array {
  if (!isList(given)) refuse(call, name, "an array or typed array of numbers", given);
  const { length } = given;
  checkInteger(call, `the length of ${name}`, length, 0, MAX_NUMBERS);
  const numbers = new Float64Array(length);
  for (let i = 0; i < length; i++) {
    const value = given[i];
    if (typeof value !== "number" || !Number.isFinite(Math.fround(value)))
      refuse(call, `entry ${i} of ${name}`, "a number that is finite in float32", value);
    numbers[i] = value;
  }
  return numbers;
}

function rowsOf(label: string, { property, column }: Partial<Track>): RowName[] {
  if ((property === undefined) === (column === undefined))
    refuseTrack(label, "must have either a property or a column");
  if (property === undefined) {
    if (typeof column !== "string") refuse(CALL, `the column of ${label}`, "a name", column);
    return [];
  }
  const inputs = allRows().flatMap(([name, row]) => (row.marks ? [name] : []));
  const choices = [...Object.keys(VECTORS), "alpha", ...inputs];
  checkChoice(CALL, `the property of ${label}`, property, choices);
  return VECTORS[property] ?? [property as RowName];
}

function checkKeys({ label, rows, times, values, interpolation }: CheckedTrack): void {
  if (times.length === 0) refuseTrack(label, "has no keys; give it at least one");
  if (times[0] < 0) refuseTrack(label, `starts at ${times[0]}; times must be 0 or later`);
  for (let key = 1; key < times.length; key++) {
    if (times[key] > times[key - 1]) continue;
    refuseTrack(label, `has time ${times[key]} after ${times[key - 1]}; times must rise`);
  }
  const size = (rows.length || 1) * (interpolation === "cubic" ? 3 : 1);
  if (values.length !== size * times.length) {
    const needed = `${times.length} keys of ${size} need ${size * times.length}`;
    refuseTrack(label, `has ${values.length} values, and ${needed}`);
  }
  for (let key = 0; rows.length === 4 && key < times.length; key++) {
    const at = key * size + (interpolation === "cubic" ? 4 : 0);
    if (values.subarray(at, at + 4).some((part) => Math.fround(part) !== 0)) continue;
    refuseTrack(label, `has a zero quaternion at key ${key}`);
  }
}

function readTrack(given: unknown, index: number): CheckedTrack {
  checkObject(CALL, `track ${index}`, given);
  const { node, property, column, times, values, interpolation: asked } = given as Track;
  checkInteger(CALL, `the node of track ${index}`, node, 0, MAX_CAPACITY - 1);
  const rows = rowsOf(`track ${index}`, { property, column });
  const name = property ?? (column as string);
  const label = `track ${index} ('${name}' of node ${node})`;
  const choices: Interpolation[] = rows.length ? ["linear", "step", "cubic"] : ["step"];
  const interpolation = asked === undefined ? choices[0] : asked;
  checkChoice(CALL, `the interpolation of ${label}`, interpolation, choices);
  const track = {
    label,
    node,
    name,
    rows,
    times: readNumbers(CALL, `the times of ${label}`, times),
    values: readNumbers(CALL, `the values of ${label}`, values),
    interpolation,
  };
  checkKeys(track);
  return track;
}

export function readTracks(tracks: unknown): CheckedTrack[] {
  if (!Array.isArray(tracks)) refuse(CALL, "tracks", "an array", tracks);
  return Array.from(tracks, readTrack);
}
