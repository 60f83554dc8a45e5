// Poses a model twice, by three.js and by worldmatrix, and measures how far they differ.

import { AnimationMixer, Group, LoopOnce, Quaternion, Vector3 } from "three";
import { Scene, Skin } from "worldmatrix";
import { fromObject3D } from "worldmatrix/three";

/** Shares of a clip's duration. Those outside 0 to 1 loop. */
const MOMENTS = [0, 0.013, 0.137, 0.31, 0.503, 0.677, 0.871, 0.997, 2.43, -0.29];

const WEIGHTS = [0, 0.2, 0.5, 0.7, 1];

/** The largest gap between matrices, each as a share of its largest entry, or of 1 if that is more. */
function gapBetween(actual, expected) {
  let worst = actual.length === expected.length ? 0 : Infinity;
  for (let at = 0; at < expected.length; at += 16) {
    const matrix = Array.from(expected.slice(at, at + 16));
    const size = Math.max(1, ...matrix.map(Math.abs));
    worst = Math.max(worst, ...matrix.map((value, i) => Math.abs(actual[at + i] - value) / size));
  }
  return worst;
}

function farthestVertex(mesh) {
  const vertex = new Vector3();
  let farthest = 0;
  for (let i = 0; i < mesh.geometry.attributes.position.count; i++) {
    mesh.getVertexPosition(i, vertex).applyMatrix4(mesh.matrixWorld);
    farthest = Math.max(farthest, vertex.length());
  }
  return farthest;
}

/** three.js's slerp needs keys of unit length, which those that a file stores as bytes are not. */
function withUnitKeys(animation) {
  const copy = animation.clone();
  for (const track of copy.tracks) {
    if (!track.name.endsWith(".quaternion") || track.getValueSize() !== 4) continue;
    for (let at = 0; at < track.values.length; at += 4)
      new Quaternion().fromArray(track.values, at).normalize().toArray(track.values, at);
  }
  return copy;
}

/** One instance at the origin, beside the object that it was made from. */
export function twins(object, animations) {
  const model = fromObject3D(object, animations);
  const scene = new Scene({ space: "3d", rotationMode: "quaternion" });
  const tops = scene.instantiate(model.prefab, 2).slice(1);
  const stage = new Group().add(object);
  const objects = [];
  object.traverse((each) => objects.push(each));
  const skins = objects
    .filter((each) => each.isSkinnedMesh)
    .map(({ skeleton }) => ({
      skeleton,
      skin: new Skin({
        joints: skeleton.bones.map((bone) => model.offsetOf(bone)),
        inverseBindMatrices: skeleton.boneInverses.flatMap((matrix) => matrix.elements),
      }),
    }));

  /** The worst gaps as both are posed now, and how far three.js's vertices are from the top. */
  function measure({ withReach = true } = {}) {
    // three.js would take a quaternion's length as a scale.
    for (const each of objects) each.quaternion.normalize();
    stage.updateMatrixWorld(true);
    const worlds = objects.map((each) =>
      gapBetween(
        scene.node(tops[0] + model.offsetOf(each)).getWorldMatrix(),
        each.matrixWorld.elements,
      ),
    );
    const palettes = skins.map(({ skeleton, skin }) => {
      skeleton.update();
      return gapBetween(skin.palettes(scene, tops), skeleton.boneMatrices);
    });
    const meshes = objects.filter((each) => withReach && each.isMesh);
    const reach = Math.max(0, ...meshes.map(farthestVertex));
    return { world: Math.max(...worlds), palette: Math.max(0, ...palettes), reach };
  }
  return { model, scene, tops, measure };
}

/** The worst of `measure` at rest, through every clip, and after `rest` has undone each. */
export function compareWithThree(object, animations) {
  const { model, scene, tops, measure } = twins(object, animations);
  const results = [measure()];
  animations.forEach((animation, i) => {
    const mixer = new AnimationMixer(object);
    const action = mixer.clipAction(withUnitKeys(animation)).setLoop(LoopOnce).play();
    action.paused = true;
    for (const moment of MOMENTS) {
      action.time = (moment - Math.floor(moment)) * animation.duration;
      mixer.update(0);
      // Morph tracks are not carried over, so they are no part of the reach.
      object.traverse((each) => each.morphTargetInfluences?.fill(0));
      model.clips[i].apply(scene, tops, moment * animation.duration);
      results.push(measure());
    }
    action.stop();
    model.rest.apply(scene, tops, 0);
    results.push(measure());
  });
  const worst = (name) => Math.max(...results.map((result) => result[name]));
  const { cullRadius } = scene.node(tops[0]);
  scene.dispose();
  const poses = results.length;
  return {
    model,
    poses,
    cullRadius,
    world: worst("world"),
    palette: worst("palette"),
    reach: worst("reach"),
  };
}

/** The worst gap in a cross-fade, from each clip to each other, at several weights. */
export function compareFades(object, animations) {
  const { model, scene, tops, measure } = twins(object, animations);
  const { clips, rest } = model;
  const mixer = new AnimationMixer(object);
  const actions = animations.map((each) => mixer.clipAction(withUnitKeys(each)));
  let [fade, fades] = [0, 0];
  for (const from of clips.keys()) {
    for (const to of clips.keys()) {
      for (const weight of from === to ? [] : WEIGHTS) {
        const [early, late] = [0.871 * clips[from].duration, 0.31 * clips[to].duration];
        mixer.stopAllAction();
        Object.assign(actions[from].play(), { time: early, weight: 1 - weight });
        Object.assign(actions[to].play(), { time: late, weight });
        mixer.update(0);
        clips[from].apply(scene, tops, early, { rest });
        clips[to].apply(scene, tops, late, { weight, rest });
        const { world, palette } = measure({ withReach: false });
        [fade, fades] = [Math.max(fade, world, palette), fades + 1];
      }
    }
  }
  mixer.stopAllAction();
  scene.dispose();
  return { fade, fades };
}
