// Moving clips and fades on, logging the events that they pass, and adding up root motion.

import { getInt } from "../abi/access";
import { CURVE_TIMELINE, ITEM_CURVE } from "../abi/curves";
import { listSlots } from "../abi/masks";
import * as M from "../abi/motions";
import { ENDED, FROM_END, LOOPS } from "../abi/plays";
import * as R from "../abi/rigs";
import { cubicsOf, evaluate, pieceAt, shareAt } from "../animate/sample";
import { add, mul, sub, zero } from "../math/lanes";
import {
  bakedOf,
  highClip,
  highShare,
  leadOf,
  lowClip,
  motionAt,
  periodOf,
  resolve,
  secondsOf,
  tableOf,
  within,
} from "./motions";
import {
  BLUR,
  Fade,
  fadeOf,
  Head,
  headAt,
  headsOf,
  Play,
  STEADY,
  TICK_FLAGS,
  weightOf,
} from "./state";

/** A loop whose steps come within this share of its end is there. It is too little to add up to a drift. */
const SEAM: f64 = 1.5e-11;
/** Moves are cut to this, so that their sum stays finite in float32. */
const FAR: f64 = 1e30;

// The arguments of `advanceListed`, and the node that it is at.
let rig: usize = 0;
let table: usize = 0;
/** 1 or 0: whether the tick's earlier moves count, and whether this one does. */
let keeps: f32 = 0;
let counts: f32 = 0;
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
@inline
function record(code: i32): void {
  store<i32>(log, node);
  store<i32>(log, code, 4);
  log += 8;
}

/** Logs the events from `from` up to `to`, which count from where the lap starts. Returns the next one's time. */
function pass(head: Head, from: f64, to: f64): f64 {
  const lead = head.lead;
  const list = (<i32>head.has(LOOPS)) | ((<i32>(head.speed < 0)) << 1);
  const clip = lead ? lead : head.motion;
  const events = load<usize>(motionAt(table, clip) + (list << 2), M.MOTION_EVENTS);
  if (lead && periodOf(table, lead) > 0) {
    from *= periodOf(table, lead);
    to *= periodOf(table, lead);
  }
  let event = events + M.EVENT_BYTES;
  for (let count = load<i32>(events); count > 1; count -= count >> 1) {
    const half = (count >> 1) * M.EVENT_BYTES;
    event += half & -(<i32>(load<f64>(event + half - M.EVENT_BYTES) < from));
  }
  for (; load<f64>(event) < to; event += M.EVENT_BYTES) record(load<i32>(event, 8));
  return load<f64>(event);
}

/** How far a clip has travelled by a time. */
function travelAt(clip: i32, time: f64): v128 {
  const baked = bakedOf(table, clip);
  const offset = load<u32>(baked + load<u32>(load<usize>(rig, R.RIG_TRAVEL), ITEM_CURVE));
  const timeline = offset ? load<u32>(baked + offset, CURVE_TIMELINE) : 0;
  if (!timeline) return zero();
  const piece = pieceAt(baked + timeline, time);
  return evaluate(cubicsOf(baked + offset, piece), shareAt(baked + timeline, piece, time));
}

function addTravel(motion: i32, clip: i32, from: f64, to: f64, laps: f64, weight: f32): void {
  if (weight == 0) return;
  const start = travelAt(clip, secondsOf(table, motion, clip, from));
  let way = sub(travelAt(clip, secondsOf(table, motion, clip, to)), start);
  if (laps != 0) way = add(way, mul(travelAt(clip, periodOf(table, clip)), f32x4.splat(<f32>laps)));
  v128.store(travel, add(v128.load(travel), mul(way, f32x4.splat(weight))));
}

