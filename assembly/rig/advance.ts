// Moving clips and fades on, logging the events that they pass, and adding up root motion.

import { held } from "../abi/access";
import { listSlots, lowestSlot } from "../abi/masks";
import * as M from "../abi/motions";
import { ENDED, FROM_END, LOOPS } from "../abi/plays";
import * as R from "../abi/rigs";
import {
  bakedOf,
  leadOf,
  motionAt,
  Pair,
  periodOf,
  rateOf,
  resolveBlend,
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
import { addTravel } from "./travel";

/** A loop whose steps come within this share of its end is there. It is too little to add up to a drift. */
const SEAM: f64 = 1.5e-11;
/** Moves are cut to this, so that their sum stays finite in float32. */
const FAR: f64 = 1e30;
/** Up to this share of its period, a time is clear of the end. */
const INSIDE: f64 = 1 - 4 * BLUR;

// The arguments of `advanceSet`.
let rig: usize = 0;
let table: usize = 0;
/** Whether the tick has earlier moves, and whether this one is part of it. */
let keeps = false;
let counts = false;
let log: usize = 0;
/** A vector for each rank, in which root motion is added up; or 0 on a layer that has none. */
let travels: usize = 0;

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
function record(node: i32, code: i32): void {
  store<i32>(log, node);
  store<i32>(log, code, 4);
  log += 8;
}

/** Logs the events from `from` up to `to`, which count from where the lap starts. Returns the next one's time. */
@inline
function pass(head: Head, node: i32, from: f64, to: f64): f64 {
  const lead = head.lead;
  const list = (<i32>head.has(LOOPS)) | ((<i32>(head.speed < 0)) << 1);
  const events = load<usize>(
    motionAt(table, lead ? lead : head.motion) + (list << 2),
    M.MOTION_EVENTS,
  );
  if (!events) return Infinity;
  const scale = lead && periodOf(table, lead) > 0 ? periodOf(table, lead) : 1;
  return passEvents(events, node, from * scale, to * scale);
}

function passEvents(events: usize, node: i32, from: f64, to: f64): f64 {
  let event = events + M.EVENT_BYTES;
  for (let count = load<i32>(events); count > 4; count -= count >> 1) {
    const half = (count >> 1) * M.EVENT_BYTES;
    event += half & -(<i32>(load<f64>(event + half - M.EVENT_BYTES) < from));
  }
  const before = <i32>(load<f64>(event) < from) + <i32>(load<f64>(event, M.EVENT_BYTES) < from);
  event += (before + <i32>(load<f64>(event, 2 * M.EVENT_BYTES) < from)) * M.EVENT_BYTES;
  for (; load<f64>(event) < to; event += M.EVENT_BYTES) record(node, load<i32>(event, 8));
  return load<f64>(event);
}

/** Caches, for a steady clip that goes forwards, the time up to which `stepQuiet` may move it. */
@inline
function quieten(head: Head, until: f64): void {
  if (((<i32>head.isFading) | (<i32>head.has(TICK_FLAGS)) | head.lead) != 0 || head.speed < 0)
    return;
  // The conversion may round up, by less than this.
  head.stayQuietUntil(<f32>((until < FAR ? until : FAR) * (1 - M.SLACK)));
}

/** `step` for any play. `earlier` is how far the tick had moved it. */
function stepAny(
  play: Play,
  node: i32,
  rank: i32,
  weight: f32,
  fires: bool,
  pair: Pair,
  change: f64,
  earlier: f32,
): void {
  if (change == 0) return;
  const head = changetype<Head>(play);
  const motion = play.motion;
  const lead = leadOf(motion, pair);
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
  if ((end - to) * sign > slack) {
    play.time = to;
    if (fires) pass(head, node, abs(from - start), abs(to - start));
  } else if (!loops) {
    if (!play.has(ENDED)) {
      if (fires) pass(head, node, abs(from - start), Infinity);
      if (fires) record(node, -motion);
      // What lies past the end is displayed as the end. So the laps that it made before it turned round go.
      const beyond = ceil(((from - earlier - end) * sign) / period - BLUR);
      if (beyond > 0 && period > 0) play.moved += <f32>(beyond * period * sign);
    }
    // Until it is clear of the end, a tick has to mark it as FROM_END.
    if (fires && to * INSIDE * INSIDE > period) quieten(head, FAR);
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
      pass(head, node, abs(from - start), Infinity);
      head.enter(head.phase, lead);
      if (laps > 1) pass(head, node, 0, Infinity);
      const next = pass(head, node, 0, abs(to - start));
      if (!travels) quieten(head, next < period * INSIDE ? next : period * INSIDE);
    }
  }
  if (travels) addTravel(travels + (rank << 4), rig, motion, pair, from, to, laps * sign, weight);
}

