// The objects of a model, as the entries of a prefab.

import { type LOD, Matrix4, type Object3D, Quaternion, Vector3 } from "three";
import type { PrefabEntry } from "../index.js";

/** An object's rest pose. Its local matrix is `T·R·S·extra`. */
export interface Joint {
  readonly object: Object3D;
  /** Its place in the prefab, and its parent's. */
  readonly offset: number;
  readonly parent: number;
  readonly visible: boolean;
  readonly position: Vector3;
  readonly quaternion: Quaternion;
  readonly scale: Vector3;
  readonly extra?: Matrix4;
  /** What to add to the object's `position` to get the node's. */
  readonly pivot?: Vector3;
}

export type Joints = ReadonlyMap<Object3D, Joint>;

type Pose = Omit<Joint, "object" | "offset" | "parent" | "visible">;

const identityPose = (): Pose => ({
  position: new Vector3(),
  quaternion: new Quaternion(),
  scale: new Vector3(1, 1, 1),
});

/** A matrix with shear or a flat axis has no `T·R·S`, and is kept whole. */
function poseOfMatrix(matrix: Matrix4): Pose {
  const pose = identityPose();
  matrix.decompose(pose.position, pose.quaternion, pose.scale);
  const turn = pose.quaternion.clone().normalize();
  const { elements } = new Matrix4().compose(pose.position, turn, pose.scale);
  const tolerance = 1e-6 * matrix.getMaxScaleOnAxis();
  const fits = elements.every((value, i) => Math.abs(value - matrix.elements[i]) <= tolerance);
  return fits ? pose : { ...identityPose(), extra: matrix.clone() };
}

function poseOf(object: Object3D): Pose {
  if (!object.matrixAutoUpdate) return poseOfMatrix(object.matrix);
  const position = object.position.clone();
  const pose = { position, quaternion: object.quaternion.clone(), scale: object.scale.clone() };
  const pivot = object.pivot?.clone();
  if (!pivot) return pose;
  position.add(pivot);
  return { ...pose, pivot, extra: new Matrix4().makeTranslation(pivot.clone().negate()) };
}

/** Whether it chooses its level by distance. */
export const isLod = (object: Object3D | null): object is LOD =>
  !!(object as LOD | null)?.isLOD && !!(object as LOD).levels && (object as LOD).autoUpdate;

/** Depth first, from offset 1. */
export function readJoints(root: Object3D): Joints {
  const joints = new Map<Object3D, Joint>();
  root.traverse((object) => {
    const parent = (object.parent && joints.get(object.parent)?.offset) ?? 0;
    const isLevel =
      isLod(object.parent) && object.parent.levels.some((level) => level.object === object);
    const visible = object.visible || isLevel;
    joints.set(object, { object, offset: joints.size + 1, parent, visible, ...poseOf(object) });
  });
  return joints;
}

export function entryOf({
  object,
  parent,
  visible,
  position,
  quaternion,
  scale,
  extra,
}: Joint): PrefabEntry {
  const { x, y, z } = position;
  return {
    ...{ parent, name: object.name, visible },
    ...{ x, y, z, quaternion, scaleX: scale.x, scaleY: scale.y, scaleZ: scale.z },
    additionalTransform: extra?.elements,
  };
}

/** What to call an object in a message. */
export function labelOf({ name, type }: Object3D): string {
  return name ? `${type} "${name}"` : `an unnamed ${type}`;
}
