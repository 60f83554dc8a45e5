// 2D matrices: six floats, [a, b, c, d, tx, ty].

import { add, dot, highHalves, lowHalves, zipHigh, zipLow } from "./lanes";

export const AFFINE_BYTES = 24;

/** Writes `left · right` to `out`, which may alias either. */
@inline
export function multiplyAffine(out: usize, left: usize, right: usize): void {
  const xAxis = v128.load64_splat(left, 0);
  multiplyAxes(out, xAxis, v128.load64_splat(left, 8), v128.load64_splat(left, 16), right);
}

/** The same, for a left matrix whose columns each fill both halves of a vector. */
@inline
export function multiplyAxes(
  out: usize,
  xAxis: v128,
  yAxis: v128,
  start: v128,
  right: usize,
): void {
  const linear = v128.load(right);
  const xs = v128.shuffle<f32>(linear, linear, 0, 0, 2, 2);
  const ys = v128.shuffle<f32>(linear, linear, 1, 1, 3, 3);
  const offset = dot(xAxis, v128.load32_splat(right, 16), yAxis, v128.load32_splat(right, 20));
  const origin = add(offset, start);
  v128.store(out, dot(xAxis, xs, yAxis, ys));
  v128.store64_lane(out, origin, 0, 16);
}

/** Writes four matrices in a row, from one vector for each element. */
@inline
export function storeBlockAffine(
  out: usize,
  a: v128,
  b: v128,
  c: v128,
  d: v128,
  tx: v128,
  ty: v128,
): void {
  storeTwo(out, zipLow(a, b), zipLow(c, d), zipLow(tx, ty));
  storeTwo(out + 48, zipHigh(a, b), zipHigh(c, d), zipHigh(tx, ty));
}


@inline
function storeTwo(out: usize, xAxes: v128, yAxes: v128, origins: v128): void {
  v128.store(out, lowHalves(xAxes, yAxes), 0);
  v128.store(out, v128.shuffle<f32>(origins, xAxes, 0, 1, 6, 7), 16);
  v128.store(out, highHalves(yAxes, origins), 32);
}

/** Writes only the translations of four matrices in a row. */
@inline
export function storeBlockOrigins(out: usize, tx: v128, ty: v128): void {
  const low = zipLow(tx, ty);
  const high = zipHigh(tx, ty);
  v128.store64_lane(out, low, 0, 16);
  v128.store64_lane(out, low, 1, 40);
  v128.store64_lane(out, high, 0, 64);
  v128.store64_lane(out, high, 1, 88);
}


@inline
export function copyAffine(out: usize, source: usize): void {
  v128.store(out, v128.load(source));
  store<u64>(out, load<u64>(source, 16), 16);
}
