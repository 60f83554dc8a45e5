// Starting and stopping clips, and taking what nodes play to and from the rows of abi/plays.ts.

import { getFloat, getInt } from "../abi/access";
import * as P from "../abi/plays";
import * as R from "../abi/rigs";
import {
  Fade,
  fadeOf,
  heavierClip,
  motionAt,
  periodOf,
  placeOf,
  Play,
  playAt,
  playsOf,
  resolve,
  shareOf,
  within,
} from "./state";

/** Starts a new fade, from the shares that the clips have now. */
function beginFade(play: Play, fade: Fade, seconds: f32): void {
  const progress = play.has(P.FADING) ? min<f32>(fade.elapsed / fade.length, 1) : 1;
  for (let place = 0; place < 3; place++)
    fade.setShare(place, shareOf(play, fade, place, progress));
  fade.elapsed = 0;
  fade.length = seconds;
}

/** Makes room in place 0. The faintest clip goes, and the others take over its share. */
function makeRoom(play: Play, fade: Fade): void {
  let faintest = 2;
  for (let place = 1; place >= 0; place--)
    if (fade.share(place) < fade.share(faintest)) faintest = place;
  const all = fade.share(0) + fade.share(1) + fade.share(2);
  const factor: f32 = fade.share(faintest) > 0 ? all / (all - fade.share(faintest)) : 1;
  for (let place = 2; place > 0; place--) {
    const from = place <= faintest ? place - 1 : place;
    fade.older(place).copy(placeOf(play, fade, from));
    fade.older(place).bits &= ~(P.FADING | P.STOPPED);
    fade.setShare(place, fade.share(from) * factor);
  }
}

/** A clip is rewound at its present speed. A new one must not take it outside what this tick has passed. */
function limitRewind(rig: usize, play: Play, speed: f32): void {
  const share = play.speed / speed;
  if (share < 1) play.age = min(play.age, <f32>load<f64>(rig, R.RIG_TICK)) * max<f32>(share, 0);
}

/**
 * Plays a motion on the nodes of a list, of which −1 is skipped. `given` says which options count for a node
 * that carries on. `times` is of float64, and the speeds and weights are of float32.
 */
export function playListed(
  rig: usize,
  layer: i32,
  list: usize,
  count: i32,
  motion: i32,
  given: i32,
  loops: bool,
  seconds: f32,
  times: usize,
  speeds: usize,
  weights: usize,
): void {
  const plays = playsOf(rig, layer);
  const period = periodOf(motionAt(rig, motion));
  for (let i = 0; i < count; i++) {
    const node = getInt(list, i);
    if (node < 0) continue;
    const play = playAt(plays, node);
    const starts = play.motion != motion || play.has(P.ENDED | P.STOPPED);
    if (starts) {
      if (seconds > 0) {
        const fade = fadeOf(rig, layer, node);
        beginFade(play, fade, seconds);
        makeRoom(play, fade);
      }
      play.describe(motion, 0, seconds > 0 ? P.FADING : 0);
    }
    if (starts || given & R.GIVES_LOOP) play.bits = (play.bits & ~P.LOOPS) | (loops ? P.LOOPS : 0);
    if (!starts && given & R.GIVES_SPEED) limitRewind(rig, play, getFloat(speeds, i));
    if (starts || given & R.GIVES_SPEED) play.speed = getFloat(speeds, i);
    if (starts || given & R.GIVES_WEIGHT) play.weight = getFloat(weights, i);
    if (given & R.GIVES_TIME) {
      const time = within(load<f64>(times + (i << 3)), period, play.has(P.LOOPS));
      play.time = time == period && play.has(P.LOOPS) ? 0 : time;
    } else if (starts) {
      play.time = play.speed < 0 ? period : 0;
    }
    if (starts || given & R.GIVES_TIME) play.age = 0;
    if (!starts || load<usize>(motionAt(rig, motion), R.MOTION_CLIP)) continue;
    resolve(rig, motion, i);
    play.setLead(heavierClip());
  }
}

export function stopListed(rig: usize, layer: i32, list: usize, count: i32, seconds: f32): void {
  const plays = playsOf(rig, layer);
  for (let i = 0; plays && i < count; i++) {
    const node = getInt(list, i);
    const play = playAt(plays, node);
    if (node < 0 || !play.bits) continue;
    if (seconds == 0) {
      play.bits = 0;
    } else if (!play.has(P.STOPPED)) {
      beginFade(play, fadeOf(rig, layer, node), seconds);
      play.bits |= P.STOPPED | P.FADING;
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
      const play = playAt(playsOf(rig, layer), node);
      if (!playsOf(rig, layer) || !play.bits) continue;
      const fade = fadeOf(rig, layer, node);
      const isFading = play.has(P.FADING);
      for (let place = 0, end = isFading ? 3 : 1; place < end; place++) {
        if (place && fade.share(place) == 0) continue;
        const each = placeOf(play, fade, place);
        put(row, P.ROW_NODE, node);
        put(row, P.ROW_LAYER, layer);
        put(row, P.ROW_PLACE, place);
        put(row, P.ROW_MOTION, each.motion);
        put(row, P.ROW_LEAD, each.lead);
        put(row, P.ROW_FLAGS, each.bits & (P.LOOPS | P.ENDED | P.STOPPED | P.FADING));
        put(row, P.ROW_TIME, each.time);
        put(row, P.ROW_SPEED, each.speed);
        put(row, P.ROW_WEIGHT, each.weight);
        put(row, P.ROW_AGE, each.age);
        put(row, P.ROW_SHARE, place || play.has(P.STOPPED) ? fade.share(place) : 0);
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
    if (!motion) continue;
    const play = playAt(playsOf(rig, layer), node);
    if (place && !play.has(P.FADING)) continue;
    const fade = fadeOf(rig, layer, node);
    const each = placeOf(play, fade, place);
    each.describe(motion, <i32>get(row, P.ROW_LEAD), <i32>get(row, P.ROW_FLAGS));
    each.speed = <f32>get(row, P.ROW_SPEED);
    each.weight = <f32>get(row, P.ROW_WEIGHT);
    each.age = <f32>get(row, P.ROW_AGE);
    each.time = get(row, P.ROW_TIME);
    // The clip of that name may have another duration by now.
    const period = periodOf(motionAt(rig, motion));
    if (!each.has(P.ENDED)) each.time = within(each.time, period, each.has(P.LOOPS));
    else each.time = each.speed > 0 ? max(each.time, period) : min(each.time, 0);
    if (!play.has(P.FADING)) continue;
    fade.setShare(place, <f32>get(row, P.ROW_SHARE));
    if (place) continue;
    fade.setShare(1, 0);
    fade.setShare(2, 0);
    fade.elapsed = <f32>get(row, P.ROW_ELAPSED);
    fade.length = <f32>get(row, P.ROW_LENGTH);
  }
}
