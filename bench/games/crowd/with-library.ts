// The crowd with worldmatrix.

import { Clip, Prefab, Scene, Skin } from "worldmatrix";
import { placeOf, type Settings, timeOf } from "./game.js";

/** Covers the generated rigs in every pose. */
const CULL_RADIUS = 200;

export const REUSE = { reuse: true };

type CrowdScene = Scene<"3d", "quaternion">;

export const optionsFor = ({ rig, count }: Settings) =>
  ({ space: "3d", rotationMode: "quaternion", capacity: count * rig.nodes.length }) as const;

export function createCrowd(
  settings: Settings,
  scene: CrowdScene = new Scene(optionsFor(settings)),
) {
  const { rig, count } = settings;
  const prefab = new Prefab(
    rig.nodes.map(({ parent, pose: [x, y, z, qx, qy, qz, qw, scaleX, scaleY, scaleZ] }) => ({
      ...(parent >= 0 ? { parent } : { cullRadius: CULL_RADIUS }),
      ...{ x, y, z, quaternion: { x: qx, y: qy, z: qz, w: qw }, scaleX, scaleY, scaleZ },
    })),
  );
  const skin = new Skin({ joints: rig.joints, inverseBindMatrices: rig.inverseBindMatrices });
  const tops = scene.instantiate(prefab, count);
  tops.forEach((top, i) => scene.setNodes(top, 1, placeOf(i)));
  return { scene, skin, tops };
}

export function withLibrary(settings: Settings, given?: CrowdScene): () => Float32Array {
  const { rig, count } = settings;
  const { scene, skin, tops } = createCrowd(settings, given);
  const clip = new Clip(rig.tracks);
  const times = new Float32Array(count);
  let frame = 0;
  return () => {
    frame++;
    for (let i = 0; i < count; i++) times[i] = timeOf(i, frame, rig.duration);
    clip.apply(scene, tops, times);
    return skin.palettes(scene, tops, REUSE);
  };
}
