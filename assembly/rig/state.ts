// What a node plays on one layer: a Play, and beside it a Fade that is touched only while one is under way.

import { FADING, STOPPED } from "../abi/plays";
import * as R from "../abi/rigs";

const MOTION_SHIFT = 4;
const LEAD_SHIFT = 18;
const FIELD = 0x3fff;
const SHARE_BITS = 0x1fffff;
const WHOLE_SHARE: f32 = 0x100000;


@unmanaged
export class Play {
  time: f64;
  speed: f32;
  weight: f32;
  age: f32;
  /** The flags of abi/plays.ts, the motion and the lead. All are 0 for none. */
  bits: i32;


  @inline
  get motion(): i32 {
    return (this.bits >> MOTION_SHIFT) & FIELD;
  }


  @inline
  get lead(): i32 {
    return (this.bits >> LEAD_SHIFT) & FIELD;
  }


  @inline
  has(flags: i32): bool {
    return (this.bits & flags) != 0;
  }


  @inline
  describe(motion: i32, lead: i32, flags: i32): void {
    this.bits = flags | (motion << MOTION_SHIFT) | (lead << LEAD_SHIFT);
  }


  @inline
  setLead(lead: i32): void {
    this.describe(this.motion, lead, this.bits & ((1 << MOTION_SHIFT) - 1));
  }


  @inline
  copy(from: Play): void {
    v128.store(changetype<usize>(this), v128.load(changetype<usize>(from)));
    store<u64>(changetype<usize>(this), load<u64>(changetype<usize>(from), 16), 16);
  }
}

/** After these fields come the plays of places 1 and 2. */
@unmanaged
export class Fade {
  elapsed: f32;
  length: f32;
  /** Those of places 0, 1 and 2 when the fade began: 21 bits each, so that a Fade is one cache line. */
  shares: u64;


  @inline
  share(place: i32): f32 {
    return <f32>((<i32>(this.shares >> (21 * place))) & SHARE_BITS) / WHOLE_SHARE;
  }

  setShare(place: i32, share: f32): void {
    const bits = <u64>(<i32>nearest(min<f32>(share, 1) * WHOLE_SHARE));
    this.shares = (this.shares & ~((<u64>SHARE_BITS) << (21 * place))) | (bits << (21 * place));
  }


  @inline
  older(place: i32): Play {
    return changetype<Play>(
      changetype<usize>(this) + offsetof<Fade>() + (place - 1) * R.PLAY_BYTES,
    );
  }
}

/** The address of slot 0's play, or 0. */
@inline
export function playsOf(rig: usize, layer: i32): usize {
  return load<usize>(load<usize>(rig, R.RIG_LAYERS) + (layer << 3));
}


@inline
export function playAt(plays: usize, node: i32): Play {
  return changetype<Play>(plays + node * R.PLAY_BYTES);
}


@inline
export function fadeOf(rig: usize, layer: i32, node: i32): Fade {
  const fades = load<usize>(load<usize>(rig, R.RIG_LAYERS) + (layer << 3), 4);
  return changetype<Fade>(fades + node * R.FADE_BYTES);
}


@inline
export function placeOf(play: Play, fade: Fade, place: i32): Play {
  return place ? fade.older(place) : play;
}

/** A place's share of the layer, once the fade has made this `progress`, from 0 to 1. */
export function shareOf(play: Play, fade: Fade, place: i32, progress: f32): f32 {
  if (!play.has(FADING)) return <f32>(!place && play.bits != 0);
  if (!place && !play.has(STOPPED)) return progress;
  return fade.share(place) * (1 - progress);
}


@inline
export function motionAt(rig: usize, motion: i32): usize {
  return load<usize>(rig, R.RIG_MOTIONS) + motion * R.MOTION_BYTES;
}


@inline
export function periodOf(motion: usize): f64 {
  return load<f64>(motion, R.MOTION_PERIOD);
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

/** Finds the clips that a motion stands for. Returns its periods a second. */
export function resolve(rig: usize, number: i32, rank: i32): f64 {
  const motion = motionAt(rig, number);
  lowClip = highClip = number;
  highShare = 0;
  if (load<usize>(motion, R.MOTION_CLIP)) return 1;
  const value = load<f32>(inputAt(rig, load<i32>(motion, R.MOTION_INPUT), rank));
  let stop = load<usize>(motion, R.MOTION_STOPS);
  const last = stop + ((load<i32>(motion, R.MOTION_STOP_COUNT) - 1) << 3);
  while (stop < last && value >= load<f32>(stop, 8)) stop += 8;
  lowClip = highClip = load<i32>(stop, 4);
  if (stop < last && value > load<f32>(stop)) {
    highClip = load<i32>(stop, 12);
    highShare = <f32>((<f64>value - load<f32>(stop)) / (<f64>load<f32>(stop, 8) - load<f32>(stop)));
  }
  const low = periodOf(motionAt(rig, lowClip));
  const mean = low + (periodOf(motionAt(rig, highClip)) - low) * highShare;
  // Between clips of no length, a cycle takes a second.
  return mean > 0 ? min(1 / mean, f32.MAX_VALUE) : 1;
}

/** After `resolve`. */
@inline
export function heavierClip(): i32 {
  return highShare > 0.5 ? highClip : lowClip;
}

/** The seconds of a clip at a time of a motion that stands for it. */
@inline
export function secondsOf(rig: usize, motion: i32, clip: i32, time: f64): f64 {
  return motion == clip ? time : time * periodOf(motionAt(rig, clip));
}

/** Brings a time into a period. One at its very end stays there. */
@inline
export function within(time: f64, period: f64, loops: bool): f64 {
  if (time >= 0 && time <= period) return time;
  if (loops && period > 0) time -= floor(time / period) * period;
  return time > 0 ? min(time, period) : 0;
}
