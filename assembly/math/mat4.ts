// 3D matrices: sixteen floats, column-major, with a last row of [0, 0, 0, 1].

import { add, dot, highHalves, lowHalves, mul, zipHigh, zipLow } from "./lanes";

export const MAT4_BYTES = 64;


@inline
function combine(xAxis: v128, yAxis: v128, zAxis: v128, axis: usize): v128 {
  const flat = dot(xAxis, v128.load32_splat(axis, 0), yAxis, v128.load32_splat(axis, 4));
  return add(flat, mul(zAxis, v128.load32_splat(axis, 8)));
}

/** Writes `left · right` to `out`, which may alias either. */
@inline
export function multiplyMat4(out: usize, left: usize, right: usize): void {
  const xAxis = v128.load(left, 0);
  const yAxis = v128.load(left, 16);
  const zAxis = v128.load(left, 32);
  const origin = v128.load(left, 48);
  v128.store(out, combine(xAxis, yAxis, zAxis, right), 0);
  v128.store(out, combine(xAxis, yAxis, zAxis, right + 16), 16);
  v128.store(out, combine(xAxis, yAxis, zAxis, right + 32), 32);
  v128.store(out, add(combine(xAxis, yAxis, zAxis, right + 48), origin), 48);
}

/** Writes the same column of four matrices in a row, from one vector for each element. */
@inline
export function storeBlockColumns(out: usize, x: v128, y: v128, z: v128, w: v128): void {
  const xyLow = zipLow(x, y);
  const zwLow = zipLow(z, w);
  const xyHigh = zipHigh(x, y);
  const zwHigh = zipHigh(z, w);
  v128.store(out, lowHalves(xyLow, zwLow));
  v128.store(out, highHalves(xyLow, zwLow), MAT4_BYTES);
  v128.store(out, lowHalves(xyHigh, zwHigh), 2 * MAT4_BYTES);
  v128.store(out, highHalves(xyHigh, zwHigh), 3 * MAT4_BYTES);
}
