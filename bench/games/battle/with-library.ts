// The battle with worldmatrix.

import * as THREE from "three";
import { Rig, Scene, Skin } from "worldmatrix";
import { fromObject3D, InstancedModel } from "worldmatrix/three";
import { ATTACK_WEIGHT, COUNT, type Game, hasteOf, phaseOf, placeOf, STEP } from "./game.js";
import { HAND, type Knight, TORSO } from "./knight.js";

export function withLibrary({ object, animations }: Knight) {
  const model = fromObject3D(object, animations);
  const [walk, run, attack] = model.clips;
  const scene = new Scene({ space: "3d", rotationMode: "quaternion" });
  const haste = scene.column("haste", Float32Array);
  const rig = new Rig(scene, {
    ...{ name: "knight", prefab: model.prefab, clips: model.clips },
    blends: { move: { by: haste, clips: { [walk.name]: 0, [run.name]: 1 } } },
    layers: { arms: { mask: [TORSO] } },
  });
  const knights = rig.spawn(COUNT);
  const each = (of: (i: number) => number) => Array.from(knights, (_, i) => of(i));
  scene.setEach(knights, {
    ...{ x: each((i) => placeOf(i).x), z: each((i) => placeOf(i).z) },
    tint: each((i) => (i % 2 ? 0xff8080 : 0x8080ff)),
    columns: { haste: each(hasteOf) },
  });
  rig.play(knights, "move", { time: each(phaseOf) });
  rig.play(knights, attack.name, {
    layer: "arms",
    weight: ATTACK_WEIGHT,
    time: each((i) => phaseOf(i) * attack.duration),
  });

  const crowd = new InstancedModel(scene, model, { rig });
  const camera = new THREE.PerspectiveCamera(70, 2, 1, 2000);
  camera.position.set(105, 120, -60);
  camera.lookAt(105, 0, 80);
  const draw = () => crowd.draw(camera);
  draw();
  const last = crowd.children.map(
    (mesh) => (mesh as THREE.Mesh<THREE.InstancedBufferGeometry>).geometry,
  );
  if (!last.some(({ instanceCount }) => instanceCount === COUNT))
    throw new Error("some are out of view");

  const game: Game = {
    run() {
      rig.advance(STEP);
      draw();
    },
    handOf: (i) => [...rig.matrices([knights[i]], HAND).subarray(12, 15)],
  };

  /** The palettes of the model's first skeleton, and nothing else. */
  function palettesAlone(): () => unknown {
    const { skeleton } = object.getObjectByProperty("isSkinnedMesh", true) as THREE.SkinnedMesh;
    const skin = new Skin({
      joints: skeleton.bones.map((bone) => model.offsetOf(bone)),
      inverseBindMatrices: skeleton.boneInverses.flatMap(({ elements }) => elements),
    });
    const options = { reuse: true };
    return () => rig.palettes(knights, skin, options);
  }
  return { ...game, crowd, draw, palettesAlone };
}
