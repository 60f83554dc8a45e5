// A Node's scale and rotation in the world, and the conversions that take z into account.

import { checkOut, pointOut, readFlatPoint, readPoint, rectOut } from "../checks.js";
import { localSubtreeBounds } from "../draw/bounds.js";
import { readQuaternion } from "../graph/rotation.js";
import { inverseTransformPoint, projectToNode, transformPoint } from "../spaces/points.js";
import {
  getWorldAngle,
  getWorldQuaternion,
  getWorldScale,
  setWorldAngle,
  setWorldQuaternion,
  setWorldScale,
} from "../spaces/poses.js";
import { lookAt, readLookAt } from "../spaces/solve.js";
import type { LookAtOptions, Point, Point3, PointLike, Quaternion, Rect } from "../types.js";
import { live, storeOf } from "./inputs.js";
import { NodeSpaces } from "./spaces.js";

const given = { x: 0, y: 0, z: 0, w: 1 };

export class NodePoses extends NodeSpaces {
  /** The length of each world axis, with the product of that scale's signs down the chain. */
  getWorldScale(out: Point3 = { x: 0, y: 0, z: 0 }): Point3 {
    const index = live(this, "getWorldScale");
    checkOut("getWorldScale", out);
    return getWorldScale(storeOf(this), index, out);
  }

  /** `y` is `x` by default. Without `z`, that stays as it is. Exact only without skew. */
  setWorldScale(scale: PointLike): this;
  setWorldScale(x: number, y?: number, z?: number): this;
  setWorldScale(x: number | PointLike, y?: number, z?: number): this {
    if (typeof x === "object" && x !== null && y === undefined) ({ x, y, z } = x);
    else if (y === undefined) y = x as number;
    setWorldScale(storeOf(this), live(this, "setWorldScale"), x as number, y, z);
    return this;
  }

  /** The world rotation's turn about z: degrees above −180 and up to 180, counter-clockwise. */
  getWorldAngle(): number {
    return getWorldAngle(storeOf(this), live(this, "getWorldAngle"));
  }

  /** Changes only the rotation. In 3D, the world rotation's other two turns stay. */
  setWorldAngle(degrees: number): this {
    setWorldAngle(storeOf(this), live(this, "setWorldAngle"), degrees);
    return this;
  }

  /** The rotation that is left once the world scale is divided out, with the x axis kept exactly. */
  getWorldQuaternion(out: Quaternion = { x: 0, y: 0, z: 0, w: 1 }): Quaternion {
    const index = live(this, "getWorldQuaternion");
    checkOut("getWorldQuaternion", out);
    return getWorldQuaternion(storeOf(this), index, out);
  }

  /** Changes only the rotation. In a 2D scene it must be a turn about z. */
  setWorldQuaternion(quaternion: Quaternion): this {
    const call = "setWorldQuaternion";
    live(this, call);
    readQuaternion(call, quaternion, given);
    setWorldQuaternion(storeOf(this), live(this, call), given);
    return this;
  }

  /** Turns the node about its anchor until an axis, as drawn, points at a point of the world. */
  lookAt(worldPoint: PointLike, options?: LookAtOptions): this {
    live(this, "lookAt");
    const goal = readLookAt(worldPoint, options);
    lookAt(storeOf(this), goal, live(this, "lookAt"));
    return this;
  }

  /** From the space of the node's children to the world: through `getWorldMatrix()`. */
  transformPoint(point: PointLike, out: Point3 = { x: 0, y: 0, z: 0 }): Point3 {
    const call = "transformPoint";
    live(this, call);
    checkOut(call, out);
    readPoint(call, point, given);
    return transformPoint(storeOf(this), live(this, call), given, out);
  }

  /** From the world to the space of the node's children; `null` if singular. */
  inverseTransformPoint(worldPoint: PointLike, out: Point3 = { x: 0, y: 0, z: 0 }): Point3 | null {
    const call = "inverseTransformPoint";
    live(this, call);
    checkOut(call, out);
    readPoint(call, worldPoint, given);
    return inverseTransformPoint(storeOf(this), live(this, call), given, out);
  }

  /** Where the line along world z meets the node's plane, in node space; `null` if edge-on. */
  projectToNodeSpace(worldPoint: Point, out?: Point): Point | null {
    const call = "projectToNodeSpace";
    live(this, call);
    const result = pointOut(call, out);
    readFlatPoint(call, worldPoint, given);
    return projectToNode(storeOf(this), live(this, call), given, result);
  }

  /** `getSubtreeBounds`, in the space of the node's children. */
  getLocalSubtreeBounds(out?: Rect): Rect | null {
    const call = "getLocalSubtreeBounds";
    live(this, call);
    const result = rectOut(call, out);
    return localSubtreeBounds(storeOf(this), live(this, call), result);
  }
}
