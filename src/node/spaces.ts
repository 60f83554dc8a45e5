// A Node's matrices, conversions and bounds.

import { identity, type Matrix } from "../algebra/matrix.js";
import { checkOut, matrixOut, pointOut, readFlatPoint, rectOut, refuse } from "../checks.js";
import { boundsInParent, boundsInWorld, containsPoint, subtreeBounds } from "../draw/bounds.js";
import { VIEWPORTS } from "../draw/view.js";
import type { Viewport } from "../draw/viewport.js";
import { checkFlatMatrix, readAffine } from "../graph/fields.js";
import { getWorldPosition, setWorldPosition, toNode, toWorld } from "../spaces/points.js";
import {
  invertLocal,
  invertWorld,
  type Origin,
  readLocal,
  readWorld,
  startAt,
  writeMatrix,
} from "../spaces/reads.js";
import { setLocalMatrix, setWorldMatrix } from "../spaces/set-matrix.js";
import type { Store } from "../store/store.js";
import type { Floats, MatrixOut, Point, Point3, PointLike, Rect } from "../types.js";
import { live, type NodeInputs, storeOf } from "./inputs.js";
import { NodeProperties } from "./properties.js";

const scratch = /* @__PURE__ */ identity();
const given = { x: 0, y: 0 };

function convert<T>(
  node: NodeInputs,
  call: string,
  how: (store: Store, index: number, origin: Origin, point: Point, out: Point) => T,
  origin: Origin,
  point: Point,
  out: Point | undefined,
): T {
  live(node, call);
  const result = pointOut(call, out);
  readFlatPoint(call, point, given);
  return how(storeOf(node), live(node, call), origin, given, result);
}

function fromTouch(
  node: NodeInputs,
  call: string,
  origin: Origin,
  screenPoint: Point,
  viewport: Viewport,
  out: Point | undefined,
): Point | null {
  live(node, call);
  if (!VIEWPORTS.has(viewport)) refuse(call, "viewport", "a Viewport", viewport);
  return convert(node, call, toNode, origin, viewport.screenToGL(screenPoint, given), out);
}

function setMatrix(
  node: NodeInputs,
  call: string,
  how: (store: Store, call: string, index: number, matrix: Matrix) => void,
  value: ArrayLike<number>,
): void {
  live(node, call);
  const matrix = readAffine(call, "the matrix", value);
  const index = live(node, call);
  checkFlatMatrix(storeOf(node), call, "the matrix", matrix);
  how(storeOf(node), call, index, matrix);
}

export class NodeSpaces extends NodeProperties {
  /** The node's own matrix, as in `views.local`, but always 4×4. */
  getLocalMatrix<T extends MatrixOut = Floats>(out?: T): T {
    const index = live(this, "getLocalMatrix");
    const result = matrixOut("getLocalMatrix", out);
    return writeMatrix(result, readLocal(storeOf(this), index, scratch));
  }

  /** The parent's world matrix times the local one, as in `views.world`, but always 4×4. */
  getWorldMatrix<T extends MatrixOut = Floats>(out?: T): T {
    const index = live(this, "getWorldMatrix");
    const result = matrixOut("getWorldMatrix", out);
    return writeMatrix(result, readWorld(storeOf(this), index, scratch));
  }

  /** Sets the position, rotation, scale and skew that give this affine 4×4 matrix, as `keepWorld` does. */
  setLocalMatrix(matrix: ArrayLike<number>): this {
    setMatrix(this, "setLocalMatrix", setLocalMatrix, matrix);
    return this;
  }

  /** The same for the world matrix. Throws `SINGULAR` under a singular parent. */
  setWorldMatrix(matrix: ArrayLike<number>): this {
    setMatrix(this, "setWorldMatrix", setWorldMatrix, matrix);
    return this;
  }

  /** From node space to the space that the node's position is in. */
  getNodeToParentTransform<T extends MatrixOut = Floats>(out?: T): T {
    const index = live(this, "getNodeToParentTransform");
    const result = matrixOut("getNodeToParentTransform", out);
    return writeMatrix(
      result,
      startAt(storeOf(this), index, "corner", readLocal(storeOf(this), index, scratch)),
    );
  }

  /** The inverse of `getNodeToParentTransform`, or `null` if it is singular. */
  getParentToNodeTransform<T extends MatrixOut = Floats>(out?: T): T | null {
    const index = live(this, "getParentToNodeTransform");
    const result = matrixOut("getParentToNodeTransform", out);
    return invertLocal(storeOf(this), index, scratch) && writeMatrix(result, scratch);
  }

