// The crowd with worldmatrix, as games vary it. Each returns its frame.

import { Clip, Scene } from "worldmatrix";
import { seeded } from "../../random.js";
import { MIXES, type Mix, mixingOptions } from "../mixes.js";
import type { Character } from "./character.js";
import type { Settings } from "./game.js";
import { createCrowd, optionsFor, REUSE, STEP } from "./with-library.js";

type Frame = () => Float32Array;

/** Every character mixes its walk with the other's clip, over the whole body. */
export function mixing(settings: Settings, other: Character, mix: Mix): Frame {
  const scene = new Scene(optionsFor(settings));
  const clips = [new Clip(other.tracks, { name: "run" })];
  const { rig, nodes, time, frame } = createCrowd(settings, scene, {
    clips,
    ...mixingOptions(scene, mix),
  });
  MIXES[mix](scene, rig, nodes, time);
  return frame;
}

/** Each character plays one of the others' clips: its neighbours', or if `mixed` one at random. */
export function withManyClips(settings: Settings, others: Character[], mixed: boolean): Frame {
  const clips = others.map(({ tracks }, k) => new Clip(tracks, { name: `${k}` }));
  const { rig, nodes, time, frame } = createCrowd(settings, undefined, { clips });
  const random = seeded(3);
  nodes.forEach((node, i) => {
    const choice = Math.floor((mixed ? random() : i / nodes.length) * clips.length);
    rig.play([node], `${choice}`, { time: time[i] });
  });
  return frame;
}

/**
 * Only those in view, which are `share` of them, get palettes. They stand in the order of their slots,
 * or else all of them roam the field in no order.
 */
export function partlyInView(settings: Settings, share: number, roam: boolean): Frame {
  const { count } = settings;
  const { scene, rig, skin, nodes } = createCrowd(settings);
  const field = 100_000;
  const random = seeded(4);
  const places = Float32Array.from(nodes, (_, i) => field * (roam ? random() : i / count));
  // Seen from above, a strip of the field from x = 0.
  const view = [2 / (share * field), 0, 0, 0, 0, 0, 1e-3, 0, 0, 1e-3, 0, 0, -1, 0, 0, 1];
  const props = { x: places };
  const options = { out: new Uint32Array(count) };
  scene.setEach(nodes, props);
  let frame = 0;
  return () => {
    const step = ++frame % 2 ? 1 : -1;
    if (roam) {
      for (let i = 0; i < count; i++) places[i] += step;
      scene.setEach(nodes, props);
    }
    rig.advance(STEP);
    const seen = scene.inView(view, options);
    if (Math.abs(seen.length / count - share) > 0.1 * share)
      throw new Error(`${seen.length} of ${count} are in view`);
    return rig.palettes(seen, skin, REUSE);
  };
}
