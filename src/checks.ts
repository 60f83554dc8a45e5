// Checks of arguments. `call` is the public call to name in the message, and `name` the argument.

import { SceneError, type SceneErrorCode } from "./errors.js";
import type { MatrixOut, Point, Point3, PointLike } from "./types.js";

export const MAX_FLOAT32 = 3.4028234663852886e38;

export function isFloat32(value: unknown): value is number {
  return typeof value === "number" && Number.isFinite(Math.fround(value));
}

export function isObject(value: unknown): value is object {
  return typeof value === "object" && value !== null;
}

/** A short rendering of any value, which runs none of the value's own code. */
function describe(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.slice(0, 40));
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return "a function";
  if (!isObject(value)) return String(value);
  const kind = Object.prototype.toString.call(value).slice(8, -1);
  if (Array.isArray(value) || ArrayBuffer.isView(value)) {
    return `${kind}(${"length" in value ? String(value.length) : value.byteLength})`;
  }
  return kind === "Object" ? "an object" : kind;
}

/** `problem` says what is wrong, and then the way out. */
export function fail(code: SceneErrorCode, call: string, problem: string): never {
  throw new SceneError(code, `${call}: ${problem}`);
}

export function refuse(call: string, name: string, expected: string, value: unknown): never {
  fail("INVALID_ARGUMENT", call, `${name} must be ${expected}, not ${describe(value)}`);
}

export function refuseNumber(call: string, name: string, value: unknown): never {
  refuse(call, name, "a number that is finite in float32", value);
}

export function refuseIn2d(call: string, problem: string): never {
  fail("NEEDS_3D", call, `${problem}; create the scene with space: '3d'`);
}

export function checkNumber(call: string, name: string, value: unknown): asserts value is number {
  if (!isFloat32(value)) refuseNumber(call, name, value);
}

export function checkInteger(
  call: string,
  name: string,
  value: unknown,
  min: number,
  max: number,
): asserts value is number {
  if (isFloat32(value) && Number.isInteger(value) && value >= min && value <= max) return;
  const range = max === Infinity ? `of ${min} or more` : `from ${min} to ${max}`;
  refuse(call, name, `a whole number ${range}`, value);
}

export function checkBoolean(call: string, name: string, value: unknown): asserts value is boolean {
  if (typeof value !== "boolean") refuse(call, name, "true or false", value);
}

export function checkFunction(call: string, name: string, value: unknown): void {
  if (typeof value !== "function") refuse(call, name, "a function", value);
}

export function checkObject(call: string, name: string, value: unknown): asserts value is object {
  if (!isObject(value) || Array.isArray(value)) refuse(call, name, "an object", value);
}

export function checkChoice<T extends string>(
  call: string,
  name: string,
  value: unknown,
  choices: readonly T[],
): asserts value is T {
  if (!choices.includes(value as T)) {
    refuse(call, name, `one of ${choices.map((choice) => `'${choice}'`).join(", ")}`, value);
  }
}

/** Refuses anything but `undefined` or an object whose keys are among `known`. */
export function checkOptions(call: string, options: unknown, known: readonly string[]): void {
  if (options === undefined) return;
  checkObject(call, "options", options);
  for (const key in options) checkChoice(call, "an option", key, known);
}

/** What this layer knows of a Node. Its world point is lent until the next call on any Node. */
interface Placed {
  _worldPoint(call: string): Point3;
}

export function isNode(value: unknown): value is Placed {
  return typeof (value as Placed | undefined)?._worldPoint === "function";
}

/** Reads a direction, or a point that is not in the world, into `into`. It pays no heed to z. */
export function readFlatVector(call: string, vector: Point, into: Point): Point {
  checkObject(call, "the point", vector);
  const { x, y } = vector;
  checkNumber(call, "the point's x", x);
  checkNumber(call, "the point's y", y);
  into.x = x;
  into.y = y;
  return into;
}

/** The same with z, which is 0 if it has none. */
export function readVector(call: string, vector: PointLike, into: Point3): Point3 {
  const { z = 0 } = vector ?? {};
  readFlatVector(call, vector, into);
  checkNumber(call, "the point's z", z);
  into.z = z;
  return into;
}

/**
 * Reads a point of the world, for which a Node stands by its world position. Finding that uses the
 * kernel's working space, so a call reads its points before it puts anything there.
 */
export function readPoint(call: string, point: PointLike, into: Point3): Point3 {
  return readVector(call, isNode(point) ? point._worldPoint(call) : point, into);
}

/** The same, for a call that pays no heed to z. */
export function readFlatPoint(call: string, point: Point, into: Point): Point {
  return readFlatVector(call, isNode(point) ? point._worldPoint(call) : point, into);
}

export function checkLength(call: string, name: string, value: unknown): void {
  checkNumber(call, name, value);
  if (value < 0) refuse(call, name, "0 or more", value);
}

export function checkOut(call: string, out: unknown): void {
  checkObject(call, "out", out);
  if (Object.isFrozen(out)) refuse(call, "out", "an object that is not frozen", out);
}

/** `out` if the caller gave one, or else a new point. */
export function pointOut(call: string, out: Point | undefined): Point {
  if (out === undefined) return { x: 0, y: 0 };
  checkOut(call, out);
  return out;
}

/** The class name of a typed array. Unlike `instanceof`, this works across realms. */
export function typedArrayKind(value: unknown): string | undefined {
  return ArrayBuffer.isView(value) ? (value as Uint8Array)[Symbol.toStringTag] : undefined;
}

export function matrixOut<T extends MatrixOut>(call: string, out: T | undefined): T {
  if (out === undefined) return new Float32Array(16) as T;
  if (Array.isArray(out) && Object.isExtensible(out)) return out;
  const kind = typedArrayKind(out);
  if ((kind === "Float32Array" || kind === "Float64Array") && out.length >= 16) return out;
  refuse(call, "out", "a writable array, or a Float32Array or Float64Array of 16", out);
}

export function isList(value: unknown): value is ArrayLike<unknown> {
  return isObject(value) && Number.isInteger((value as []).length);
}
