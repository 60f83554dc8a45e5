// Makes up a knight as artists export one: six skinned meshes on one skeleton, nine rigid ones on its
// bones, eighteen bones that move nothing, and tracks for every property of every bone.

import * as THREE from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import { seeded } from "../../random.js";

export interface Knight {
  object: THREE.Object3D;
  /** A walk, a run and an attack. */
  animations: THREE.AnimationClip[];
}

export const TORSO = "spine";
export const HAND = "handr";

const sides = (chain: (side: string) => string) => [chain("l"), chain("r")];

/** Chains of bones, each from the one that it hangs on. */
const LIMBS = [
  "root hips spine chest",
  "chest head",
  ...sides((s) => `chest upperarm${s} lowerarm${s} wrist${s} hand${s}`),
  ...sides((s) => `hips upperleg${s} lowerleg${s} foot${s} toes${s}`),
];
const OTHERS = [
  ...sides((s) => `hand${s} slot${s}`),
  ...sides((s) => `root toeRoll${s} heelRoll${s} footRoll${s} heelIK${s}`),
  ...sides((s) => `footRoll${s} footIK${s}`),
  ...sides((s) => `heelRoll${s} toeIK${s}`),
  ...["knee", "elbow", "hand"].flatMap((name) => sides((s) => `root ${name}IK${s}`)),
];
const HOLDERS = "slotl slotl slotl slotl slotl slotr slotr head chest".split(" ");

function skinned(geometry: THREE.BufferGeometry, bone: number): THREE.BufferGeometry {
  const fours = (first: number) =>
    Array.from({ length: 4 * geometry.attributes.position.count }, (_, i) => (i % 4 ? 0 : first));
  geometry.setAttribute("skinIndex", new THREE.Uint16BufferAttribute(fours(bone), 4));
  return geometry.setAttribute("skinWeight", new THREE.Float32BufferAttribute(fours(1), 4));
}

export function createKnight(): Knight {
  const random = seeded(8);
  const around = (reach: number) => reach * (2 * random() - 1);
  const bones = [Object.assign(new THREE.Bone(), { name: "root" })];
  const object = new THREE.Group().add(bones[0]);
  const boneOf = (name: string) => bones.findIndex((bone) => bone.name === name);
  for (const chain of [...LIMBS, ...OTHERS].map((each) => each.split(" "))) {
    for (let i = 1; i < chain.length; i++) {
      const bone = Object.assign(new THREE.Bone(), { name: chain[i] });
      bone.position.set(around(0.15), 0.25, around(0.1));
      bones[boneOf(chain[i - 1])].add(bone);
      bones.push(bone);
    }
  }
  object.updateMatrixWorld();

  const [skeleton, material] = [new THREE.Skeleton(bones), new THREE.MeshStandardMaterial()];
  const ball = () => new THREE.SphereGeometry(0.15, 16, 10);
  for (const chain of LIMBS) {
    const own = chain.split(" ").slice(1).map(boneOf);
    const pieces = own.map((i) => skinned(ball().applyMatrix4(bones[i].matrixWorld), i));
    const mesh = new THREE.SkinnedMesh(mergeGeometries(pieces), material);
    object.add(mesh);
    mesh.bind(skeleton, new THREE.Matrix4());
  }
  for (const name of HOLDERS)
    bones[boneOf(name)].add(new THREE.Mesh(ball(), material).translateY(around(0.2)));

  const animations = [1.07, 0.8, 1.07].map((duration, clip) => {
    const times = Array.from({ length: Math.round(30 * duration) + 1 }, (_, i) => i / 30);
    const tracks = bones.flatMap(({ name, position }) => {
      const swing = new THREE.Vector3(around(0.6), around(0.3), around(0.3));
      const waves = times.map((time) =>
        swing.clone().multiplyScalar(Math.sin((2 * Math.PI * time) / duration)),
      );
      const turns = waves.flatMap((wave) => [
        ...new THREE.Quaternion().setFromEuler(new THREE.Euler(...wave)),
      ]);
      const moves = /hips|IK/.test(name);
      const places = moves
        ? waves.flatMap((wave) => [...wave.multiplyScalar(0.1).add(position)])
        : [...position];
      return [
        new THREE.QuaternionKeyframeTrack(`${name}.quaternion`, times, turns),
        new THREE.VectorKeyframeTrack(`${name}.position`, moves ? times : [0], places),
        new THREE.VectorKeyframeTrack(`${name}.scale`, [0], [1, 1, 1]),
      ];
    });
    return new THREE.AnimationClip(["walk", "run", "attack"][clip], -1, tracks);
  });
  return { object, animations };
}

const meshesOf = (object: THREE.Object3D) =>
  object.getObjectsByProperty("isMesh", true) as THREE.SkinnedMesh[];

/** Turns a knight into one skinned mesh, without the bones and tracks that move nothing. */
export function merged({ object, animations }: Knight): Knight {
  object.updateMatrixWorld();
  const meshes = meshesOf(object);
  const { bones: all, boneInverses } = meshes.filter((mesh) => mesh.skeleton)[0].skeleton;
  const pieces = meshes.map((mesh) => {
    if (mesh.skeleton) return mesh.geometry.clone();
    const bone = all.indexOf(mesh.parent as THREE.Bone);
    return skinned(
      mesh.geometry.clone().applyMatrix4(boneInverses[bone].clone().invert().multiply(mesh.matrix)),
      bone,
    );
  });
  for (const { attributes } of pieces)
    attributes.skinIndex = new THREE.Uint16BufferAttribute(attributes.skinIndex.array, 4);
  const geometry = mergeGeometries(pieces);
  const [indices, weights] = [
    geometry.attributes.skinIndex.array,
    geometry.attributes.skinWeight.array,
  ];
  const used = new Set<THREE.Object3D>();
  indices.forEach((bone, i) => weights[i] > 0 && used.add(all[bone]));
  for (const bone of used) bone.traverseAncestors((each) => used.add(each));
  const bones = all.filter((bone) => used.has(bone));
  indices.set(indices.map((bone) => Math.max(0, bones.indexOf(all[bone]))));

  for (const each of [...meshes, ...all]) if (!used.has(each)) each.removeFromParent();
  const mesh = new THREE.SkinnedMesh(geometry, meshes[0].material);
  mesh.bind(
    new THREE.Skeleton(
      bones,
      bones.map((bone) => boneInverses[all.indexOf(bone)]),
    ),
    new THREE.Matrix4(),
  );
  for (const clip of animations)
    clip.tracks = clip.tracks.filter(({ name }) => object.getObjectByName(name.split(".")[0]));
  return { object: object.add(mesh), animations };
}

/** Gives the skinned meshes three levels of detail, on the one skeleton. */
export function withLevels({ object, animations }: Knight, distances: number[]): Knight {
  const meshes = meshesOf(object).filter((mesh) => mesh.skeleton);
  const lod = new THREE.LOD();
  meshes[0].parent?.add(lod);
  for (const distance of distances)
    lod.addLevel(new THREE.Group().add(...meshes.map((mesh) => mesh.clone())), distance);
  for (const mesh of meshes) mesh.removeFromParent();
  return { object, animations };
}
