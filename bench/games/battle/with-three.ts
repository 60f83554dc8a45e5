// The battle with three.js alone, and with @three.ez/instanced-mesh.

import { InstancedMesh2 } from "@three.ez/instanced-mesh";
import * as THREE from "three";
import { clone } from "three/addons/utils/SkeletonUtils.js";
import { ATTACK_WEIGHT, COUNT, type Game, hasteOf, phaseOf, placeOf, STEP } from "./game.js";
import { HAND, type Knight, TORSO } from "./knight.js";

const skinnedIn = (object: THREE.Object3D) =>
  object.getObjectsByProperty("isSkinnedMesh", true) as THREE.SkinnedMesh[];

/** A mixer has no masks, so the attack is cut down to the torso's tracks. */
function clipsOf({ object, animations: [walk, run, attack] }: Knight): THREE.AnimationClip[] {
  const torso = object.getObjectByName(TORSO);
  const half = ({ duration, tracks }: THREE.AnimationClip, isUpper: boolean) =>
    new THREE.AnimationClip(
      "",
      duration,
      tracks.filter(({ name }) => !!torso?.getObjectByName(name.split(".")[0]) === isUpper),
    );
  return [
    half(walk, false),
    half(run, false),
    half(walk, true),
    half(run, true),
    half(attack, true),
  ];
}

/** Returns what poses the object as knight `i` is after some seconds. */
function poserOf(object: THREE.Object3D, clips: THREE.AnimationClip[]) {
  const mixer = new THREE.AnimationMixer(object);
  const actions = clips.map((clip) => mixer.clipAction(clip).play());
  return (i: number, seconds: number) => {
    const haste = hasteOf(i);
    const share =
      (phaseOf(i) + seconds / THREE.MathUtils.lerp(clips[0].duration, clips[1].duration, haste)) %
      1;
    for (let k = 0; k < 4; k++) {
      actions[k].time = share * clips[k].duration;
      actions[k].weight = (k % 2 ? haste : 1 - haste) * (k < 2 ? 1 : 1 - ATTACK_WEIGHT);
    }
    actions[4].time = (phaseOf(i) * clips[4].duration + seconds) % clips[4].duration;
    actions[4].weight = ATTACK_WEIGHT;
    mixer.update(0);
  };
}

/** A clone and a mixer for each knight, whose meshes share one skeleton. */
export function withThree(knight: Knight): Game {
  const [stage, clips] = [new THREE.Scene(), clipsOf(knight)];
  const actors = Array.from({ length: COUNT }, (_, i) => {
    const body = clone(knight.object);
    const [{ skeleton }, ...others] = skinnedIn(body);
    for (const mesh of others) mesh.skeleton = skeleton;
    Object.assign(body.position, placeOf(i));
    stage.add(body);
    return { skeleton, pose: poserOf(body, clips) };
  });
  let seconds = 0;
  return {
    run() {
      seconds += STEP;
      actors.forEach(({ pose }, i) => pose(i, seconds));
      stage.updateMatrixWorld();
      for (const { skeleton } of actors) skeleton.update();
    },
    handOf: (i) =>
      stage.children[i].getObjectByName(HAND)?.matrixWorld.elements.slice(12, 15) ?? [],
  };
}

/** One mixer poses one skeleton for each knight in turn. The knight must be one mesh. */
export function withInstancedMesh(knight: Knight): Game {
  const [{ geometry, material, skeleton }] = skinnedIn(knight.object);
  const pose = poserOf(knight.object, clipsOf(knight));
  const mesh = new InstancedMesh2(geometry, material, { capacity: COUNT });
  mesh.initSkeleton(skeleton);
  mesh.addInstances(COUNT, ({ position }, i) => Object.assign(position, placeOf(i)));
  let seconds = 0;
  return {
    run() {
      seconds += STEP;
      for (let i = 0; i < COUNT; i++) {
        pose(i, seconds);
        mesh.setBonesAt(i);
      }
    },
    handOf(i) {
      const hand = skeleton.bones.findIndex(({ name }) => name === HAND);
      const palette = new THREE.Matrix4().fromArray(
        mesh.boneTexture?.image.data as Float32Array,
        16 * (i * skeleton.bones.length + hand),
      );
      const world = palette
        .multiply(skeleton.boneInverses[hand].clone().invert())
        .premultiply(mesh.getMatrixAt(i));
      return world.elements.slice(12, 15);
    },
  };
}
