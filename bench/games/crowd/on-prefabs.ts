// The crowd as instances of a prefab, whose bones are nodes. Its palettes have 16 floats a joint.

import { Clip, Scene, Skin } from "worldmatrix";
import { placeOf, prefabOf, type Settings, timeOf } from "./game.js";

const REUSE = { reuse: true };

export function onPrefabs({ character, count }: Settings): () => Float32Array {
  const capacity = count * character.nodes.length;
  const scene = new Scene({ space: "3d", rotationMode: "quaternion", capacity });
  const { joints, inverseBindMatrices } = character;
  const skin = new Skin({ joints, inverseBindMatrices });
  const clip = new Clip(character.tracks);
  const tops = scene.instantiate(prefabOf(character), count);
  tops.forEach((top, i) => scene.setNodes(top, 1, placeOf(i)));
  const times = new Float32Array(count);
  let frame = 0;
  return () => {
    frame++;
    for (let i = 0; i < count; i++) times[i] = timeOf(i, frame, character.duration);
    clip.apply(scene, tops, times);
    return skin.palettes(scene, tops, REUSE);
  };
}
