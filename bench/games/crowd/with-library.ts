// The crowd with worldmatrix: one Rig.

import { Clip, Rig, type RigOptions, Scene, Skin } from "worldmatrix";
import { placeOf, prefabOf, type Settings, timeOf } from "./game.js";

export const STEP = 1 / 60;
export const REUSE = { reuse: true };

export const optionsFor = ({ count }: Settings) =>
  ({ space: "3d", rotationMode: "quaternion", capacity: count }) as const;

/** Everyone plays "walk". `more` has further clips, and whatever else a variant needs. */
export function createCrowd(
  settings: Settings,
  scene = new Scene(optionsFor(settings)),
  more: Partial<RigOptions> = {},
) {
  const { character, count } = settings;
  const { joints, inverseBindMatrices, tracks, duration } = character;
  const clips = [new Clip(tracks, { name: "walk" }), ...(more.clips ?? [])];
  const rig = new Rig(scene, { ...more, name: "walker", prefab: prefabOf(character), clips });
  const skin = new Skin({ joints, inverseBindMatrices });
  const nodes = rig.spawn(count);
  nodes.forEach((node, i) => scene.setNodes(node, 1, placeOf(i)));
  const time = Float64Array.from(nodes, (_, i) => timeOf(i, 0, duration));
  rig.play(nodes, "walk", { time });
  function frame(): Float32Array {
    rig.advance(STEP);
    return rig.palettes(nodes, skin, REUSE);
  }
  return { scene, rig, skin, nodes, time, frame };
}
