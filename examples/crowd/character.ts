// The page's own character and its sword, made with three.js alone.

import * as THREE from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";

type Triple = [number, number, number];

/** Each bone: its name, its parent, where it is from there, and the size, centre and colour of its box. */
type Limb = [string, string, Triple, Triple, Triple, string];

const [COAT, SKIN, CLOTH] = ["#ffffff", "#ffe2c8", "#8a8a99"];

const sideOf = (side: string, x: number): Limb[] => [
  [`${side}Arm`, "Chest", [0.33 * x, 0.48, 0], [0.15, 0.36, 0.16], [0, -0.12, 0], COAT],
  [`${side}Forearm`, `${side}Arm`, [0, -0.3, 0], [0.13, 0.3, 0.14], [0, -0.13, 0], COAT],
  [`${side}Hand`, `${side}Forearm`, [0, -0.34, 0], [0.12, 0.13, 0.12], [0, 0, 0], SKIN],
  [`${side}Thigh`, "Hips", [0.12 * x, -0.06, 0], [0.19, 0.44, 0.2], [0, -0.2, 0], CLOTH],
  [`${side}Shin`, `${side}Thigh`, [0, -0.42, 0], [0.16, 0.42, 0.17], [0, -0.18, 0], CLOTH],
  [`${side}Foot`, `${side}Shin`, [0, -0.42, 0], [0.17, 0.1, 0.3], [0, 0, 0.06], "#2b2f4a"],
];

const LIMBS: Limb[] = [
  ["Hips", "", [0, 0.95, 0], [0.44, 0.2, 0.24], [0, 0, 0], CLOTH],
  ["Chest", "Hips", [0, 0.08, 0], [0.5, 0.56, 0.28], [0, 0.28, 0], COAT],
  ["Head", "Chest", [0, 0.58, 0], [0.3, 0.32, 0.3], [0, 0.18, 0], SKIN],
  ...sideOf("Left", 1),
  ...sideOf("Right", -1),
];

/** The top of a hanging limb follows the bone above as well, so that the joint bends. */
function boxOf([, parent, , size, centre, colour]: Limb, bone: number): THREE.BufferGeometry {
  const box = new THREE.BoxGeometry(...size).translate(...centre);
  const above = Math.max(
    0,
    LIMBS.findIndex(([name]) => name === parent),
  );
  const vertices = Array.from({ length: box.attributes.position.count }, (_, i) => i);
  const share = (i: number) => (centre[1] < 0 && box.attributes.position.getY(i) > 0 ? 0.3 : 0);
  const set = (name: string, itemSize: number, of: (i: number) => number[]) =>
    box.setAttribute(name, new THREE.Float32BufferAttribute(vertices.flatMap(of), itemSize));
  set("color", 3, () => new THREE.Color(colour).toArray());
  set("skinIndex", 4, () => [bone, above, 0, 0]);
  return set("skinWeight", 4, (i) => [1 - share(i), share(i), 0, 0]);
}

/** A clip, from each bone's turn and the height of the hips at an angle of the cycle. */
function clipOf(
  name: string,
  duration: number,
  turns: Record<string, (a: number) => Triple>,
  bob: (a: number) => number,
) {
  const times = Array.from({ length: 17 }, (_, i) => (duration * i) / 16);
  const keys = (of: (a: number) => number[]) =>
    times.flatMap((time) => of((2 * Math.PI * time) / duration));
  const tracks = Object.entries(turns).map(([bone, turn]) => {
    const values = keys((a) => [
      ...new THREE.Quaternion().setFromEuler(new THREE.Euler(...turn(a))),
    ]);
    return new THREE.QuaternionKeyframeTrack(`${bone}.quaternion`, times, values);
  });
  const hips = new THREE.VectorKeyframeTrack(
    "Hips.position",
    times,
    keys((a) => [0, bob(a), 0]),
  );
  return new THREE.AnimationClip(name, duration, [...tracks, hips]);
}

function animations(): THREE.AnimationClip[] {
  const { sin, cos, max, min } = Math;
  const gait = (name: string, duration: number, swing: number) =>
    clipOf(
      name,
      duration,
      {
        Head: (a) => [0, -0.25 * swing * sin(a), 0],
        Chest: (a) => [0.3 * swing * swing, 0.25 * swing * sin(a), 0],
        LeftThigh: (a) => [-swing * sin(a), 0, 0],
        RightThigh: (a) => [swing * sin(a), 0, 0],
        LeftShin: (a) => [1.5 * swing * max(0, cos(a)), 0, 0],
        RightShin: (a) => [1.5 * swing * max(0, -cos(a)), 0, 0],
        LeftArm: (a) => [swing * sin(a), 0, 0.1],
        RightArm: (a) => [-0.6 * swing * sin(a), 0, -0.1],
        LeftForearm: () => [-0.3 - swing, 0, 0],
        RightForearm: () => [-0.8, 0, 0],
      },
      (a) => 0.95 - 0.05 * swing * (1 - cos(2 * a)),
    );
  const raised = (a: number) => (a < Math.PI ? sin(a) ** 0.5 : 0.3 * sin(a));
  const attack = clipOf(
    "Attack",
    0.8,
    {
      Chest: (a) => [-0.4 * raised(a), -0.5 * raised(a), 0],
      RightArm: (a) => [-0.7 - 2 * raised(a), 0, -0.1],
      RightForearm: () => [-0.3, 0, 0],
    },
    () => 0.95,
  );
  const down = (a: number) => min(1, (a / 5) ** 2);
  const fall = clipOf(
    "Fall",
    0.9,
    {
      Hips: (a) => [-1.55 * down(a), 0, 0],
      LeftArm: (a) => [0, 0, 1.2 * down(a)],
      RightArm: (a) => [0, 0, -0.9 * down(a)],
    },
    (a) => 0.95 - 0.8 * down(a),
  );
  return [gait("Idle", 2, 0.03), gait("Walk", 1, 0.45), gait("Run", 0.65, 0.9), attack, fall];
}

export function buildCharacter(): { scene: THREE.Object3D; animations: THREE.AnimationClip[] } {
  const scene = new THREE.Group();
  const bones = LIMBS.map(([name, parent, position]) => {
    const bone = Object.assign(new THREE.Bone(), { name });
    bone.position.set(...position);
    (scene.getObjectByName(parent) ?? scene).add(bone);
    return bone;
  });
  scene.updateMatrixWorld();
  const boxes = LIMBS.map((limb, i) => boxOf(limb, i).applyMatrix4(bones[i].matrixWorld));
  const material = new THREE.MeshLambertMaterial({ vertexColors: true });
  const body = new THREE.SkinnedMesh(mergeGeometries(boxes), material);
  body.bind(new THREE.Skeleton(bones));
  return { scene: scene.add(body), animations: animations() };
}

export const SWORD_LENGTH = 0.9;

export function buildSword(): THREE.Mesh {
  const blade = new THREE.BoxGeometry(0.03, 0.08, SWORD_LENGTH).translate(0, 0, 0.35);
  const guard = new THREE.BoxGeometry(0.05, 0.26, 0.05).translate(0, 0, 0.1);
  const material = new THREE.MeshLambertMaterial({ color: "#ffffff" });
  return Object.assign(new THREE.Mesh(mergeGeometries([blade, guard]), material), {
    castShadow: true,
  });
}
