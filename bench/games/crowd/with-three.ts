// The crowd with three.js: an AnimationMixer and a Skeleton for each character.

import * as THREE from "three";
import { placeOf, type Settings, timeOf } from "./game.js";

/** The frame gives each character's palette. */
export function withThree({ character, count }: Settings): () => Float32Array[] {
  const tracks = character.tracks.map(({ node, property, times, values }) => {
    const Track =
      property === "quaternion" ? THREE.QuaternionKeyframeTrack : THREE.VectorKeyframeTrack;
    return new Track(`node${node}.${property}`, times, values);
  });
  const clip = new THREE.AnimationClip("walk", character.duration, tracks);
  const binds = character.joints.map((_, j) =>
    new THREE.Matrix4().fromArray(character.inverseBindMatrices, 16 * j),
  );
  const scene = new THREE.Scene();
  const characters = Array.from({ length: count }, (_, i) => {
    const bones = character.nodes.map(({ pose }, k) => {
      const bone = new THREE.Bone();
      bone.name = `node${k}`;
      bone.position.fromArray(pose);
      bone.quaternion.fromArray(pose, 3);
      bone.scale.fromArray(pose, 7);
      return bone;
    });
    character.nodes.forEach(({ parent }, k) => (bones[parent] ?? scene).add(bones[k]));
    Object.assign(bones[0].position, placeOf(i));
    const mixer = new THREE.AnimationMixer(bones[0]);
    mixer.clipAction(clip).play().time = timeOf(i, 0, character.duration);
    const joints = character.joints.map((joint) => bones[joint]);
    return { mixer, skeleton: new THREE.Skeleton(joints, binds) };
  });
  const palettes = characters.map(({ skeleton }) => skeleton.boneMatrices as Float32Array);
  return () => {
    for (const { mixer } of characters) mixer.update(1 / 60);
    scene.updateMatrixWorld();
    for (const { skeleton } of characters) skeleton.update();
    return palettes;
  };
}