/** Moves one play on, at its mean `weight` over the step. Only a Head `fires`. */
function step(play: Play, weight: f32, fires: bool): void {
  const head = changetype<Head>(play);
  const motion = play.motion;
  const change = play.speed * load<f64>(table, M.CLOCK_STEP) * resolve(rig, motion, rank);
  const earlier = play.moved * keeps;
  play.moved = earlier + <f32>(abs(change) < FAR ? change : copysign(FAR, change)) * counts;
  if (keeps == 0) play.setFlag(TICK_FLAGS, false);
  if (change == 0) return;
  const lead = leadOf(motion);
  const period = periodOf(table, motion);
  const loops = play.has(LOOPS);
  const sign = copysign<f64>(1, change);
  const start = change > 0 ? 0 : period;
  const end = period - start;
  let from = within(play.time, period, false);
  if (abs(play.time - period) < 4 * BLUR * period && earlier == 0) play.setFlag(FROM_END, true);
  const isOnSeam = loops && from == end;
  if (isOnSeam) from = start;
  if (fires && lead && (isOnSeam || !head.lead)) head.enter(head.phase, lead);
  let to = (loops ? from : play.time) + change;
  let laps: f64 = 0;
  let slack = period * (loops ? SEAM : M.SLACK);
  if (slack > M.MOST_SLACK) slack = M.MOST_SLACK;
  let quiet = period - 2 * slack;
  if ((end - to) * sign > slack) {
    play.time = to;
    const next = fires ? pass(head, abs(from - start), abs(to - start)) : 0;
    quiet = next < quiet ? next : quiet;
  } else if (!loops) {
    if (!play.has(ENDED)) {
      if (fires) pass(head, abs(from - start), Infinity);
      if (fires) record(-motion);
      // What lies past the end is displayed as the end. So the laps that it made before it turned round go.
      const beyond = ceil(((from - earlier - end) * sign) / period - BLUR);
      if (beyond > 0 && period > 0) play.moved += <f32>(beyond * period * sign);
    }
    quiet = play.has(ENDED) ? FAR : 0;
    play.setFlag(ENDED, true);
    play.time = (end - to) * sign > 0 ? end : to;
    to = end;
  } else {
    laps = period > 0 ? floor(abs(to - start) / period + 2 * SEAM) : 1;
    let left = abs(to - start) - laps * period;
    if (!(left > slack && left < period)) left = 0;
    to = start + left * sign;
    play.time = left > 0 ? to : 0;
    if (fires) {
      pass(head, abs(from - start), Infinity);
      head.enter(head.phase, lead);
      if (laps > 1) pass(head, 0, Infinity);
      const next = pass(head, 0, abs(to - start));
      quiet = next < quiet ? next : quiet;
    }
  }
  if (travel) {
    addTravel(motion, lowClip, from, to, laps * sign, weight * (1 - highShare));
    addTravel(motion, highClip, from, to, laps * sign, weight * highShare);
  } else if (fires && !head.isFading && change > 0 && !lead && !play.has(TICK_FLAGS)) {
    // The conversion may round up, by less than this.
    head.quietUntil = <f32>((quiet < FAR ? quiet : FAR) * (1 - M.SLACK));
  }
}

function stepFade(head: Head, fade: Fade): void {
  const seconds = load<f64>(table, M.CLOCK_STEP);
  const length = <f64>fade.length;
  let mean: f32 = 0;
  if (travel && seconds > 0) {
    // The mean progress over the step: a ramp, and then 1.
    const from = min(fade.elapsed, length);
    const to = min(from + seconds, length);
    mean = <f32>(1 - ((to - from) / seconds) * (1 - (from + to) / (2 * length)));
  }
  for (let place = 2; place > 0; place--)
    if (fade.older(place).bits)
      step(fade.older(place), weightOf(head, fade, place, mean, 0), false);
  step(head, weightOf(head, fade, 0, mean, 0), !head.isStopping);
  fade.elapsed += seconds;
  if (keeps == 0) fade.excesses = 0;
  // It is over only once no fraction of this tick can show it.
  if (fade.progressAt(table, load<f64>(table, M.CLOCK_TICK)) < 1) return;
  if (head.isStopping) head.clear();
  else head.enter(STEADY, head.lead);
}

/** Does what `step` would for the clips that meet nothing, and lists the other entries. Returns where those end. */
function stepQuiet(heads: usize, list: usize, first: i32, last: i32, others: usize): usize {
  const seconds = load<f64>(table, M.CLOCK_STEP);
  const kept = keeps;
  const counted = counts;
  let i = first;
  do {
    const head = headAt(heads, getInt(list, i));
    const change = head.speed * seconds;
    const to = head.time + change;
    if (abs(<f32>to) < head.quietUntil) {
      head.time = to;
      head.moved = head.moved * kept + <f32>change * counted;
    } else if (head.bits) {
      store<i32>(others, i);
      others += 4;
    }
  } while (++i < last);
  return others;
}

/**
 * Advances one layer of the listed nodes from `first` up to `last`, at least one. `travels` has a vector for
 * each entry, or is 0, and `others` room for a word. The log at `out` has room for what they may pass.
 * Returns its new end.
 */
export function advanceListed(
  address: usize,
  layer: i32,
  list: usize,
  first: i32,
  last: i32,
  isInTick: bool,
  hasAdvanced: bool,
  travels: usize,
  others: usize,
  out: usize,
): usize {
  rig = address;
  table = tableOf(address);
  keeps = <f32>hasAdvanced;
  counts = <f32>isInTick;
  log = out;
  const heads = headsOf(address, layer);
  if (travels) memory.fill(travels + (first << 4), 0, (last - first) << 4);
  for (const end = stepQuiet(heads, list, first, last, others); others < end; others += 4) {
    rank = load<i32>(others);
    node = getInt(list, rank);
    travel = travels ? travels + (rank << 4) : 0;
    const head = headAt(heads, node);
    if (head.isFading) stepFade(head, fadeOf(address, layer, node));
    else step(head, head.weight, true);
  }
  return log;
}
