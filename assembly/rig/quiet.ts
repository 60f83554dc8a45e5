// Most steps of most clips meet no event and no end. Those are taken here, for four slots at a time, to the
// same bits as advance.ts would give.

import { held } from "../abi/access";
import { blocksOf } from "../abi/masks";
import { CLOCK_STEP } from "../abi/motions";
import { PLAY_BYTES } from "../abi/rigs";
import { dot, highHalves, lowHalves, zero, zipHigh, zipLow } from "../math/lanes";
import { Head } from "./state";

const LANE_BITS = memory.data<i32>([1, 2, 4, 8], 16);

// Where the other Heads of a block are, and the fields after the time. The word after `moved` ends in `state`.
const B = PLAY_BYTES;
const C = 2 * PLAY_BYTES;
const D = 3 * PLAY_BYTES;
const SPEED = offsetof<Head>("speed");
const MOVED = offsetof<Head>("moved");


@inline
function narrow(low: v128, high: v128): v128 {
  return lowHalves(f32x4.demote_f64x2_zero(low), f32x4.demote_f64x2_zero(high));
}


@inline
function changesOf(a: v128, b: v128, seconds: v128): v128 {
  return f64x2.mul(f64x2.promote_low_f32x4(zipLow(a, b)), seconds);
}

/** For some slots of a group, whose first has its Head at `heads`. Returns those that are not quiet. */
export function stepQuiet(table: usize, heads: usize, slots: u64, keeps: f32, counts: f32): u64 {
  const seconds = v128.load64_splat(table, CLOCK_STEP);
  const kept = held(f32x4.splat(keeps));
  const counted = held(f32x4.splat(counts));
  const states = held(i32x4.splat(0xffff0000));
  const bits = v128.load(LANE_BITS);
  let others = slots;
  for (let blocks = blocksOf(slots); blocks; blocks &= blocks - 1) {
    const first = ctz(blocks);
    const at = heads + <usize>first * PLAY_BYTES;
    const ab = v128.load64_lane(at, v128.load64_zero(at), 1, B);
    const cd = v128.load64_lane(at, v128.load64_zero(at, C), 1, D);
    const low = changesOf(v128.load32_zero(at, SPEED), v128.load32_zero(at, B + SPEED), seconds);
    const high = changesOf(
      v128.load32_zero(at, C + SPEED),
      v128.load32_zero(at, D + SPEED),
      seconds,
    );
    const abTails = zipLow(v128.load64_zero(at, MOVED), v128.load64_zero(at, B + MOVED));
    const cdTails = zipLow(v128.load64_zero(at, C + MOVED), v128.load64_zero(at, D + MOVED));
    // Without a sign, floats compare as integers do.
    const to = i32x4.max_s(narrow(f64x2.add(ab, low), f64x2.add(cd, high)), zero());
    const isListed = i32x4.eq(v128.and(i32x4.splat(<i32>(slots >> first)), bits), bits);
    const isQuiet = v128.and(
      i32x4.gt_s(v128.and(highHalves(abTails, cdTails), states), to),
      isListed,
    );
    const quiet = i32x4.bitmask(isQuiet);
    // The pages of a layer on which nothing plays stay unwritten.
    if (!quiet) continue;
    others ^= (<u64>(<u32>quiet)) << first;
    const abTo = f64x2.add(ab, v128.and(low, zipLow(isQuiet, isQuiet)));
    const cdTo = f64x2.add(cd, v128.and(high, zipHigh(isQuiet, isQuiet)));
    const before = lowHalves(abTails, cdTails);
    const moved = v128.bitselect(dot(before, kept, narrow(low, high), counted), before, isQuiet);
    v128.store64_lane(at, abTo, 0);
    v128.store64_lane(at, abTo, 1, B);
    v128.store64_lane(at, cdTo, 0, C);
    v128.store64_lane(at, cdTo, 1, D);
    v128.store32_lane(at, moved, 0, MOVED);
    v128.store32_lane(at, moved, 1, B + MOVED);
    v128.store32_lane(at, moved, 2, C + MOVED);
    v128.store32_lane(at, moved, 3, D + MOVED);
  }
  return others;
}
