// What a node plays on one layer: a Head, and beside it a Fade that is touched only while one is under way.

import * as M from "../abi/motions";
import { ENDED, FROM_END, LATE, LOOPS } from "../abi/plays";
import * as R from "../abi/rigs";
import { highHalves, lowHalves, zipLow } from "../math/lanes";
import { Pair, periodOf, rateOf, within } from "./motions";

/** The flags that speak of one tick. */
export const TICK_FLAGS = LATE | FROM_END;
export const PLAY_FLAGS = LOOPS | ENDED | TICK_FLAGS;
export const MOTION_SHIFT = 4;

// The phases of a Head.
export const STEADY = 0x8000;
export const FADING = 0xc000;
export const STOPPING = 0xe000;

const EXCESS_BITS = 21;
const EXCESS_UNIT: f32 = 1.0 / 0x80000;

/** More than float32 takes off a move. A rewound time errs late by this, so that it misses no key. */
export const ROUNDING: f64 = 1.2e-7;
/** Within this share of a period, a rewound time cannot be told from the start or the end. */
export const BLUR: f64 = 1e-6;

/** One clip or blend. abi/plays.ts has what its fields mean. */
@unmanaged
export class Play {
  time: f64;
  speed: f32;
  weight: f32;
  moved: f32;
  /** Its flags and its motion. With none, this and the weight are 0. */
  bits: u16;


  @inline
  get motion(): i32 {
    return (<i32>this.bits) >> MOTION_SHIFT;
  }


  @inline
  has(flags: i32): bool {
    return ((<i32>this.bits) & flags) != 0;
  }


  @inline
  describe(motion: i32, flags: i32): void {
    this.bits = <u16>((motion << MOTION_SHIFT) | flags);
  }


  @inline
  setFlag(flag: i32, isSet: bool): void {
    this.bits = <u16>(((<i32>this.bits) & ~flag) | (isSet ? flag : 0));
  }

  /** Notes a step. It adds to the tick's earlier ones if the tick `hasAdvanced`, and only if it `isInTick`. */
  @inline
  addMove(change: f64, hasAdvanced: bool, isInTick: bool): void {
    if (isInTick) this.moved = hasAdvanced ? this.moved + <f32>change : <f32>change;
    else if (!hasAdvanced) this.moved = 0;
  }

  copy(from: Play): void {
    v128.store(changetype<usize>(this), v128.load(changetype<usize>(from)));
    this.moved = from.moved;
    this.bits = from.bits;
  }
}

/** The newest play of a layer. */
@unmanaged
export class Head extends Play {
  /**
   * A phase plus a blend's lead. Or, below STEADY, the upper half of a float32: a time before which this
   * steady clip meets no event and no end. Read so, any phase is negative.
   */
  state: u16;


  @inline
  get phase(): i32 {
    return max((<i32>this.state) & STOPPING, STEADY);
  }


  @inline
  get isFading(): bool {
    return <i32>this.state >= FADING;
  }


  @inline
  get isStopping(): bool {
    return <i32>this.state >= STOPPING;
  }


  @inline
  get lead(): i32 {
    return <i32>this.state < STEADY ? 0 : (<i32>this.state) & ~STOPPING;
  }

  /** Without a sign, floats compare as integers do. This takes a float64's upper bits as a float32 has them. */
  @inline
  isQuietAt(time: f64): bool {
    const upper = <u32>(reinterpret<u64>(time) >> 45) - ((1023 - 127) << 7);
    return upper < <u32>max(<i32>(<i16>this.state), 0);
  }


  @inline
  stayQuietUntil(time: f32): void {
    this.state = <u16>(reinterpret<i32>(time) >> 16);
  }


  @inline
  enter(phase: i32, lead: i32): void {
    this.state = <u16>(phase | lead);
  }

  clear(): void {
    this.weight = 0;
    this.bits = this.state = 0;
  }
}

/** After these fields come the plays of places 1 and 2, which makes one cache line. */
@unmanaged
export class Fade {
  elapsed: f64;
  /** Those of places 0, 1 and 2, in fixed point. */
  excesses: i64;
  length: f32;


  @inline
  excess(place: i32): f32 {
    return <f32>((this.excesses << (EXCESS_BITS * place)) >> (64 - EXCESS_BITS)) * EXCESS_UNIT;
  }

  setExcess(place: i32, excess: f32): void {
    const shift = 64 - EXCESS_BITS * (place + 1);
    const change = (<i64>nearest(excess / EXCESS_UNIT)) ^ (this.excesses >> shift);
    this.excesses ^= (change & ((1 << EXCESS_BITS) - 1)) << shift;
  }


  @inline
  older(place: i32): Play {
    return changetype<Play>(
      changetype<usize>(this) + offsetof<Fade>() + (place - 1) * offsetof<Play>(),
    );
  }

