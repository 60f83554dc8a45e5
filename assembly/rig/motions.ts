// Reading a rig's table of motions, which abi/motions.ts lays out.

import * as M from "../abi/motions";
import * as R from "../abi/rigs";


@inline
export function tableOf(rig: usize): usize {
  return load<usize>(rig, R.RIG_MOTIONS);
}


@inline
export function motionAt(table: usize, motion: i32): usize {
  return table + M.TABLE_MOTIONS + motion * M.MOTION_BYTES;
}


@inline
export function periodOf(table: usize, motion: i32): f64 {
  return load<f64>(motionAt(table, motion), M.MOTION_PERIOD);
}

/** The baked clip, or 0 for a blend. */
@inline
export function bakedOf(table: usize, motion: i32): usize {
  return load<usize>(motionAt(table, motion), M.MOTION_CLIP);
}

/** The address of the value that one of the rig's inputs has for the rigged entry `rank`. */
@inline
export function inputAt(rig: usize, input: i32, rank: i32): usize {
  const entry = load<usize>(rig, R.RIG_INPUTS) + (input << 3);
  return load<usize>(entry) + rank * load<i32>(entry, 4);
}

/** The numbers of a blend's two clips, and the float32 share of the second. For a clip, just its number. */
export type Pair = u64;


@inline
function pairOf(low: i32, high: i32, share: f32): Pair {
  return (<u64>(low | (high << 16))) | ((<u64>reinterpret<u32>(share)) << 32);
}


@inline
export function lowOf(pair: Pair): i32 {
  return (<i32>pair) & 0xffff;
}


@inline
export function highOf(pair: Pair): i32 {
  return (<i32>pair) >> 16;
}


@inline
export function shareOf(pair: Pair): f32 {
  return reinterpret<f32>(<i32>(pair >> 32));
}


@inline
export function resolveBlend(rig: usize, table: usize, motion: i32, rank: i32): Pair {
  const blend = motionAt(table, motion);
  const value = load<f32>(inputAt(rig, load<i32>(blend, M.MOTION_INPUT), rank));
  let stop = load<usize>(blend, M.MOTION_STOPS);
  const last = stop + ((load<i32>(blend, M.MOTION_STOP_COUNT) - 1) << 3);
  while (stop < last && value >= load<f32>(stop, 8)) stop += 8;
  const low = load<i32>(stop, 4);
  const start = <f64>load<f32>(stop);
  if (stop == last || !(value > start)) return pairOf(low, low, 0);
  return pairOf(low, load<i32>(stop, 12), <f32>((value - start) / (load<f32>(stop, 8) - start)));
}

/** How far a motion's time moves in a second. */
@inline
export function rateOf(table: usize, motion: i32, pair: Pair): f64 {
  if (lowOf(pair) == motion) return 1;
  const low = periodOf(table, lowOf(pair));
  const mean = low + (periodOf(table, highOf(pair)) - low) * shareOf(pair);
  // Between clips of no length, a cycle takes a second.
  return mean > f32.MIN_NORMAL_VALUE ? 1 / mean : mean > 0 ? f32.MAX_VALUE : 1;
}

/** The heavier clip of a blend, or 0 for a clip. */
@inline
export function leadOf(motion: i32, pair: Pair): i32 {
  return lowOf(pair) == motion ? 0 : select<i32>(highOf(pair), lowOf(pair), shareOf(pair) > 0.5);
}

/** The seconds of a clip at a time of a motion that stands for it. */
@inline
export function secondsOf(table: usize, motion: i32, clip: i32, time: f64): f64 {
  return motion == clip ? time : time * periodOf(table, clip);
}

/** Brings a time into a period. One at its very end stays there. */
@inline
export function within(time: f64, period: f64, loops: bool): f64 {
  if (time >= 0 && time <= period) return time;
  if (loops && period > 0) time -= floor(time / period) * period;
  return time > 0 ? min(time, period) : 0;
}
