// Starting and stopping clips, and taking what nodes play to and from the rows of abi/plays.ts.

import { getFloat, getInt } from "../abi/access";
import * as M from "../abi/motions";
import * as P from "../abi/plays";
import * as R from "../abi/rigs";
import { bakedOf, leadOf, periodOf, resolveBlend, tableOf, within } from "./motions";
import {
  Fade,
  fadeOf,
  FADING,
  Head,
  headAt,
  headsOf,
  placeOf,
  PLAY_FLAGS,
  STEADY,
  STOPPING,
  weightOf,
} from "./state";

/** The call's fade, rounded down, so that the steps that add up to it, or to half of it, get there. */
function lengthOf(table: usize): f32 {
  const seconds = load<f64>(table, M.CLOCK_STEP);
  return reinterpret<f32>(reinterpret<i32>(<f32>seconds) - <i32>(<f64>(<f32>seconds) > seconds));
}

/** Starts a new fade, from the weights that the clips have now, and had at the tick's start. */
function beginFade(table: usize, head: Head, fade: Fade, length: f32): void {
  const tick = load<f64>(table, M.CLOCK_TICK);
  const isFading = head.isFading;
  const now = isFading ? fade.progressAt(table, 0) : <f32>1;
  const then = isFading ? fade.progressAt(table, tick) : <f32>1;
  const share = fade.excessShareAt(table, tick);
  for (let place = 0; place < 3; place++) {
    const play = placeOf(head, fade, place);
    const before = weightOf(head, fade, place, then, share);
    play.weight = weightOf(head, fade, place, now, 0);
    fade.setExcess(place, before - play.weight);
    if (place && play.weight == 0 && fade.excess(place) == 0) play.bits = 0;
  }
  fade.elapsed = 0;
  fade.length = length;
}

/** The factor by which the others take over a weight. */
function takeover(all: f32, dropped: f32): f32 {
  return dropped > 0 && dropped < all ? all / (all - dropped) : 1;
}

/** Makes room in place 0. The faintest clip goes, and the others take over its weight. */
function makeRoom(head: Head, fade: Fade): void {
  let faintest = 2;
  let all: f32 = 0;
  let allBefore: f32 = 0;
  for (let place = 2; place >= 0; place--) {
    const weight = placeOf(head, fade, place).weight;
    const least = placeOf(head, fade, faintest).weight;
    if (weight < least || (weight == least && fade.excess(place) < fade.excess(faintest)))
      faintest = place;
    all += weight;
    allBefore += weight + fade.excess(place);
  }
  const dropped = placeOf(head, fade, faintest).weight;
  const factor = takeover(all, dropped);
  const factorBefore = takeover(allBefore, dropped + fade.excess(faintest));
  for (let place = 2; place > 0; place--) {
    const from = place <= faintest ? place - 1 : place;
    const play = fade.older(place);
    play.copy(placeOf(head, fade, from));
    const before = min<f32>(max<f32>((play.weight + fade.excess(from)) * factorBefore, 0), 1);
    play.weight = min<f32>(play.weight * factor, 1);
    fade.setExcess(place, before - play.weight);
  }
  fade.setExcess(0, 0);
}

/**
 * Plays a motion on the nodes of a list, of which −1 is skipped. `given` says which options count for a node
 * that carries on. The float64 `times` are followed by the speeds, and then the weights, as float32.
 */
export function playListed(
  rig: usize,
  layer: i32,
  list: usize,
  count: i32,
  motion: i32,
  given: i32,
  loops: bool,
  times: usize,
): void {
  const speeds = times + (count << 3);
  const weights = speeds + (count << 2);
  const table = tableOf(rig);
  const period = periodOf(table, motion);
  const length = lengthOf(table);
  for (let i = 0; i < count; i++) {
    const node = getInt(list, i);
    if (node < 0) continue;
    const head = headAt(headsOf(rig, layer), node);
    const starts = head.motion != motion || head.has(P.ENDED) || head.isStopping;
    if (starts) {
      if (length > 0) {
        const fade = fadeOf(rig, layer, node);
        beginFade(table, head, fade, length);
        makeRoom(head, fade);
      }
      head.describe(motion, 0);
      head.enter(
        length > 0 ? FADING : STEADY,
        bakedOf(table, motion) ? 0 : leadOf(motion, resolveBlend(rig, table, motion, i)),
      );
    }
    const speed = starts || given & M.GIVES_SPEED ? getFloat(speeds, i) : head.speed;
    const isLoop = starts || given & M.GIVES_LOOP ? loops : head.has(P.LOOPS);
    // It may not be quiet for as long now.
    if (given & M.GIVES_TIME || speed * head.speed <= 0 || isLoop != head.has(P.LOOPS))
      head.enter(head.phase, head.lead);
    // Its speed no longer says when in the tick it started.
    if (speed != head.speed && head.moved != 0) head.setFlag(P.LATE, false);
    head.speed = speed;
    head.setFlag(P.LOOPS, isLoop);
    if (starts || given & M.GIVES_WEIGHT) head.weight = getFloat(weights, i);
    if (given & M.GIVES_TIME) {
      const time = within(load<f64>(times + (i << 3)), period, isLoop);
      head.time = time == period && isLoop ? 0 : abs(time);
    } else if (starts) {
      head.time = speed < 0 ? period : 0;
    } else continue;
    head.moved = 0;
    head.setFlag(P.FROM_END, false);
    head.setFlag(P.LATE, load<f64>(table, M.CLOCK_TICK) > 0);
  }
}

