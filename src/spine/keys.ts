// Chooses when to sample an animation, and which samples become keys.

import type * as Spine from "@esotericsoftware/spine-core";
import { fail } from "../checks.js";
import { near } from "./affine.js";
import type { Poser, Sample } from "./poser.js";
import { CALL, type Puppet } from "./puppet.js";

const MAX_SECONDS = 600;
const MAX_SAMPLES = 200_000;
/** A thirtieth of a second with more jumps is rounding noise, as Spine has under a scale of 0. */
const MAX_JUMPS = 100;
/** A little off the middle, where whole turns and symmetric curves would hide. */
const SPLIT = 0.4472;
/** A time multiplied by this is earlier, but the same in float32. Between the two, a clip jumps. */
const JUST_BEFORE = 1 - 2 ** -30;

function refuseAnimation({ name }: Spine.Animation, fault: string): never {
  fail("INVALID_ARGUMENT", CALL, `animation '${name}' ${fault}`);
}

/** Every key, every frame of a sequence, and thirty more a second. */
export function timesOf({ runtime }: Puppet, animation: Spine.Animation): number[] {
  const { duration, timelines } = animation;
  if (!(duration >= 0 && duration <= MAX_SECONDS))
    refuseAnimation(animation, `lasts ${duration} seconds, and the limit is ${MAX_SECONDS}`);
  const times = new Set([duration]);
  const addEvery = (step: number, from: number, to: number) => {
    for (let k = 0; from + k * step < to; k++) times.add(Math.fround(from + k * step));
  };
  addEvery(1 / 30, 0, duration);
  for (const timeline of timelines) {
    const { frames } = timeline;
    for (let at = 0; at < frames.length; at += timeline.getFrameEntries()) {
      times.add(frames[at]);
      if (!(timeline instanceof runtime.SequenceTimeline && frames[at + 2] > 0)) continue;
      addEvery(
        Math.max(frames[at + 2], 1e-3),
        frames[at],
        Math.min(frames[at + 3] ?? duration, duration),
      );
    }
  }
  return [...times].filter((time) => time >= 0 && time <= duration).sort((a, b) => a - b);
}

/** Samples so close that a straight line joins each to the next, and all that steps is found. */
export function samplesOf(poser: Poser, animation: Spine.Animation): Sample[] {
  const samples = [poser.sample(animation, 0)];
  const unwind = (from: Sample, { values }: Sample) => {
    for (let at = 2; at < 6 * poser.parents.length; at += 6)
      values[at] = near(values[at], from.values[at]);
  };
  const add = (sample: Sample) => {
    unwind(samples[samples.length - 1], sample);
    if (samples.push(sample) > MAX_SAMPLES)
      refuseAnimation(animation, `needs over ${MAX_SAMPLES} samples; give a larger tolerance`);
  };
  let jumps = 0;
  const refine = (b: Sample, outerError: number): void => {
    if (jumps > MAX_JUMPS) return;
    const a = samples[samples.length - 1];
    const time = Math.fround(a.time + SPLIT * (b.time - a.time));
    if (time <= a.time || time >= b.time || b.time - a.time < 1e-8) {
      // As close as times get. Any difference is a jump, which a clip must not be seen to cross.
      if (a.time < b.time * JUST_BEFORE && b.time === Math.fround(b.time))
        add({ ...a, time: b.time * JUST_BEFORE });
      jumps++;
      return add(b);
    }
    const middle = poser.sample(animation, time);
    unwind(a, middle);
    unwind(middle, b);
    const looksAlike = ({ pictures, ranks }: Sample) =>
      a.pictures.every((picture, i) => picture === pictures[i] && a.ranks[i] === ranks[i]);
    const error = looksAlike(middle) && looksAlike(b) ? poser.error(a, b, middle) : Infinity;
    // One sample can be on the line by chance, so the span around this one must have been near too.
    if (error < 0.4 && outerError < 1.6) {
      add(middle);
      add(b);
    } else {
      refine(middle, error);
      refine(b, error);
    }
  };
  for (const time of timesOf(poser.puppet, animation).slice(1)) {
    const end = poser.sample(animation, time * JUST_BEFORE);
    const start = samples.length;
    jumps = 0;
    refine(end, Infinity);
    if (jumps > MAX_JUMPS) {
      const errors = samples
        .splice(start)
        .map((noise) => poser.error(samples[start - 1], end, noise));
      poser.losses.note("jitter", animation.name, -1, Math.max(...errors) * poser.tolerance);
      add(end);
    }
    add(poser.sample(animation, time));
  }
  return samples;
}

/** The few samples whose straight lines pass within the tolerance of all the others. */
export function keysOf(poser: Poser, samples: readonly Sample[]): Sample[] {
  const spans = (from: number, to: number): boolean => {
    if (to >= samples.length) return false;
    for (let i = from + 1; i < to; i++)
      if (poser.error(samples[from], samples[to], samples[i]) > 1) return false;
    return true;
  };
  const keys = [samples[0]];
  for (let from = 0; from < samples.length - 1;) {
    let length = 1;
    while (spans(from, from + 2 * length)) length *= 2;
    for (let step = length / 2; step >= 1; step /= 2)
      if (spans(from, from + length + step)) length += step;
    keys.push(samples[(from += length)]);
  }
  return keys;
}
