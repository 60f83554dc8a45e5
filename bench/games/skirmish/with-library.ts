// The skirmish with worldmatrix: a Rig for each kind.

import { type Packed, Rig } from "worldmatrix";
import { type Mix, MIXES, mixingOptions } from "../mixes.js";
import * as game from "./game.js";

const { FRAMES_A_CLIP, FRAMES_A_FADE, STEP, CLIPS, PART_COUNTS } = game;
const CYCLE = 2 * FRAMES_A_CLIP;
const FADE = { fade: FRAMES_A_FADE * STEP };

function createArmies({ count, shown }: game.Settings, mix?: Mix) {
  const field = game.createField(PART_COUNTS.length * count, shown);
  const { scene, parent, scatter } = field;
  const armies = PART_COUNTS.map((parts) => {
    const options = { name: `${parts}`, ...game.createKind(parts), ...mixingOptions(scene, mix) };
    const rig = new Rig(scene, options);
    return { rig, nodes: scatter(rig.spawn(count, { parent })) };
  });
  return { ...field, armies };
}

export function withLibrary(settings: game.Settings): () => Packed {
  const { armies, move, pack } = createArmies(settings);
  /** For each kind and each frame of the cycle, those who start to walk in it. */
  const starters = armies.map(({ nodes }) =>
    Array.from({ length: CYCLE }, (_, at) => nodes.filter((_, i) => (at + i) % CYCLE === 0)),
  );
  function animate(frame: number) {
    for (let kind = 0; kind < armies.length; kind++) {
      const { rig } = armies[kind];
      rig.advance(STEP);
      rig.play(starters[kind][frame % CYCLE], CLIPS[0], FADE);
      rig.play(starters[kind][(frame + FRAMES_A_CLIP) % CYCLE], CLIPS[1], FADE);
    }
  }
  for (let early = 1; early <= CYCLE; early++) animate(early);
  let frame = 0;
  return () => {
    animate(++frame);
    for (let kind = 0; kind < armies.length; kind++) move(armies[kind].nodes, frame);
    return pack();
  };
}

/** Everyone walks, and with a `mix` runs too, all the time. */
export function steady(settings: game.Settings, mix?: Mix): () => Packed {
  const { scene, armies, move, pack } = createArmies(settings, mix);
  for (const { rig, nodes } of armies) {
    const time = Float64Array.from(nodes, (_, i) => (0.618 * i) % 1);
    rig.play(nodes, "walk", { time });
    if (mix) MIXES[mix](scene, rig, nodes, time);
  }
  let frame = 0;
  return () => {
    frame++;
    for (const { rig, nodes } of armies) {
      rig.advance(STEP);
      move(nodes, frame);
    }
    return pack();
  };
}
