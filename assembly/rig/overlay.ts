// Moving a pose towards a clip, within the bundles and lanes of one layer.

import * as C from "../abi/curves";
import * as R from "../abi/rigs";
import { blendNumbers, blendQuaternions, one, prepareBlend } from "../animate/blend";
import {
  copyBundle,
  cubicsOf,
  evaluate,
  evaluateQuaternions,
  pieceAt,
  shareAt,
} from "../animate/sample";
import { add, cross, dot, sub, zero } from "../math/lanes";
import { part, QUATERNIONS_BYTES, setPart } from "../math/quaternion";

// The layer's items, and the block whose spare room is used.
export let items: usize = 0;
export let itemsEnd: usize = 0;
let space: usize = 0;

/** `layer` is the layer's entry in a plan. */
@inline
export function chooseLayer(layer: usize, block: usize): void {
  items = load<usize>(layer, 0);
  itemsEnd = load<usize>(layer, 4);
  space = block;
}


@inline
function curveOf(baked: usize, item: usize): usize {
  const offset = baked ? load<u32>(baked + load<u32>(item, C.ITEM_CURVE)) : 0;
  return offset ? baked + offset : 0;
}

/** `out = a·b`, or with a `sign` of −0 in each lane, the conjugate of `a` times `b`. It may be either. */
function multiply(out: usize, a: usize, b: usize, sign: v128): void {
  const x = v128.xor(part(a, 0), sign);
  const y = v128.xor(part(a, 1), sign);
  const z = v128.xor(part(a, 2), sign);
  const w = part(a, 3);
  const outX = add(dot(w, part(b, 0), x, part(b, 3)), cross(y, part(b, 2), z, part(b, 1)));
  const outY = add(dot(w, part(b, 1), y, part(b, 3)), cross(z, part(b, 0), x, part(b, 2)));
  const outZ = add(dot(w, part(b, 2), z, part(b, 3)), cross(x, part(b, 1), y, part(b, 0)));
  setPart(out, 3, sub(cross(w, part(b, 3), x, part(b, 0)), dot(y, part(b, 1), z, part(b, 2))));
  setPart(out, 0, outX);
  setPart(out, 1, outY);
  setPart(out, 2, outZ);
}

/** Replaces the sample at `turns` by `base`, turned as that differs from the curve's first frame. */
function addTurns(turns: usize, base: usize, curve: usize): void {
  const first = turns + QUATERNIONS_BYTES;
  evaluateQuaternions(first, curve, cubicsOf(curve, 0), zero());
  multiply(turns, first, turns, f32x4.splat(-0.0));
  multiply(turns, base, turns, zero());
}

/**
 * Writes the pose that is `weight` of the way from `from` to a goal. The goal is `beneath`, overwritten by
 * the clip `baked` if there is one, or with that added if it `adds`. `out` may be either of those poses.
 * Where that clip has no track, those of the clip `other` say whether an input steps.
 */
export function overlay(
  out: usize,
  from: usize,
  beneath: usize,
  baked: usize,
  other: usize,
  seconds: f64,
  weight: f32,
  adds: bool,
): void {
  const spare = space + R.SPACE_SPARE;
  let isPrepared = false;
  let timeline: u32 = 0;
  let piece = 0;
  let u = zero();
  for (let item = items; item != itemsEnd; item += C.ITEM_BYTES) {
    const at = load<u32>(item, C.ITEM_POSE);
    const kind = load<i32>(item, C.ITEM_KIND);
    const curve = curveOf(baked, item);
    if (!curve && (from == beneath || weight >= 1)) {
      if (out != beneath) copyBundle(out + at, beneath + at, kind);
      continue;
    }
    const before = curveOf(other, item);
    let steps = before ? v128.load(before, C.CURVE_STEPS) : zero();
    let lanes = zero();
    if (curve) {
      const own = load<u32>(curve, C.CURVE_TIMELINE);
      if (own != timeline && own) {
        piece = pieceAt(baked + (timeline = own), seconds);
        u = shareAt(baked + own, piece, seconds);
      }
      lanes = v128.and(
        v128.load(curve + (adds ? C.CURVE_ADDS : C.CURVE_LANES)),
        v128.load(item, C.ITEM_LANES),
      );
      steps = v128.bitselect(v128.load(curve, C.CURVE_STEPS), steps, lanes);
    }
    if (kind == C.DISCRETE || weight >= 1) steps = i32x4.splat(-1);
    const takes = weight >= C.DECIDING_WEIGHT ? steps : zero();
    if (kind != C.QUATERNION) {
      let goal = v128.load(beneath + at);
      if (curve) {
        let value = evaluate(cubicsOf(curve, piece), u);
        if (adds) value = add(goal, sub(value, v128.load(cubicsOf(curve, 0))));
        goal = v128.bitselect(value, goal, lanes);
      }
      const now = v128.load(from + at);
      const blend = blendNumbers(now, goal, f32x4.splat(weight), adds ? C.NUMBER : kind);
      v128.store(out + at, v128.bitselect(v128.bitselect(goal, now, takes), blend, steps));
      continue;
    }
    let goal = beneath + at;
    if (curve) {
      evaluateQuaternions(spare, curve, cubicsOf(curve, piece), u);
      if (adds) addTurns(spare, goal, curve);
      if (!i32x4.all_true(lanes))
        for (let i = 0; i < 4; i++)
          setPart(spare, i, v128.bitselect(part(spare, i), part(goal, i), lanes));
      goal = spare;
    }
    if (weight >= 1) {
      copyBundle(out + at, goal, kind);
      continue;
    }
    if (!isPrepared) prepareBlend(space + R.SPACE_SERIES, weight);
    isPrepared = true;
    blendQuaternions(
      out + at,
      from + at,
      goal,
      space + R.SPACE_SERIES,
      one(),
      takes,
      v128.xor(steps, takes),
    );
  }
}
