// Moving clips and fades on, logging the events that they pass, and adding up root motion.

import { getInt } from "../abi/access";
import { CURVE_TIMELINE, ITEM_CURVE } from "../abi/curves";
import { listSlots } from "../abi/masks";
import { ENDED, FADING, LOOPS, STOPPED } from "../abi/plays";
import * as R from "../abi/rigs";
import { cubicsOf, evaluate, pieceAt, shareAt } from "../animate/sample";
import { add, mul, sub, zero } from "../math/lanes";
import {
  Fade,
  fadeOf,
  heavierClip,
  highClip,
  highShare,
  lowClip,
  motionAt,
  periodOf,
  Play,
  playAt,
  playsOf,
  resolve,
  secondsOf,
  shareOf,
  within,
} from "./state";

// The arguments of `advanceListed`, and the node that it is at.
let rig: usize = 0;
let seconds: f64 = 0;
let ageing: f32 = 0;
let log: usize = 0;
let node = 0;
let rank = 0;
/** Where the node's root motion is added up, or 0 on a layer that has none. */
let travel: usize = 0;

/** Lists the slots of a set from `start` up to `end`, which are multiples of 64. Returns how many. */
export function listSet(set: usize, start: i32, end: i32, out: usize): i32 {
  let next = out;
  for (let group = start; group < end; group += 64) {
    const slots = load<u64>(set + (group >> 3));
    if (slots) next = listSlots(next, group, slots);
  }
  return <i32>((next - out) >> 2);
}

/** An entry of the log is a node and the number of an event, or minus that of the motion that ended. */
function record(code: i32): void {
  store<i32>(log, node);
  store<i32>(log, code, 4);
  log += 8;
}

/** The first event that is not before `time`. */
@inline
function firstFrom(events: usize, time: f64): usize {
  let event = events + R.EVENT_BYTES;
  for (let count = load<i32>(events); count > 1; count -= count >> 1) {
    const middle = event + (count >> 1) * R.EVENT_BYTES;
    event = select<usize>(middle, event, load<f64>(middle - R.EVENT_BYTES) < time);
  }
  return event;
}

/** Logs the events from the time `from` up to `to`, in either direction, and if `ends` those at `to`. */
function pass(play: Play, from: f64, to: f64, ends: bool): void {
  const clip = play.lead ? play.lead : play.motion;
  const motion = motionAt(rig, clip);
  const events = load<usize>(motion + (play.has(LOOPS) ? R.MOTION_LOOP_EVENTS : R.MOTION_EVENTS));
  if (!events) return;
  const scale = play.lead && periodOf(motion) > 0 ? periodOf(motion) : 1;
  from *= scale;
  to *= scale;
  let event = firstFrom(events, min(from, to));
  for (; load<f64>(event) <= max(from, to); event += R.EVENT_BYTES)
    if (ends || load<f64>(event) != to) record(load<i32>(event, 8));
}

/** How far a clip has travelled by a time. */
function travelAt(clip: i32, time: f64): v128 {
  const baked = load<usize>(motionAt(rig, clip), R.MOTION_CLIP);
  const offset = load<u32>(baked + load<u32>(load<usize>(rig, R.RIG_TRAVEL), ITEM_CURVE));
  const timeline = offset ? load<u32>(baked + offset, CURVE_TIMELINE) : 0;
  if (!timeline) return zero();
  const piece = pieceAt(baked + timeline, time);
  return evaluate(cubicsOf(baked + offset, piece), shareAt(baked + timeline, piece, time));
}

function addTravel(motion: i32, clip: i32, from: f64, to: f64, laps: f64, weight: f32): void {
  if (weight == 0) return;
  const start = travelAt(clip, secondsOf(rig, motion, clip, from));
  let way = sub(travelAt(clip, secondsOf(rig, motion, clip, to)), start);
  if (laps != 0)
    way = add(way, mul(travelAt(clip, periodOf(motionAt(rig, clip))), f32x4.splat(<f32>laps)));
  v128.store(travel, add(v128.load(travel), mul(way, f32x4.splat(weight))));
}

