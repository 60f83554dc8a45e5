// Generated three.js models and clips, for the tests in Node and in the browser.

import * as THREE from "three";
import { seeded } from "../support/random.js";

/** A tube along y, from 0 to `boneCount`, whose every ring is shared between two bones. */
export function limbGeometry(boneCount) {
  const geometry = new THREE.CylinderGeometry(0.3, 0.4, boneCount, 8, 2 * boneCount);
  const { position } = geometry.translate(0, boneCount / 2, 0).attributes;
  const [indices, weights] = [[], []];
  for (let i = 0; i < position.count; i++) {
    const along = THREE.MathUtils.clamp(position.getY(i) - 0.5, 0, boneCount - 1);
    const bone = Math.floor(along);
    indices.push(bone, Math.min(bone + 1, boneCount - 1), 0, 0);
    weights.push(1 - (along - bone), along - bone, 0, 0);
  }
  geometry.setAttribute("skinIndex", new THREE.Uint16BufferAttribute(indices, 4));
  return geometry.setAttribute("skinWeight", new THREE.Float32BufferAttribute(weights, 4));
}

/** A chain of bones, NAME0 and up, and a mesh NAME that is bound to it where it stands. */
export function addLimb(parent, name, { boneCount = 3, material, bindMode = "attached" } = {}) {
  const mesh = new THREE.SkinnedMesh(limbGeometry(boneCount), material);
  const bones = Array.from({ length: boneCount }, () => new THREE.Bone());
  bones.forEach((bone, i) => {
    bone.name = name + i;
    bone.position.y = Math.min(i, 1);
    (bones[i - 1] ?? parent).add(bone);
  });
  parent.add(Object.assign(mesh, { name, bindMode }));
  parent.updateWorldMatrix(true, true);
  mesh.bind(new THREE.Skeleton(bones));
  return { mesh, bones };
}

export function turn(x, y, z) {
  return new THREE.Quaternion().setFromEuler(new THREE.Euler(x, y, z));
}

/** Four limbs, in both bind modes, and rigid boxes, on a tree of stretched and mirrored nodes. */
export function randomRig(seed) {
  const random = seeded(seed);
  const between = (low, high) => low + (high - low) * random();
  const numbers = (count, low, high) => Array.from({ length: count }, () => between(low, high));
  const objects = [Object.assign(new THREE.Group(), { name: "rig" })];
  const anyObject = () => objects[Math.floor(random() * objects.length)];
  for (let i = 0; i < 8; i++) {
    const object = i % 2 ? new THREE.Mesh(new THREE.BoxGeometry()) : new THREE.Group();
    object.name = `node${i}`;
    object.position.fromArray(numbers(3, -2, 2));
    object.quaternion.copy(turn(...numbers(3, -3, 3)));
    object.scale.fromArray(numbers(3, 0.7, 1.3));
    if (i % 3 === 0) object.scale.setComponent(i / 3, -between(0.7, 1.3));
    anyObject().add(object);
    objects.push(object);
  }
  for (const [i, bindMode] of ["attached", "detached", "attached", "detached"].entries())
    objects.push(...addLimb(anyObject(), `limb${i}_`, { boneCount: 2 + i, bindMode }).bones);

  const makers = {
    position: () => numbers(3, -2, 2),
    scale: () => numbers(3, 0.7, 1.3),
    quaternion: () => turn(...numbers(3, -3, 3)).toArray(),
  };
  const animations = [THREE.InterpolateLinear, THREE.InterpolateDiscrete].map((mode, i) => {
    const tracks = objects.flatMap(({ name }) =>
      Object.entries(makers).flatMap(([property, make]) => {
        if (random() < 0.6) return [];
        const times = numbers(Math.ceil(between(0, 5)), 0, 2).sort();
        const Track = THREE[`${property === "quaternion" ? "Quaternion" : "Vector"}KeyframeTrack`];
        return new Track(`${name}.${property}`, times, times.flatMap(make), mode);
      }),
    );
    return new THREE.AnimationClip(`clip${i}`, -1, tracks);
  });
  return { object: objects[0], animations };
}