/** Moves one play on, at its mean `weight` over the step. Only a Head `fires`. */
@inline
function step(play: Play, node: i32, rank: i32, weight: f32, fires: bool): void {
  const motion = play.motion;
  const isBlend = !bakedOf(table, motion);
  const pair = isBlend ? resolveBlend(rig, table, motion, rank) : <Pair>motion;
  let change = play.speed * load<f64>(table, M.CLOCK_STEP);
  if (isBlend) change *= rateOf(table, motion, pair);
  const earlier: f32 = keeps ? play.moved : 0;
  play.addMove(abs(change) < FAR ? change : copysign(FAR, change), keeps, counts);
  if (play.has(TICK_FLAGS) && !keeps) play.setFlag(TICK_FLAGS, false);
  const period = periodOf(table, motion);
  const from = play.time;
  const to = from + change;
  const head = changetype<Head>(play);
  // Most steps stay clear of both ends.
  const reach = period * (INSIDE - 0.5);
  if (travels || !(abs(from - period / 2) < reach) || !(abs(to - period / 2) < reach))
    return stepAny(play, node, rank, weight, fires, pair, change, earlier);
  play.time = to;
  if (!fires) return;
  if (isBlend && !head.lead) head.enter(head.phase, leadOf(motion, pair));
  const start = play.speed < 0 ? period : 0;
  const next = pass(head, node, abs(from - start), abs(to - start));
  quieten(head, next < period * INSIDE ? next : period * INSIDE);
}

function stepFade(head: Head, fade: Fade, node: i32, rank: i32): void {
  const seconds = load<f64>(table, M.CLOCK_STEP);
  const length = <f64>fade.length;
  let mean: f32 = 0;
  if (travels && seconds > 0) {
    // The mean progress over the step: a ramp, and then 1.
    const from = min(fade.elapsed, length);
    const to = min(from + seconds, length);
    mean = <f32>(1 - ((to - from) / seconds) * (1 - (from + to) / (2 * length)));
  }
  for (let place = 2; place > 0; place--)
    if (fade.older(place).bits)
      step(
        fade.older(place),
        node,
        rank,
        travels ? weightOf(head, fade, place, mean, 0) : 0,
        false,
      );
  step(head, node, rank, travels ? weightOf(head, fade, 0, mean, 0) : 0, !head.isStopping);
  fade.elapsed += seconds;
  if (!keeps) fade.excesses = 0;
  // It is over only once no fraction of this tick can show it.
  if (fade.elapsed < length * INSIDE || fade.progressAt(table, load<f64>(table, M.CLOCK_TICK)) < 1)
    return;
  if (head.isStopping) head.clear();
  else head.enter(STEADY, head.lead);
}

/**
 * Most steps meet no event and no end. This takes those for some slots of a group, whose first Head is at
 * `heads`, to the same bits as `step` would. Returns the other slots.
 */
function stepQuiet(heads: usize, slots: u64): u64 {
  const seconds = load<f64>(table, M.CLOCK_STEP);
  const hasAdvanced = keeps;
  const isInTick = counts;
  let others: u64 = 0;
  do {
    const head = headAt(heads, <i32>ctz(slots));
    const change = head.speed * seconds;
    const to = head.time + change;
    if (head.isQuietAt(to)) {
      head.time = to;
      head.addMove(change, hasAdvanced, isInTick);
    } else {
      others |= slots & -slots;
    }
  } while ((slots &= slots - 1));
  return others;
}

/**
 * Advances one layer of the nodes that `listSet` would list. The log at `out` has room for what they may
 * pass. Returns its new end.
 */
export function advanceSet(
  address: usize,
  layer: i32,
  set: usize,
  start: i32,
  end: i32,
  isInTick: bool,
  hasAdvanced: bool,
  sums: usize,
  out: usize,
): usize {
  rig = address;
  table = tableOf(address);
  keeps = hasAdvanced;
  counts = isInTick;
  travels = sums;
  log = out;
  const heads = headsOf(address, layer);
  for (let group = start, ranked = 0; group < end; group += 64) {
    const slots = load<u64>(set + (group >> 3));
    if (!slots) continue;
    let others = stepQuiet(held(heads + group * R.PLAY_BYTES), slots);
    for (; others; others &= others - 1) {
      const node = lowestSlot(group, others);
      const rank = ranked + <i32>popcnt(slots & (others - 1) & ~others);
      const head = headAt(heads, node);
      if (head.isFading) stepFade(head, fadeOf(address, layer, node), node, rank);
      else if (head.bits) step(head, node, rank, head.weight, true);
    }
    ranked += <i32>popcnt(slots);
  }
  return log;
}