  /** From 0 to 1, as it was when `lag` seconds of the tick were still to come. */
  @inline
  progressAt(table: usize, lag: f64): f32 {
    const seconds = lag > 0 ? this.elapsed - min(lag, this.ageOf(table)) : this.elapsed;
    return seconds < this.length ? <f32>(seconds / this.length) : 1;
  }

  /** How much of their excess the weights had then. */
  @inline
  excessShareAt(table: usize, lag: f64): f32 {
    if (!this.excesses) return 0;
    const age = this.ageOf(table);
    return lag > age ? <f32>((lag - age) / (load<f64>(table, M.CLOCK_TICK) - age)) : 0;
  }

  /** Its seconds, without those that show at once. */
  @inline
  private ageOf(table: usize): f64 {
    return max(this.elapsed - load<f64>(table, M.CLOCK_AFTER), 0);
  }
}

/** The float64 times of two Heads. */
@inline
export function timesOf(a: Head, b: Head): v128 {
  return lowHalves(v128.load(changetype<usize>(a)), v128.load(changetype<usize>(b)));
}

/** The word at `offset`, a constant, of four Heads. Two neighbouring fields share their loads. */
@inline
export function wordsOf(a: Head, b: Head, c: Head, d: Head, offset: usize): v128 {
  const low = zipLow(pairAt(a, offset), pairAt(b, offset));
  const high = zipLow(pairAt(c, offset), pairAt(d, offset));
  return offset & 4 ? highHalves(low, high) : lowHalves(low, high);
}


@inline
function pairAt(head: Head, offset: usize): v128 {
  return v128.load64_zero(changetype<usize>(head) + (offset & ~7));
}

/** The address of slot 0's Head, or 0. */
@inline
export function headsOf(rig: usize, layer: i32): usize {
  return load<usize>(load<usize>(rig, R.RIG_LAYERS) + (layer << 3));
}


@inline
export function headAt(heads: usize, node: i32): Head {
  return changetype<Head>(heads + node * R.PLAY_BYTES);
}


@inline
export function fadeOf(rig: usize, layer: i32, node: i32): Fade {
  const fades = load<usize>(load<usize>(rig, R.RIG_LAYERS) + (layer << 3), 4);
  return changetype<Fade>(fades + node * R.FADE_BYTES);
}


@inline
export function placeOf(head: Head, fade: Fade, place: i32): Play {
  return place ? fade.older(place) : head;
}

/** What a place of a fading layer weighs at a `progress`, with that share of its excess. */
@inline
export function weightOf(head: Head, fade: Fade, place: i32, progress: f32, share: f32): f32 {
  if (!place && !head.isStopping) return head.weight * progress;
  const weight = placeOf(head, fade, place).weight;
  return (share > 0 ? weight + fade.excess(place) * share : weight) * (1 - progress);
}


@inline
function rewound(play: Play, back: f64): f64 {
  return play.time - back + abs(back) * ROUNDING;
}

/** `shownTime` for any play. */
export function rewind(table: usize, play: Play, pair: Pair): f64 {
  const rest = load<f64>(table, M.CLOCK_REST);
  const whole = <f64>abs(play.moved);
  // One that is late has moved in only the last part of the tick.
  const own = play.has(LATE)
    ? abs(play.speed) * rateOf(table, play.motion, pair) * load<f64>(table, M.CLOCK_TICK)
    : 0;
  const back = min(max(own, whole) * rest, whole);
  const time = rewound(play, copysign(back, <f64>play.moved));
  const period = periodOf(table, play.motion);
  // Rounding must not take the tick's start across the seam of a loop.
  const isAtStart = back > 0 && back == whole && load<f64>(table, M.CLOCK_AFTER) == 0;
  const blur = isAtStart ? BLUR * (period + whole) : 0;
  if (play.has(ENDED) && (play.speed > 0 ? time - period : -time) > blur)
    return within(time, period, false);
  // It may have wrapped in this tick, whether or not it still loops.
  const wrapped = within(time, period, true);
  if (wrapped >= blur && wrapped <= period - blur) return wrapped;
  return play.has(FROM_END) ? period : 0;
}

/** Whether `rewind` would give a play with these bits its plainly `rewound` time. */
@inline
function isClear(table: usize, bits: i32, time: f64): bool {
  // Without a sign, floats compare as integers do. The margin is over twice BLUR.
  const limit = reinterpret<u64>(periodOf(table, bits >> MOTION_SHIFT));
  return ((<i32>(reinterpret<u64>(time) + ((<u64>1) << 35) >= limit)) | (bits & TICK_FLAGS)) == 0;
}

/** The displayed time of a play, whose motion stands for `pair`. */
@inline
export function shownTime(table: usize, play: Play, pair: Pair): f64 {
  const time = rewound(play, play.moved * load<f64>(table, M.CLOCK_REST));
  return isClear(table, play.bits, time) ? time : rewind(table, play, pair);
}
