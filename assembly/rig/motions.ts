// Reading a rig's table of motions, which abi/motions.ts lays out.

import * as M from "../abi/motions";
import * as R from "../abi/rigs";


@inline
export function tableOf(rig: usize): usize {
  return load<usize>(rig, R.RIG_MOTIONS);
}


@inline
export function motionAt(table: usize, motion: i32): usize {
  return table + M.CLOCK_BYTES + motion * M.MOTION_BYTES;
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

// What `resolve` found: the numbers of two clips, and the second one's share.
export let lowClip = 0;
export let highClip = 0;
export let highShare: f32 = 0;

function resolveBlend(rig: usize, blend: usize, rank: i32): f64 {
  const value = load<f32>(inputAt(rig, load<i32>(blend, M.MOTION_INPUT), rank));
  let stop = load<usize>(blend, M.MOTION_STOPS);
  const last = stop + ((load<i32>(blend, M.MOTION_STOP_COUNT) - 1) << 3);
  while (stop < last && value >= load<f32>(stop, 8)) stop += 8;
  lowClip = highClip = load<i32>(stop, 4);
  if (stop < last && value > load<f32>(stop)) {
    highClip = load<i32>(stop, 12);
    highShare = <f32>((<f64>value - load<f32>(stop)) / (<f64>load<f32>(stop, 8) - load<f32>(stop)));
  }
  const low = periodOf(tableOf(rig), lowClip);
  const mean = low + (periodOf(tableOf(rig), highClip) - low) * highShare;
  // Between clips of no length, a cycle takes a second.
  if (mean <= 0) return 1;
  return mean > f32.MIN_NORMAL_VALUE ? 1 / mean : f32.MAX_VALUE;
}

/** Finds the clips that a motion stands for. Returns how far its time moves in a second. */
@inline
export function resolve(rig: usize, motion: i32, rank: i32): f64 {
  lowClip = highClip = motion;
  highShare = 0;
  const table = tableOf(rig);
  return bakedOf(table, motion) ? 1 : resolveBlend(rig, motionAt(table, motion), rank);
}

/** After `resolve`: the heavier clip of a blend, or 0 for a clip. */
@inline
export function leadOf(motion: i32): i32 {
  return lowClip == motion ? 0 : select<i32>(highClip, lowClip, highShare > 0.5);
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