export function stopListed(rig: usize, layer: i32, list: usize, count: i32, fades: bool): void {
  const heads = headsOf(rig, layer);
  const length = fades ? lengthOf(tableOf(rig)) : 0;
  for (let i = 0; heads && i < count; i++) {
    const node = getInt(list, i);
    const head = headAt(heads, node);
    if (node < 0 || !head.bits) continue;
    if (length == 0) {
      head.clear();
    } else if (!head.isStopping) {
      beginFade(tableOf(rig), head, fadeOf(rig, layer, node), length);
      head.enter(STOPPING, 0);
    }
  }
}


@inline
function put(row: usize, place: i32, value: f64): void {
  store<f64>(row + (place << 3), value);
}


@inline
function get(row: usize, place: i32): f64 {
  return load<f64>(row + (place << 3));
}

/** Writes rows for the nodes of a list: up to three for each layer. Returns where they end. */
export function saveRows(rig: usize, list: usize, count: i32, row: usize): usize {
  for (let i = 0; i < count; i++) {
    const node = getInt(list, i);
    for (let layer = 0; layer < load<i32>(rig, R.RIG_LAYER_COUNT); layer++) {
      if (!headsOf(rig, layer)) continue;
      const head = headAt(headsOf(rig, layer), node);
      const fade = fadeOf(rig, layer, node);
      const isFading = head.isFading;
      for (let place = 0, end = isFading ? 3 : 1; place < end; place++) {
        const play = placeOf(head, fade, place);
        if (!play.bits) continue;
        const stopped = !place && head.isStopping ? P.STOPPED : 0;
        put(row, P.ROW_NODE, node);
        put(row, P.ROW_LAYER, layer);
        put(row, P.ROW_PLACE, place);
        put(row, P.ROW_MOTION, play.motion);
        put(row, P.ROW_LEAD, place ? 0 : head.lead);
        put(row, P.ROW_FLAGS, ((<i32>play.bits) & PLAY_FLAGS) | stopped);
        put(row, P.ROW_TIME, play.time);
        put(row, P.ROW_SPEED, play.speed);
        put(row, P.ROW_WEIGHT, play.weight);
        put(row, P.ROW_MOVED, play.moved);
        put(row, P.ROW_EXCESS, isFading ? fade.excess(place) : 0);
        put(row, P.ROW_ELAPSED, isFading && !place ? fade.elapsed : 0);
        put(row, P.ROW_LENGTH, isFading && !place ? fade.length : 0);
        row += P.ROW_SIZE * 8;
      }
    }
  }
  return row;
}

/** Takes such rows for layers that are in use and play nothing. One whose motion is 0 is left out. */
export function loadRows(rig: usize, row: usize, end: usize): void {
  for (; row < end; row += P.ROW_SIZE * 8) {
    const node = <i32>get(row, P.ROW_NODE);
    const layer = <i32>get(row, P.ROW_LAYER);
    const place = <i32>get(row, P.ROW_PLACE);
    const motion = <i32>get(row, P.ROW_MOTION);
    const flags = <i32>get(row, P.ROW_FLAGS);
    const length = <f32>get(row, P.ROW_LENGTH);
    if (!motion) continue;
    const head = headAt(headsOf(rig, layer), node);
    const fade = fadeOf(rig, layer, node);
    if (place && !head.bits) continue;
    if (!place) {
      const phase = flags & P.STOPPED ? STOPPING : length > 0 ? FADING : STEADY;
      head.enter(phase, <i32>get(row, P.ROW_LEAD));
    }
    if (length > 0) {
      memory.fill(changetype<usize>(fade), 0, R.FADE_BYTES);
      fade.elapsed = get(row, P.ROW_ELAPSED);
      fade.length = length;
    }
    if (head.isFading) fade.setExcess(place, <f32>get(row, P.ROW_EXCESS));
    const play = placeOf(head, fade, place);
    play.describe(motion, flags & PLAY_FLAGS);
    play.speed = <f32>get(row, P.ROW_SPEED);
    play.weight = <f32>get(row, P.ROW_WEIGHT);
    play.moved = <f32>get(row, P.ROW_MOVED);
    // The clip of that name may have another duration by now.
    const time = get(row, P.ROW_TIME);
    const period = periodOf(tableOf(rig), motion);
    if (!play.has(P.ENDED)) play.time = within(time, period, play.has(P.LOOPS));
    else play.time = play.speed > 0 ? max(time, period) : min(time, 0);
  }
}
