// The meshes of a model, and where their matrices lie in an instance's palette.

import {
  DetachedBindMode,
  type InstancedMesh,
  type Material,
  Matrix4,
  type Mesh,
  type Object3D,
  type SkinnedMesh,
} from "three";
import { SceneError } from "../errors.js";
import { type Joints, labelOf } from "./joints.js";

export interface Binding {
  /** The place of its first bone in the palette. */
  readonly firstBone: number;
  readonly boneCount: number;
  readonly bindMatrix: Matrix4;
  readonly isDetached: boolean;
}

export interface Part {
  readonly mesh: Mesh;
  readonly offset: number;
  /** The place of the mesh's own world matrix in the palette. */
  readonly place: number;
  readonly binding?: Binding;
}

/** One place in the palette, which holds `world · inverse` for the node at `offset`. */
export interface Place {
  readonly offset: number;
  readonly inverse: Matrix4;
}

export interface Rig {
  readonly parts: Part[];
  readonly places: Place[];
}

const NOT_DRAWN = ["isLight", "isCamera", "isLine", "isPoints", "isSprite", "isBatchedMesh"];

/** Why an object that three.js would use is only a node here. */
function reasonToSkip(object: Object3D): string | undefined {
  if (NOT_DRAWN.some((kind) => kind in object)) return "only its node is kept";
  if ("isLOD" in object) return "no level is chosen by distance";
  if (!(object as Mesh).isMesh) return undefined;
  const { geometry, material, isInstancedMesh } = object as InstancedMesh;
  if (isInstancedMesh || "isInstancedBufferGeometry" in geometry) return "it is instanced already";
  const isForeign = (each?: Material) =>
    each && ("isRawShaderMaterial" in each || "isNodeMaterial" in each);
  if ([material].flat().some(isForeign)) return "its material is a raw shader or a node material";
  return undefined;
}

function bonesOf(mesh: SkinnedMesh, joints: Joints): Place[] {
  const refuse = (problem: string): never => {
    throw new SceneError("INVALID_ARGUMENT", `fromObject3D: ${labelOf(mesh)} ${problem}`);
  };
  const { skeleton, geometry } = mesh;
  if (!skeleton) refuse("has no skeleton; call its bind() first");
  if (!geometry.hasAttribute("skinIndex") || !geometry.hasAttribute("skinWeight"))
    refuse("needs the attributes skinIndex and skinWeight");
  return skeleton.bones.map((bone, i) => ({
    offset:
      joints.get(bone)?.offset ??
      refuse(
        `has bone ${i} outside the object; pass an object that holds both the mesh and its ` +
          "bones, and copy a model with SkeletonUtils.clone",
      ),
    inverse: skeleton.boneInverses[i].clone(),
  }));
}

/** Adds what it leaves out to `skipped`. */
export function readRig(joints: Joints, skipped: string[]): Rig {
  const parts: Part[] = [];
  const places: Place[] = [];
  const skeletons = new Map<string, number>();

  function bind(mesh: SkinnedMesh): Binding {
    const bones = bonesOf(mesh, joints);
    // Loaders often give each mesh a skeleton of its own, with the same contents.
    const key = bones.map(({ offset, inverse }) => [offset, inverse.elements]).join();
    const firstBone = skeletons.get(key) ?? places.push(...bones) - bones.length;
    skeletons.set(key, firstBone);
    const isDetached = mesh.bindMode === DetachedBindMode;
    return { firstBone, boneCount: bones.length, bindMatrix: mesh.bindMatrix.clone(), isDetached };
  }

  for (const { object, offset } of joints.values()) {
    const mesh = object as SkinnedMesh;
    const reason = reasonToSkip(object);
    if (reason) skipped.push(`${labelOf(object)}: ${reason}`);
    if (reason || !mesh.isMesh || !mesh.geometry.hasAttribute("position")) continue;
    const binding = mesh.isSkinnedMesh ? bind(mesh) : undefined;
    parts.push({ mesh, offset, binding, place: places.length });
    places.push({ offset, inverse: new Matrix4() });
  }
  // A model with nothing to draw still has its tops checked.
  if (places.length === 0) places.push({ offset: 0, inverse: new Matrix4() });
  return { parts, places };
}