/** Moves one play on. `share` is its mean share of the layer over the step. */
function step(play: Play, share: f32, fires: bool): void {
  play.age += ageing;
  const motion = play.motion;
  const change = play.speed * seconds * resolve(rig, motion, rank);
  if (change == 0) return;
  const period = periodOf(motionAt(rig, motion));
  const lead = lowClip == motion ? 0 : heavierClip();
  const start = change > 0 ? 0 : period;
  let from = within(play.time, period, false);
  let to = play.time + change;
  let laps: f64 = 0;
  if (!lead || !play.lead) play.setLead(lead);
  if (!play.has(LOOPS)) {
    const ends = change > 0 ? to >= period : to <= 0;
    play.time = to;
    to = within(to, period, false);
    if (fires && !play.has(ENDED)) {
      pass(play, from, to, ends);
      if (ends) record(-motion);
    }
    if (ends) play.bits |= ENDED;
  } else if (period == 0) {
    if (fires) pass(play, 0, 0, true);
    return;
  } else {
    if (from == period - start) {
      from = start;
      play.setLead(lead);
    }
    laps = floor((from + change) / period);
    to = within(from + change - laps * period, period, false);
    if (to == period && change > 0) {
      to = 0;
      laps++;
    }
    play.time = to;
    if (laps != 0) {
      if (fires) pass(play, from, period - start, false);
      play.setLead(lead);
      if (fires && abs(laps) > 1) pass(play, start, period - start, false);
    }
    if (fires) pass(play, laps != 0 ? start : from, to, false);
  }
  if (!travel) return;
  addTravel(motion, lowClip, from, to, laps, share * play.weight * (1 - highShare));
  addTravel(motion, highClip, from, to, laps, share * play.weight * highShare);
}

function stepFade(play: Play, fade: Fade): void {
  const length = <f64>fade.length;
  const from = min(<f64>fade.elapsed, length);
  const to = min(from + seconds, length);
  // The mean progress over the step: a ramp, and then 1.
  const mean =
    seconds > 0 ? <f32>(1 - ((to - from) / seconds) * (1 - (from + to) / (2 * length))) : 0;
  for (let place = 2; place > 0; place--)
    if (fade.share(place) > 0) step(fade.older(place), shareOf(play, fade, place, mean), false);
  step(play, shareOf(play, fade, 0, mean), !play.has(STOPPED));
  fade.elapsed += <f32>seconds;
  // It is over only once no fraction of this tick can show it.
  if (fade.elapsed - min(<f32>load<f64>(rig, R.RIG_TICK), play.age) < fade.length) return;
  play.bits = play.has(STOPPED) ? 0 : play.bits & ~FADING;
}


@inline
function isBetween(times: v128, low: v128, high: v128): v128 {
  return v128.and(f32x4.le(low, times), f32x4.le(times, high));
}

/**
 * Advances one layer of the listed nodes from `first` up to `last`. `travels` has a vector for each entry, or
 * is 0, and `others` room for a word. The log at `out` has room for what they may pass. Returns its new end.
 */
export function advanceListed(
  address: usize,
  layer: i32,
  list: usize,
  first: i32,
  last: i32,
  elapsed: f64,
  isInTick: bool,
  travels: usize,
  others: usize,
  out: usize,
): usize {
  rig = address;
  seconds = elapsed;
  const older: f32 = (ageing = isInTick ? <f32>elapsed : 0);
  log = out;
  const plays = playsOf(address, layer);
  const motions = motionAt(address, 0);
  if (travels) memory.fill(travels + (first << 4), 0, (last - first) << 4);
  // Most steps only move a clip forwards, and pass nothing. The others wait in `others`.
  let end = others;
  for (let i = first; i < last; i++) {
    const play = playAt(plays, getInt(list, i));
    const bits = play.bits;
    if (!bits) continue;
    const motion = motions + play.motion * R.MOTION_BYTES;
    const from = play.time;
    const to = from + play.speed * elapsed;
    // Rounding keeps the order of times, so it can only find more events.
    const low = f32x4.splat(<f32>from);
    const high = f32x4.splat(<f32>to);
    const passed = v128.or(
      isBetween(v128.load(motion, R.MOTION_TIMES), low, high),
      isBetween(v128.load(motion, R.MOTION_TIMES + 16), low, high),
    );
    const isOther =
      (<i32>v128.any_true(passed)) |
      (<i32>(((bits & (FADING | ENDED)) | (<i32>travels)) != 0)) |
      (<i32>!(to >= from)) |
      (<i32>!(to < load<f64>(motion, R.MOTION_PLAIN_END)));
    store<i32>(end, i);
    end += isOther << 2;
    store<u64>(
      changetype<usize>(play),
      select<u64>(reinterpret<u64>(from), reinterpret<u64>(to), isOther),
    );
    if (older != 0) play.age += reinterpret<f32>(reinterpret<i32>(older) & (isOther - 1));
  }
  for (; others < end; others += 4) {
    const i = load<i32>(others);
    const play = playAt(plays, getInt(list, i));
    node = getInt(list, (rank = i));
    travel = travels ? travels + (i << 4) : 0;
    if (play.has(FADING)) stepFade(play, fadeOf(address, layer, node));
    else step(play, 1, true);
  }
  return log;
}
