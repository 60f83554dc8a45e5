import { Clip, Prefab, Rig, Scene } from "worldmatrix";

export const ramp = (node, property, from, to, duration = 1) => ({
  node,
  property,
  times: [0, duration],
  values: [from, to],
});
export const key = (node, property, value) => ({
  node,
  property,
  times: [0],
  values: [value].flat(),
});

/** Two parts side by side. `x(node, part)` is how far a part is from its node. */
export function simpleRig(tracksByName, options = {}, scene = new Scene()) {
  const prefab = new Prefab([
    {},
    { name: "arm", width: 2, height: 2 },
    { name: "leg", x: 7, width: 2, height: 2 },
  ]);
  const clips = Object.entries(tracksByName).map(([name, tracks]) => new Clip(tracks, { name }));
  const rig = new Rig(scene, { name: "simple", prefab, clips, ...options });
  const x = (node, part = "arm") => rig.matrices([node], part)[4] - rig.matrices([node], 0)[4];
  return { scene, rig, x };
}