  /** From node space to the world. */
  getNodeToWorldTransform<T extends MatrixOut = Floats>(out?: T): T {
    const index = live(this, "getNodeToWorldTransform");
    const result = matrixOut("getNodeToWorldTransform", out);
    return writeMatrix(
      result,
      startAt(storeOf(this), index, "corner", readWorld(storeOf(this), index, scratch)),
    );
  }

  /** From the world to node space, or `null` if that is singular. */
  getWorldToNodeTransform<T extends MatrixOut = Floats>(out?: T): T | null {
    const index = live(this, "getWorldToNodeTransform");
    const result = matrixOut("getWorldToNodeTransform", out);
    return invertWorld(storeOf(this), index, "corner", scratch) && writeMatrix(result, scratch);
  }

  /** To node space, which starts at the content's bottom-left corner; `null` if singular. */
  convertToNodeSpace(worldPoint: Point, out?: Point): Point | null {
    return convert(this, "convertToNodeSpace", toNode, "corner", worldPoint, out);
  }

  /** From node space, which starts at the content's bottom-left corner. */
  convertToWorldSpace(nodePoint: Point, out?: Point): Point {
    return convert(this, "convertToWorldSpace", toWorld, "corner", nodePoint, out);
  }

  /** To AR space, which starts at the anchor; `null` if singular. */
  convertToNodeSpaceAR(worldPoint: Point, out?: Point): Point | null {
    return convert(this, "convertToNodeSpaceAR", toNode, "anchor", worldPoint, out);
  }

  /** From AR space, which starts at the anchor. */
  convertToWorldSpaceAR(nodePoint: Point, out?: Point): Point {
    return convert(this, "convertToWorldSpaceAR", toWorld, "anchor", nodePoint, out);
  }

  /** From frame pixels, y down, to node space; `null` if singular. */
  convertTouchToNodeSpace(screenPoint: Point, viewport: Viewport, out?: Point): Point | null {
    return fromTouch(this, "convertTouchToNodeSpace", "corner", screenPoint, viewport, out);
  }

  /** From frame pixels, y down, to AR space; `null` if singular. */
  convertTouchToNodeSpaceAR(screenPoint: Point, viewport: Viewport, out?: Point): Point | null {
    return fromTouch(this, "convertTouchToNodeSpaceAR", "anchor", screenPoint, viewport, out);
  }

  /** The position, through the parent's world matrix. */
  getWorldPosition(out: Point3 = { x: 0, y: 0, z: 0 }): Point3 {
    const index = live(this, "getWorldPosition");
    checkOut("getWorldPosition", out);
    return getWorldPosition(storeOf(this), index, out);
  }

  /** Without `z`, the world z stays as it is. Throws `SINGULAR` under a singular parent. */
  setWorldPosition(position: PointLike): this;
  setWorldPosition(x: number, y: number, z?: number): this;
  setWorldPosition(x: number | PointLike, y?: number, z?: number): this {
    if (typeof x === "object" && x !== null && y === undefined) ({ x, y, z } = x);
    setWorldPosition(storeOf(this), live(this, "setWorldPosition"), x as number, y as number, z);
    return this;
  }

  /** The box of the content rectangle, in the space that the node's position is in. */
  getBoundingBox(out?: Rect): Rect {
    return boundsInParent(
      storeOf(this),
      live(this, "getBoundingBox"),
      rectOut("getBoundingBox", out),
    );
  }

  /** The box of the content rectangle, in the world. */
  getWorldBounds(out?: Rect): Rect {
    return boundsInWorld(
      storeOf(this),
      live(this, "getWorldBounds"),
      rectOut("getWorldBounds", out),
    );
  }

  /**
   * The world box of the node and its visible descendants, or `null` if none has area. Costs the
   * subtree, after bringing the scene's matrices up to date.
   */
  getSubtreeBounds(out?: Rect): Rect | null {
    return subtreeBounds(
      storeOf(this),
      live(this, "getSubtreeBounds"),
      rectOut("getSubtreeBounds", out),
    );
  }

  /** Tests the turned and skewed rectangle, not its box. False for a node without area. */
  containsPoint(worldPoint: Point): boolean {
    live(this, "containsPoint");
    readFlatPoint("containsPoint", worldPoint, given);
    return containsPoint(storeOf(this), live(this, "containsPoint"), given);
  }
}
