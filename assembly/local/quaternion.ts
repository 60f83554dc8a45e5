// R(q)·S, which stands for a convention's three turns and its scale in quaternion mode.

import { getLanes } from "../abi/access";
import { column } from "../abi/layout";
import { add, dot, mul, sub, zero } from "../math/lanes";
import { storeBlockColumns } from "../math/mat4";
import { putAxis, X_AXIS, Y_AXIS, Z_AXIS } from "./axes";

/** 1, 2, and a floor for the squared length, under which a zero quaternion is no turn. */
const CONSTANTS = memory.data<f32>([1, 2, 1e-37]);


@inline
function emit(out: usize, axis: i32, x: v128, y: v128, z: v128, scale: v128, final: bool): void {
  if (final) storeBlockColumns(out + axis / 3, mul(x, scale), mul(y, scale), mul(z, scale), zero());
  else putAxis(out + axis, mul(x, scale), mul(y, scale), mul(z, scale));
}

/** Writes the axes as axes.ts has them or, if the constant `final` is set, into four matrices. */
@inline
export function quaternionAxes(out: usize, posed: i32, final: bool): void {
  const at = posed << 2;
  const x = getLanes(column.quaternionX, posed);
  const y = getLanes(column.quaternionY, posed);
  const z = getLanes(column.quaternionZ, posed);
  const w = getLanes(column.quaternionW, posed);
  rotationAxes(out, x, y, z, w, column.scaleX + at, column.scaleY + at, column.scaleZ + at, final);
}

/** The same for any quaternions. The scales are addresses, to be loaded when registers are free. */
@inline
export function rotationAxes(
  out: usize,
  x: v128,
  y: v128,
  z: v128,
  w: v128,
  scaleX: usize,
  scaleY: usize,
  scaleZ: usize,
  final: bool,
): void {
  const square = f32x4.pmax(add(dot(x, x, y, y), dot(z, z, w, w)), v128.load32_splat(CONSTANTS, 8));
  const two = f32x4.div(v128.load32_splat(CONSTANTS, 4), square);
  const x2 = mul(x, two);
  const y2 = mul(y, two);
  const z2 = mul(z, two);
  const xx = mul(x, x2);
  const yy = mul(y, y2);
  const zz = mul(z, z2);
  const xy = mul(x, y2);
  const xz = mul(x, z2);
  const yz = mul(y, z2);
  const wx = mul(w, x2);
  const wy = mul(w, y2);
  const wz = mul(w, z2);
  const one = v128.load32_splat(CONSTANTS, 0);
  emit(out, X_AXIS, sub(one, add(yy, zz)), add(xy, wz), sub(xz, wy), v128.load(scaleX), final);
  emit(out, Y_AXIS, sub(xy, wz), sub(one, add(xx, zz)), add(yz, wx), v128.load(scaleY), final);
  emit(out, Z_AXIS, add(xz, wy), sub(yz, wx), sub(one, add(xx, yy)), v128.load(scaleZ), final);
}
