// World matrices in the records of abi/fours.ts, with the bits that compose.ts gives. They are not
// stored in the scene, and the nodes stay as stale as they were.

import { getSplat } from "../abi/access";
import { OWN_ROTATION, OWN_SCALE, VANISHING } from "../abi/constants";
import { Four, INHERITED_PART } from "../abi/fours";
import { column, trait } from "../abi/layout";
import { add, dot, highHalves, lowHalves, mul, sub, zero, zipHigh, zipLow } from "../math/lanes";
import { matrixAt } from "../math/matrices";
import { lengthsOfPairs } from "../math/vector";
import { INHERITS_PART } from "./compose";

/** Gives a record the world matrices of its nodes, which are fresh and count as regular. */
export function loadWorlds(four: Four): void {
  const m0 = matrixAt(column.world, four.node(0), false);
  const m1 = matrixAt(column.world, four.node(1), false);
  const m2 = matrixAt(column.world, four.node(2), false);
  const m3 = matrixAt(column.world, four.node(3), false);
  let near = zipLow(v128.load(m0), v128.load(m1));
  let far = zipLow(v128.load(m2), v128.load(m3));
  four.a = lowHalves(near, far);
  four.b = highHalves(near, far);
  near = zipHigh(v128.load(m0), v128.load(m1));
  far = zipHigh(v128.load(m2), v128.load(m3));
  four.c = lowHalves(near, far);
  four.d = highHalves(near, far);
  near = zipLow(v128.load64_zero(m0, 16), v128.load64_zero(m1, 16));
  far = zipLow(v128.load64_zero(m2, 16), v128.load64_zero(m3, 16));
  four.x = lowHalves(near, far);
  four.y = highHalves(near, far);
  four.lost = zero();
}

function lengthsOf(x: v128, y: v128): v128 {
  return v128.shuffle<f32>(lengthsOfPairs(zipLow(x, y)), lengthsOfPairs(zipHigh(x, y)), 0, 2, 4, 6);
}


@inline
function divided(whole: v128, lengths: v128, lanes: v128): v128 {
  const unit = v128.andnot(f32x4.div(whole, lengths), f32x4.eq(lengths, zero()));
  return v128.bitselect(unit, whole, lanes);
}

/** A spare record of what the nodes inherit, where some take only a part of the matrices `above`. */
function inheritedPart(four: Four, above: Four): Four {
  const level = four.has(OWN_ROTATION);
  const unscaled = four.has(OWN_SCALE);
  let across = getSplat(matrixAt(column.world, -1, false), 0);
  let up = across;
  let a = above.a;
  let b = above.b;
  let c = above.c;
  let d = above.d;
  let mended = level;
  if (v128.any_true(v128.xor(level, unscaled))) {
    const ofX = lengthsOf(a, b);
    const ofY = lengthsOf(c, d);
    a = divided(a, ofX, unscaled);
    b = divided(b, ofX, unscaled);
    c = divided(c, ofY, unscaled);
    d = divided(d, ofY, unscaled);
    across = v128.bitselect(across, ofX, unscaled);
    up = v128.bitselect(up, ofY, unscaled);
    const least = mul(f32x4.max(across, up), f32x4.splat(<f32>VANISHING));
    mended = v128.andnot(level, f32x4.le(f32x4.min(across, up), least));
  }
  const out = Four.at(INHERITED_PART);
  out.a = v128.bitselect(across, a, level);
  out.b = v128.bitselect(mul(zero(), across), b, level);
  out.c = v128.bitselect(mul(zero(), up), c, level);
  out.d = v128.bitselect(up, d, level);
  out.x = above.x;
  out.y = above.y;
  out.lost = v128.andnot(above.lost, mended);
  if (!trait.pivotsAtAnchor) return out;
  const x = mul(above.read(column.anchorX), above.read(column.width));
  const y = mul(above.read(column.anchorY), above.read(column.height));
  const shiftX = sub(dot(above.a, x, above.c, y), dot(out.a, x, out.c, y));
  const shiftY = sub(dot(above.b, x, above.d, y), dot(out.b, x, out.d, y));
  out.x = v128.bitselect(add(above.x, shiftX), above.x, v128.or(level, unscaled));
  out.y = v128.bitselect(add(above.y, shiftY), above.y, v128.or(level, unscaled));
  return out;
}

/** Turns the local matrices of a row of records, not empty, into world ones. */
export function findWorlds(four: Four, end: Four): void {
  do {
    let above = four.above;
    if (v128.any_true(i32x4.shl(i32x4.shr_u(four.flags, ctz(INHERITS_PART)), 30)))
      above = inheritedPart(four, above);
    const a = dot(above.a, four.a, above.c, four.b);
    const b = dot(above.b, four.a, above.d, four.b);
    const c = dot(above.a, four.c, above.c, four.d);
    const d = dot(above.b, four.c, above.d, four.d);
    const x = add(dot(above.a, four.x, above.c, four.y), above.x);
    const y = add(dot(above.b, four.x, above.d, four.y), above.y);
    four.setMatrices(a, b, c, d, x, y);
    four.lost = v128.or(four.lost, above.lost);
  } while ((four = four.after()) != end);
}
