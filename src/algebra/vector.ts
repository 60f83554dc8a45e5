import type { Matrix } from "./matrix.js";

export type Vector = readonly [x: number, y: number, z: number];

export function axisOf(m: Matrix, column: number): Vector {
  return [m[4 * column], m[4 * column + 1], m[4 * column + 2]];
}

export function dot(a: Vector, b: Vector): number {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

export function cross(a: Vector, b: Vector): Vector {
  return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
}

export function scaled(v: Vector, factor: number): Vector {
  return [v[0] * factor, v[1] * factor, v[2] * factor];
}

/** `Math.sqrt` rounds alike on every engine, which `Math.hypot` does not. */
export function length(v: Vector): number {
  return Math.sqrt(dot(v, v));
}

/** The same for a column of a matrix, with no garbage. */
export function axisLength(m: Matrix, column: number): number {
  const start = 4 * column;
  return Math.sqrt(m[start] * m[start] + m[start + 1] * m[start + 1] + m[start + 2] * m[start + 2]);
}

export function unit(v: Vector): Vector | undefined {
  return length(v) > 0 ? scaled(v, 1 / length(v)) : undefined;
}

export function perpendicularTo(v: Vector): Vector {
  return unit(cross(v, [0, 0, 1])) ?? [1, 0, 0];
}
