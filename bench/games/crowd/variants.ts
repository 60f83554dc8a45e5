// The crowd with worldmatrix, as games vary it. Each returns its frame.

import { Clip } from "worldmatrix";
import { seeded } from "../../random.js";
import { type Settings, timeOf } from "./game.js";
import type { Rig } from "./rig.js";
import { createCrowd, REUSE } from "./with-library.js";

type Frame = () => Float32Array;

/** Every character is part of the way from one clip to another, by a weight of its own. */
export function crossFading(settings: Settings, other: Rig): Frame {
  const { rig, count } = settings;
  const { scene, skin, tops } = createCrowd(settings);
  const [walk, run] = [new Clip(rig.tracks), new Clip(other.tracks)];
  const times = new Float32Array(count);
  const options = { weight: times.map((_, i) => 0.05 + ((i * 0.37) % 0.9)) };
  let frame = 0;
  return () => {
    frame++;
    for (let i = 0; i < count; i++) times[i] = timeOf(i, frame, rig.duration);
    walk.apply(scene, tops, times);
    run.apply(scene, tops, times, options);
    return skin.palettes(scene, tops, REUSE);
  };
}

/** Each character plays one of the rigs' clips: its neighbours', or if `mixed` one at random. */
export function withManyClips(settings: Settings, rigs: Rig[], mixed: boolean): Frame {
  const { scene, skin, tops } = createCrowd(settings);
  const random = seeded(3);
  const choices = Array.from(tops, (_, i) =>
    Math.floor((mixed ? random() : i / tops.length) * rigs.length),
  );
  const groups = rigs.map((rig, k) => {
    const players = tops.filter((_, i) => choices[i] === k);
    return { clip: new Clip(rig.tracks), players, times: new Float32Array(players.length) };
  });
  let frame = 0;
  return () => {
    frame++;
    for (const { clip, players, times } of groups) {
      for (let i = 0; i < times.length; i++) times[i] = timeOf(i, frame, clip.duration);
      clip.apply(scene, players, times);
    }
    return skin.palettes(scene, tops, REUSE);
  };
}

/**
 * Only those in view, which are `share` of them, are animated. They stand in the order of their slots,
 * or else all of them roam the field in no order.
 */
export function partlyInView(settings: Settings, share: number, roam: boolean): Frame {
  const { rig, count } = settings;
  const { scene, skin, tops } = createCrowd(settings);
  const clip = new Clip(rig.tracks);
  const field = 100_000;
  const random = seeded(4);
  const places = Float32Array.from(tops, (_, i) => field * (roam ? random() : i / count));
  // Seen from above, a strip of the field from x = 0.
  const view = [2 / (share * field), 0, 0, 0, 0, 0, 1e-3, 0, 0, 1e-3, 0, 0, -1, 0, 0, 1];
  const [props, times] = [{ x: places }, new Float32Array(count)];
  const options = { out: new Uint32Array(count) };
  scene.setEach(tops, props);
  let frame = 0;
  return () => {
    const step = ++frame % 2 ? 1 : -1;
    if (roam) {
      for (let i = 0; i < count; i++) places[i] += step;
      scene.setEach(tops, props);
    }
    const seen = scene.inView(view, options);
    if (Math.abs(seen.length / count - share) > 0.1 * share)
      throw new Error(`${seen.length} of ${count} are in view`);
    for (let i = 0; i < seen.length; i++) times[i] = timeOf(seen[i], frame, rig.duration);
    clip.apply(scene, seen, times.subarray(0, seen.length));
    return skin.palettes(scene, seen, REUSE);
  };
}
