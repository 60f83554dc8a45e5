// Readies a model for both crowds: the page's own, or one from a file.

import * as THREE from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { Scene } from "worldmatrix";
import { fromObject3D, type Model } from "worldmatrix/three";
import { buildSword, SWORD_LENGTH } from "./character.js";

/** The longest side of a character, in world units. */
export const SIZE = 2;

interface Source {
  scene: THREE.Object3D;
  animations: THREE.AnimationClip[];
}

export interface Cast {
  /** Scaled to `SIZE`, with its centre at the origin. */
  object: THREE.Object3D;
  animations: THREE.AnimationClip[];
  model: Model;
  /** The height of its centre when it stands on the ground. */
  lift: number;
  hand: THREE.Object3D;
  /** At the scale that it needs as a child of `hand`. */
  sword: THREE.Object3D;
  /** Of a sphere about its centre that holds it and the sword. */
  radius: number;
}

/** A right hand, or any hand, or else the last bone or object. */
function handOf(object: THREE.Object3D): THREE.Object3D {
  const all: THREE.Object3D[] = [];
  object.traverse((each) => all.push(each));
  const bones = all.filter((each) => each instanceof THREE.Bone);
  const hands = bones.filter(({ name }) => /hand|palm|wrist/i.test(name));
  const right = hands.find(({ name }) => /right|R$/i.test(name));
  return right ?? hands.at(0) ?? bones.at(-1) ?? all[all.length - 1];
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
  object.traverse((each) => (each.castShadow = true));

  const model = fromObject3D(object, animations);
  const hand = handOf(object);
  const sword = buildSword();
  sword.scale.setScalar(1 / (Math.abs(hand.getWorldScale(new THREE.Vector3()).x) || 1));
  const radius = reachOf(model) + SWORD_LENGTH;
  return { object, animations, model, lift: (scale * size.y) / 2, hand, sword, radius };
}

function reachOf({ prefab }: Model): number {
  const scene = new Scene({ space: "3d", capacity: prefab.nodeCount });
  const { cullRadius } = scene.node(scene.instantiate(prefab, 1)[0]);
  scene.dispose();
  return cullRadius;
}

export async function readGlb(file: File): Promise<Source> {
  if ((await file.slice(0, 4).text()) !== "glTF")
    throw new Error("It is not a .glb file. Export it as binary glTF, with everything embedded.");
  const manager = new THREE.LoadingManager().setURLModifier((url) => {
    if (/^(blob|data):/.test(url)) return url;
    throw new Error(`It needs another file, ${url}. Export it with everything embedded.`);
  });
  const loader = new GLTFLoader(manager).setMeshoptDecoder(MeshoptDecoder);
  const gltf = await loader.parseAsync(await file.arrayBuffer(), "").catch((error: Error) => {
    if (/DRACO|KTX2/.test(error.message))
      throw new Error("This page has no decoder for Draco or KTX2. Export it without them.");
    throw new Error(`three.js could not read it: ${error.message}`);
  });
  if (!gltf.scene) throw new Error("It has no scene.");
  return gltf;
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
