// The meshes of a model, and the LODs that choose among them.

import {
  DetachedBindMode,
  type InstancedMesh,
  type Material,
  Matrix4,
  type Mesh,
  type Object3D,
  type SkinnedMesh,
} from "three";
import { fail } from "../checks.js";
import { isLod, type Joint, type Joints, labelOf } from "./joints.js";

/** A matrix that follows the joint at `offset`: that joint's world matrix times `bind`. */
export interface Place {
  readonly offset: number;
  readonly bind: Matrix4;
}

export interface Lod {
  readonly offset: number;
  readonly levels: readonly { distance: number; hysteresis: number }[];
}

export interface Part {
  readonly mesh: Mesh;
  readonly offset: number;
  /** Those of its skeleton, if it is skinned. */
  readonly bones?: readonly Place[];
  readonly bindMatrix: Matrix4;
  readonly isDetached: boolean;
  /** For each LOD above it, its number and the level that holds this mesh. */
  readonly levels: readonly (readonly [number, number])[];
}

export interface Contents {
  /** From offset 1. */
  readonly joints: readonly Joint[];
  readonly parts: readonly Part[];
  readonly lods: readonly Lod[];
  /** The top's `cullRadius`. */
  readonly reach: number;
}

const NOT_DRAWN = ["isLight", "isCamera", "isLine", "isPoints", "isSprite", "isBatchedMesh"];

/** Why an object that three.js would use is only a node here. */
function reasonToSkip(object: Object3D): string | undefined {
  if (NOT_DRAWN.some((kind) => kind in object)) return "only its node is kept";
  if (!(object as Mesh).isMesh) return undefined;
  const { geometry, material, isInstancedMesh } = object as InstancedMesh;
  if (isInstancedMesh || "isInstancedBufferGeometry" in geometry) return "it is instanced already";
  const isRaw = (each?: Material) => each && "isRawShaderMaterial" in each;
  return [material].flat().some(isRaw) ? "its material is a raw shader" : undefined;
}

function bonesOf(mesh: SkinnedMesh, joints: Joints): Place[] {
  const refuse = (problem: string): never =>
    fail("INVALID_ARGUMENT", "fromObject3D", `${labelOf(mesh)} ${problem}`);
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
    bind: skeleton.boneInverses[i].clone(),
  }));
}

/** Adds what it leaves out to `skipped`. */
export function readContents(joints: Joints, skipped: string[]): Omit<Contents, "reach"> {
  const parts: Part[] = [];
  const lods: Lod[] = [];
  const levelsOf = new Map<Object3D | null, Part["levels"]>();
  for (const { object, offset } of joints.values()) {
    const levels = levelsOf.get(object) ?? levelsOf.get(object.parent) ?? [];
    levelsOf.set(object, levels);
    if (isLod(object)) {
      const own = object.levels;
      own.forEach((level, i) => levelsOf.set(level.object, [...levels, [lods.length, i]]));
      lods.push({ offset, levels: own.map((level) => ({ ...level })) });
    }
    const mesh = object as SkinnedMesh;
    const reason = reasonToSkip(object);
    if (reason) skipped.push(`${labelOf(object)}: ${reason}`);
    if (reason || !mesh.isMesh || !mesh.geometry.hasAttribute("position")) continue;
    const bones = mesh.isSkinnedMesh ? bonesOf(mesh, joints) : undefined;
    const bindMatrix = bones ? mesh.bindMatrix.clone() : new Matrix4();
    const isDetached = mesh.bindMode === DetachedBindMode;
    parts.push({ mesh, offset, bones, bindMatrix, isDetached, levels });
  }
  return { joints: [...joints.values()], parts, lods };
}
