// Readies a model for the battle: the page's own, or one from a file.

import * as THREE from "three";
import { Scene } from "worldmatrix";
import { fromObject3D, type Model } from "worldmatrix/three";
import { buildSword, SWORD_LENGTH } from "./character.js";
import type { Source } from "./glb.js";

/** The longest side of a character, in world units. */
const SIZE = 2;
const SAMPLES = 24;

/** What a clip for each role is likely to be called, the likeliest first. */
const ROLES = {
  idle: [/^idle$/i, /idle|stand|survey/i, /./],
  walk: [/walk/i],
  run: [/run/i],
  attack: [/attack|punch|chop|slash|kick/i],
  fall: [/death|dying|die|fall/i],
};

/** For each role a place in the clips, or −1. */
export type Roles = Record<keyof typeof ROLES, number>;

export interface Cast {
  /** Scaled to `SIZE`, with its centre at the origin. */
  object: THREE.Object3D;
  animations: THREE.AnimationClip[];
  model: Model;
  roles: Roles;
  /** A name that no clip has. */
  blendName: string;
  /** For each clip, how far one cycle of it walks. */
  strides: number[];
  /** The height of its centre when it stands on the ground. */
  lift: number;
  /** An attack moves this and what is under it. */
  torso: THREE.Object3D;
  /** An empty hand that can strike, and a sword at the scale that it needs there. */
  hand?: THREE.Object3D;
  sword: THREE.Object3D;
  /** Of a sphere about its centre that holds it and the sword. */
  radius: number;
}

/** Follows the low joint that swings furthest, and takes the speed at which it moves back. */
function measure(
  { prefab, clips, rest }: Model,
  lift: number,
): { strides: number[]; reach: number } {
  const scene = new Scene({ space: "3d", rotationMode: "quaternion" });
  const tops = scene.instantiate(prefab, SAMPLES);
  const strides = clips.map((clip) => {
    clip.apply(
      scene,
      tops,
      Array.from(tops, (_, i) => (i * clip.duration) / SAMPLES),
      { rest },
    );
    let [swing, stride] = [0.1 * SIZE, 0];
    for (let offset = 1; offset < prefab.nodeCount; offset++) {
      const path = Array.from(tops, (top) => scene.node(top + offset).getWorldPosition());
      const z = path.map((point) => point.z);
      if (Math.min(...path.map(({ y }) => y)) > 0.1 * SIZE - lift) continue;
      const range = Math.max(...z) - Math.min(...z);
      const back = z.map((now, i) => now - z[(i + 1) % SAMPLES]).filter((step) => step > 0);
      if (range > swing) [swing, stride] = [range, (range * SAMPLES) / back.length];
    }
    return stride;
  });
  const reach = scene.node(tops[0]).cullRadius;
  scene.dispose();
  return { strides, reach };
}

export function castOf({ scene, animations }: Source): Cast {
  const object = new THREE.Group().add(scene);
  object.updateMatrixWorld();
  const box = new THREE.Box3().setFromObject(object, true);
  const size = box.getSize(new THREE.Vector3());
  const scale = SIZE / Math.max(...size);
  if (!Number.isFinite(scale)) throw new Error("It has no mesh to draw.");
  object.scale.setScalar(scale);
  box.getCenter(object.position).multiplyScalar(-scale);
  const bones: THREE.Object3D[] = [];
  object.traverse((each) => {
    each.castShadow = true;
    if (each instanceof THREE.Bone) bones.push(each);
  });

  const model = fromObject3D(object, animations);
  const names = model.clips.map(({ name }) => name);
  const placeOf = (patterns: RegExp[]) =>
    patterns.map((each) => names.findIndex((name) => each.test(name))).find((i) => i >= 0) ?? -1;
  const roles = Object.fromEntries(
    Object.entries(ROLES).map(([role, all]) => [role, placeOf(all)]),
  ) as Roles;
  let blendName = "move";
  while (names.includes(blendName)) blendName += "'";

  const torso = bones.find(({ name }) => /spine|chest|torso|abdomen/i.test(name)) ?? object;
  const right = bones.find(({ name }) => /right.?hand|(hand|palm\d?).?r$/i.test(name));
  const hand = roles.attack < 0 || right?.getObjectByProperty("isMesh", true) ? undefined : right;
  const sword = buildSword();
  sword.scale.setScalar(1 / (Math.abs(hand?.getWorldScale(new THREE.Vector3()).x ?? 1) || 1));
  const lift = (scale * size.y) / 2;
  const { strides, reach } = measure(model, lift);
  const radius = reach + SWORD_LENGTH;
  return { object, animations, model, roles, blendName, strides, lift, torso, hand, sword, radius };
}

/** What `fromObject3D` left out, in a sentence. */
export function omissionsOf({ skipped }: Model): string {
  const tracks = skipped.filter((line) => line.startsWith("track ")).length;
  const counts = Object.entries({ "animation track": tracks, object: skipped.length - tracks });
  const kinds = counts.flatMap(([kind, count]) =>
    count > 0 ? `${count} ${kind}${count > 1 ? "s" : ""}` : [],
  );
  return skipped.length > 0 ? `Left out: ${kinds.join(" and ")}. The first is ${skipped[0]}.` : "";
}

/** Frees what three.js has put on the GPU for an object and its descendants. */
export function release(object: THREE.Object3D): void {
  object.traverse((each) => {
    if (!(each instanceof THREE.Mesh)) return;
    each.geometry.dispose();
    for (const material of [each.material].flat()) {
      for (const value of Object.values(material))
        if (value instanceof THREE.Texture) value.dispose();
      material.dispose();
    }
  });
}
