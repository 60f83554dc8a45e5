// The object-style face of one node. Each member checks that the node lives, and hands on.

import {
  CONTENT,
  HIDDEN,
  IGNORES_ANCHOR,
  INPUTS,
  POSITION,
  ROTATION,
  SCALE,
  SKEW,
} from "../assembly/flags.js";
import {
  checkBoolean,
  checkFunction,
  checkNumber,
  checkOptions,
  isFloat32,
  matrixOut,
  refuse,
  refuseNumber,
} from "./checks.js";
import { boundsInParent, boundsInWorld, containsPoint, subtreeBounds } from "./draw/bounds.js";
import { Viewport } from "./draw/viewport.js";
import { SceneError } from "./errors.js";
import {
  checkFlat,
  getAdditional,
  getRotationSkewY,
  hasFlag,
  readAdditional,
  reduceAngle,
  setAdditional,
  setAngle,
  setIgnoresAnchor,
  setRotationSkewX,
  setRotationSkewY,
  setVisible,
  setZIndex,
} from "./graph/fields.js";
import { childrenOf, isBelow } from "./graph/links.js";
import { setNodes } from "./graph/nodes.js";
import { checkNotRoot, destroy, detachChildren, move, reparent, walk } from "./graph/tree.js";
import { moveKeepingWorld } from "./spaces/keep-world.js";
import { identity } from "./algebra/matrix.js";
import { getWorldPosition, setWorldPosition, toNode, toWorld } from "./spaces/points.js";
import {
  invertLocal,
  invertWorld,
  type Origin,
  readLocal,
  readWorld,
  startAt,
  writeMatrix,
} from "./spaces/reads.js";
import type { Scene } from "./scene.js";
import { handleFrom, indexOfNode, indexOfParent, objectOf, refuseDead } from "./store/handles.js";
import { type NodeObject, Store } from "./store/store.js";
import type { MatrixOut, Point, Point3, Rect } from "./types.js";

/** Any writable properties of a Node. The rotation skews apply last. */
export interface NodeProps extends Partial<
  Pick<
    Node,
    | "x"
    | "y"
    | "z"
    | "angle"
    | "rotation"
    | "rotationSkewX"
    | "rotationSkewY"
    | "rotationX"
    | "rotationY"
    | "scaleX"
    | "scaleY"
    | "scaleZ"
    | "skewX"
    | "skewY"
    | "anchorX"
    | "anchorY"
    | "width"
    | "height"
    | "ignoreAnchorPointForPosition"
    | "visible"
    | "zIndex"
    | "userData"
  >
> {
  additionalTransform?: ArrayLike<number> | null;
  /** A Node or its index, or `null` for none. A new node goes under the root by default. */
  parent?: Node | number | null;
}

export interface SetParentOptions {
  /** Changes the node's properties so that its world matrix stays as it is. */
  keepWorld?: boolean;
}

const SET_PARENT_OPTIONS = ["keepWorld"];
const scratch = /* @__PURE__ */ identity();
const touch = { x: 0, y: 0 };

/**
 * One node of a scene. Every read is fresh, with no `update()`. A matrix or a point costs the node's
 * depth at most; given an `out`, which may be the input, it allocates nothing.
 */
export class Node {
  /** @internal See `NodeObject`. */
  _slot: number;
  readonly #store: Store;
  /** Kept instead of the handle, which is too large for V8 to store inside the object. */
  readonly #generation: number;
  /** Yours. Snapshots leave it out. */
  userData: unknown = undefined;

  private constructor(store: Store, index: number) {
    if (!(store instanceof Store)) {
      throw new SceneError("INVALID_ARGUMENT", "new Node: use scene.createNode() instead");
    }
    this._slot = index;
    this.#store = store;
    this.#generation = store.columns.generation[index];
  }

  /** @internal */
  static forSlot(store: Store, index: number): Node {
    return new Node(store, index);
  }

  get scene(): Scene {
    return this.#store.settings.owner as Scene;
  }

  /** The node's place in the views, for life; −1 once it is destroyed. */
  get index(): number {
    return Math.max(this._slot, -1);
  }

  /** An opaque, non-zero safe integer that never comes to mean another node. */
  get handle(): number {
    return handleFrom(this.#generation, this._slot < 0 ? ~this._slot : this._slot);
  }

  get destroyed(): boolean {
    return this._slot < 0;
  }

  /** Position along the parent's x axis. */
  get x(): number {
    return this.#store.columns.x[this.#live("x")];
  }
  set x(value: number) {
    const store = this.#store;
    if (!store.write(store.x, this._slot, value, POSITION)) this.#refuse("x", value);
  }

  /** Position along the parent's y axis, which points up. */
  get y(): number {
    return this.#store.columns.y[this.#live("y")];
  }
  set y(value: number) {
    const store = this.#store;
    if (!store.write(store.y, this._slot, value, POSITION)) this.#refuse("y", value);
  }

  /** Position along the parent's z axis. In a 2D scene, always 0. */
  get z(): number {
    const index = this.#live("z");
    return this.#store.is3d ? this.#store.columns.z[index] : 0;
  }
  set z(value: number) {
    const index = this.#accept("z", value);
    if (this.#store.is3d) this.#store.columns.z[index] = value;
    else checkFlat("z", "the value", value, 0);
    this.#store.mark(index, POSITION);
  }

  /** Degrees, counter-clockwise. Reads `−rotationSkewX`, and sets both rotation skews. */
  get angle(): number {
    return this.#store.columns.angle[this.#live("angle")];
  }
  set angle(value: number) {
    const store = this.#store;
    if (!store.write(store.angle, this._slot, value, ROTATION)) this.#refuse("angle", value);
    // The limit of `reduceAngle`, repeated so that the usual case makes no call.
    if (store.hasSplits || Math.abs(value) > 3600) setAngle(store, this._slot, value);
  }

  /** Degrees, clockwise: `−angle`. */
  get rotation(): number {
    return 0 - this.#store.columns.angle[this.#live("rotation")];
  }
  set rotation(value: number) {
    this.#accept("rotation", value);
    this.angle = 0 - value;
  }

  /** The clockwise turn of the y axis alone, in degrees. */
  get rotationSkewX(): number {
    return 0 - this.#store.columns.angle[this.#live("rotationSkewX")];
  }
  set rotationSkewX(value: number) {
    setRotationSkewX(this.#store, this.#accept("rotationSkewX", value), value);
    this.#store.mark(this._slot, ROTATION);
  }

  /** The clockwise turn of the x axis alone, in degrees. */
  get rotationSkewY(): number {
    return getRotationSkewY(this.#store, this.#live("rotationSkewY"));
  }
  set rotationSkewY(value: number) {
    setRotationSkewY(this.#store, this.#accept("rotationSkewY", value), value);
    this.#store.mark(this._slot, ROTATION);
  }

  /** A right-handed turn about the x axis, in degrees. In a 2D scene, always 0. */
  get rotationX(): number {
    const index = this.#live("rotationX");
    return this.#store.is3d ? this.#store.columns.rotationX[index] : 0;
  }
  set rotationX(value: number) {
    const index = this.#accept("rotationX", value);
    if (this.#store.is3d) this.#store.columns.rotationX[index] = reduceAngle(value);
    else checkFlat("rotationX", "the value", value, 0);
    this.#store.mark(index, ROTATION);
  }

  /** A right-handed turn about the y axis, in degrees. In a 2D scene, always 0. */
  get rotationY(): number {
    const index = this.#live("rotationY");
    return this.#store.is3d ? this.#store.columns.rotationY[index] : 0;
  }
  set rotationY(value: number) {
    const index = this.#accept("rotationY", value);
    if (this.#store.is3d) this.#store.columns.rotationY[index] = reduceAngle(value);
    else checkFlat("rotationY", "the value", value, 0);
    this.#store.mark(index, ROTATION);
  }

  /** Scale along the node's x axis. Negative mirrors it. */
  get scaleX(): number {
    return this.#store.columns.scaleX[this.#live("scaleX")];
  }
  set scaleX(value: number) {
    const store = this.#store;
    if (!store.write(store.columns.scaleX, this._slot, value, SCALE)) this.#refuse("scaleX", value);
  }

  /** Scale along the node's y axis. Negative mirrors it. */
  get scaleY(): number {
    return this.#store.columns.scaleY[this.#live("scaleY")];
  }
  set scaleY(value: number) {
    const store = this.#store;
    if (!store.write(store.columns.scaleY, this._slot, value, SCALE)) this.#refuse("scaleY", value);
  }

  /** Scale along the node's z axis. In a 2D scene, always 1. */
  get scaleZ(): number {
    const index = this.#live("scaleZ");
    return this.#store.is3d ? this.#store.columns.scaleZ[index] : 1;
  }
  set scaleZ(value: number) {
    const index = this.#accept("scaleZ", value);
    if (this.#store.is3d) this.#store.columns.scaleZ[index] = value;
    else checkFlat("scaleZ", "the value", value, 1);
    this.#store.mark(index, SCALE);
  }

  /** Degrees by which the y axis leans towards x. `'cocos2d-x-3.2'` swaps the two skews. */
  get skewX(): number {
    return this.#store.columns.skewX[this.#live("skewX")];
  }
  set skewX(value: number) {
    const store = this.#store;
    if (!store.write(store.columns.skewX, this._slot, value, SKEW)) this.#refuse("skewX", value);
  }

  /** Degrees by which the x axis leans towards y. */
  get skewY(): number {
    return this.#store.columns.skewY[this.#live("skewY")];
  }
  set skewY(value: number) {
    const store = this.#store;
    if (!store.write(store.columns.skewY, this._slot, value, SKEW)) this.#refuse("skewY", value);
  }

  /** The point that the node turns about, as a share of its width from the left. */
  get anchorX(): number {
    return this.#store.columns.anchorX[this.#live("anchorX")];
  }
  set anchorX(value: number) {
    const store = this.#store;
    if (!store.write(store.columns.anchorX, this._slot, value, CONTENT))
      this.#refuse("anchorX", value);
  }

  /** The point that the node turns about, as a share of its height from the bottom. */
  get anchorY(): number {
    return this.#store.columns.anchorY[this.#live("anchorY")];
  }
  set anchorY(value: number) {
    const store = this.#store;
    if (!store.write(store.columns.anchorY, this._slot, value, CONTENT))
      this.#refuse("anchorY", value);
  }

  /** The content's width, before scale. */
  get width(): number {
    return this.#store.columns.width[this.#live("width")];
  }
  set width(value: number) {
    const store = this.#store;
    if (!store.write(store.columns.width, this._slot, value, CONTENT)) this.#refuse("width", value);
  }

  /** The content's height, before scale. */
  get height(): number {
    return this.#store.columns.height[this.#live("height")];
  }
  set height(value: number) {
    const store = this.#store;
    if (!store.write(store.columns.height, this._slot, value, CONTENT))
      this.#refuse("height", value);
  }

  /** Adds the anchor's offset to the position, so that it places the content's corner. */
  get ignoreAnchorPointForPosition(): boolean {
    return hasFlag(this.#store, this.#live("ignoreAnchorPointForPosition"), IGNORES_ANCHOR);
  }
  set ignoreAnchorPointForPosition(value: boolean) {
    const index = this.#live("ignoreAnchorPointForPosition");
    checkBoolean("ignoreAnchorPointForPosition", "the value", value);
    setIgnoresAnchor(this.#store, index, value);
    this.#store.mark(index, CONTENT);
  }

  /** An affine 4×4 matrix, column-major, applied before the rest. It is copied in and out. */
  get additionalTransform(): Float32Array | null {
    const matrix = getAdditional(this.#store, this.#live("additionalTransform"), scratch);
    return matrix && new Float32Array(matrix);
  }
  set additionalTransform(value: ArrayLike<number> | null) {
    const index = this.#live("additionalTransform");
    if (value !== null) readAdditional(this.#store, "additionalTransform", value, scratch);
    setAdditional(this.#store, index, value && scratch);
    this.#store.mark(index, INPUTS);
  }

  /** A hidden node and its subtree are not drawn or picked. They still get matrices. */
  get visible(): boolean {
    return !hasFlag(this.#store, this.#live("visible"), HIDDEN);
  }
  set visible(value: boolean) {
    const index = this.#live("visible");
    checkBoolean("visible", "the value", value);
    setVisible(this.#store, index, value);
  }

  /** Orders the node among its siblings: higher is drawn later. */
  get zIndex(): number {
    return this.#store.columns.zIndex[this.#live("zIndex")];
  }
  set zIndex(value: number) {
    setZIndex(this.#store, this.#accept("zIndex", value), value);
  }

  /** Sets several properties, or none of them if one is refused. */
  set(props: NodeProps): this {
    const index = this.#live("set");
    setNodes(this.#store, "set", index, index + 1, props);
    return this;
  }

  /** Without `z`, that stays as it is. */
  setPosition(x: number, y: number, z?: number): this {
    const { columns } = this.#store;
    if (z !== undefined) this.#checkThird("setPosition", z, 0);
    this.#setPair("setPosition", columns.x, x, columns.y, y, POSITION);
    if (z !== undefined) this.z = z;
    return this;
  }

  /** Without `z`, that stays as it is. */
  setScale(x: number, y: number = x, z?: number): this {
    const { scaleX, scaleY } = this.#store.columns;
    if (z !== undefined) this.#checkThird("setScale", z, 1);
    this.#setPair("setScale", scaleX, x, scaleY, y, SCALE);
    if (z !== undefined) this.scaleZ = z;
    return this;
  }

  /** In degrees. */
  setSkew(x: number, y: number): this {
    const { skewX, skewY } = this.#store.columns;
    return this.#setPair("setSkew", skewX, x, skewY, y, SKEW);
  }

  /** As shares of the content size. */
  setAnchorPoint(x: number, y: number): this {
    const { anchorX, anchorY } = this.#store.columns;
    return this.#setPair("setAnchorPoint", anchorX, x, anchorY, y, CONTENT);
  }

  setContentSize(width: number, height: number): this {
    const { columns } = this.#store;
    return this.#setPair("setContentSize", columns.width, width, columns.height, height, CONTENT);
  }

  /** `null` for the root and for a detached node. Setting it is `setParent`. */
  get parent(): Node | null {
    const parent = this.#store.columns.parent[this.#live("parent")];
    return parent < 0 ? null : (objectOf(this.#store, parent) as Node);
  }
  set parent(value: Node | null) {
    this.setParent(value);
  }

  /** A copy, in the order in which they were attached. */
  get children(): Node[] {
    const children = childrenOf(this.#store, this.#live("children"));
    return children.map((index) => objectOf(this.#store, index) as Node);
  }

  get childCount(): number {
    return this.#store.columns.childCount[this.#live("childCount")];
  }

  /** Makes `child` the last child, taking it from any parent that it has. */
  addChild(child: Node): this {
    const index = this.#live("addChild");
    reparent(
      this.#store,
      "addChild",
      indexOfNode(this.#store, "addChild", "the child", child),
      index,
    );
    return this;
  }

  /** Detaches `child`, which lives on until it is destroyed. */
  removeChild(child: Node): this {
    const index = this.#live("removeChild");
    const childIndex = indexOfNode(this.#store, "removeChild", "the child", child);
    if (this.#store.columns.parent[childIndex] !== index) {
      const problem = `node ${childIndex} is not a child of node ${index}`;
      throw new SceneError(
        "INVALID_ARGUMENT",
        `removeChild: ${problem}; use its removeFromParent()`,
      );
    }
    move(this.#store, childIndex, -1);
    return this;
  }

  /** Detaches the node, which lives on until it is destroyed. */
  removeFromParent(): this {
    reparent(this.#store, "removeFromParent", this.#live("removeFromParent"), -1);
    return this;
  }

  /** Detaches the children, which live on until they are destroyed. */
  removeAllChildren(): this {
    detachChildren(this.#store, this.#live("removeAllChildren"));
    return this;
  }

  /** Makes the node the last child of `parent`, a Node or an index, or detaches it for `null`. */
  setParent(parent: Node | number | null, options?: SetParentOptions): this {
    checkOptions("setParent", options, SET_PARENT_OPTIONS);
    const keepWorld = options?.keepWorld;
    if (keepWorld !== undefined) checkBoolean("setParent", "keepWorld", keepWorld);
    const index = this.#live("setParent");
    const parentIndex = indexOfParent(this.#store, "setParent", parent);
    if (keepWorld) moveKeepingWorld(this.#store, index, parentIndex);
    else reparent(this.#store, "setParent", index, parentIndex);
    return this;
  }

  /** A node is not its own descendant. Costs the node's depth. */
  isDescendantOf(ancestor: Node): boolean {
    const call = "isDescendantOf";
    return isBelow(
      this.#store,
      this.#live(call),
      indexOfNode(this.#store, call, "the ancestor", ancestor),
    );
  }

  /**
   * Visits the node and its descendants, parents first. `visit` may edit the tree: it sees the nodes
   * that were there at the start, less those destroyed before their turn.
   */
  walk(visit: (node: Node) => void): void {
    const index = this.#live("walk");
    checkFunction("walk", "visit", visit);
    walk(this.#store, index, visit as (node: NodeObject) => void);
  }

  /** Destroys the node and its subtree. A second call does nothing. */
  destroy(): void {
    if (this._slot < 0) return;
    checkNotRoot("destroy", this._slot);
    destroy(this.#store, this._slot);
  }

  /** The node's own matrix, as in `views.local`, but always 4×4. */
  getLocalMatrix<T extends MatrixOut = Float32Array>(out?: T): T {
    const index = this.#live("getLocalMatrix");
    const result = matrixOut("getLocalMatrix", out);
    return writeMatrix(result, readLocal(this.#store, index, scratch));
  }

  /** The parent's world matrix times the local one, as in `views.world`, but always 4×4. */
  getWorldMatrix<T extends MatrixOut = Float32Array>(out?: T): T {
    const index = this.#live("getWorldMatrix");
    const result = matrixOut("getWorldMatrix", out);
    return writeMatrix(result, readWorld(this.#store, index, scratch));
  }

  /** From node space to the space that the node's position is in. */
  getNodeToParentTransform<T extends MatrixOut = Float32Array>(out?: T): T {
    const index = this.#live("getNodeToParentTransform");
    const result = matrixOut("getNodeToParentTransform", out);
    return writeMatrix(
      result,
      startAt(this.#store, index, "corner", readLocal(this.#store, index, scratch)),
    );
  }

  /** The inverse of `getNodeToParentTransform`, or `null` if it is singular. */
  getParentToNodeTransform<T extends MatrixOut = Float32Array>(out?: T): T | null {
    const index = this.#live("getParentToNodeTransform");
    const result = matrixOut("getParentToNodeTransform", out);
    return invertLocal(this.#store, index, scratch) && writeMatrix(result, scratch);
  }

  /** From node space to the world. */
  getNodeToWorldTransform<T extends MatrixOut = Float32Array>(out?: T): T {
    const index = this.#live("getNodeToWorldTransform");
    const result = matrixOut("getNodeToWorldTransform", out);
    return writeMatrix(
      result,
      startAt(this.#store, index, "corner", readWorld(this.#store, index, scratch)),
    );
  }

  /** From the world to node space, or `null` if that is singular. */
  getWorldToNodeTransform<T extends MatrixOut = Float32Array>(out?: T): T | null {
    const index = this.#live("getWorldToNodeTransform");
    const result = matrixOut("getWorldToNodeTransform", out);
    return invertWorld(this.#store, index, "corner", scratch) && writeMatrix(result, scratch);
  }

  /** To node space, which starts at the content's bottom-left corner; `null` if singular. */
  convertToNodeSpace(worldPoint: Point, out?: Point): Point | null {
    const call = "convertToNodeSpace";
    return toNode(this.#store, call, this.#live(call), "corner", worldPoint, out);
  }

  /** From node space, which starts at the content's bottom-left corner. */
  convertToWorldSpace(nodePoint: Point, out?: Point): Point {
    const call = "convertToWorldSpace";
    return toWorld(this.#store, call, this.#live(call), "corner", nodePoint, out);
  }

  /** To AR space, which starts at the anchor; `null` if singular. */
  convertToNodeSpaceAR(worldPoint: Point, out?: Point): Point | null {
    const call = "convertToNodeSpaceAR";
    return toNode(this.#store, call, this.#live(call), "anchor", worldPoint, out);
  }

  /** From AR space, which starts at the anchor. */
  convertToWorldSpaceAR(nodePoint: Point, out?: Point): Point {
    const call = "convertToWorldSpaceAR";
    return toWorld(this.#store, call, this.#live(call), "anchor", nodePoint, out);
  }

  /** From frame pixels, y down, to node space; `null` if singular. */
  convertTouchToNodeSpace(screenPoint: Point, viewport: Viewport, out?: Point): Point | null {
    return this.#fromTouch("convertTouchToNodeSpace", "corner", screenPoint, viewport, out);
  }

  /** From frame pixels, y down, to AR space; `null` if singular. */
  convertTouchToNodeSpaceAR(screenPoint: Point, viewport: Viewport, out?: Point): Point | null {
    return this.#fromTouch("convertTouchToNodeSpaceAR", "anchor", screenPoint, viewport, out);
  }

  /** The position, through the parent's world matrix. */
  getWorldPosition(out: Point3 = { x: 0, y: 0, z: 0 }): Point3 {
    return getWorldPosition(this.#store, this.#live("getWorldPosition"), out);
  }

  /** Without `z`, the world z stays as it is. Throws `SINGULAR` under a singular parent. */
  setWorldPosition(x: number, y: number, z?: number): this {
    setWorldPosition(this.#store, this.#live("setWorldPosition"), x, y, z);
    return this;
  }

  /** The box of the content rectangle, in the space that the node's position is in. */
  getBoundingBox(out?: Rect): Rect {
    return boundsInParent(this.#store, this.#live("getBoundingBox"), out);
  }

  /** The box of the content rectangle, in the world. */
  getWorldBounds(out?: Rect): Rect {
    return boundsInWorld(this.#store, this.#live("getWorldBounds"), out);
  }

  /**
   * The world box of the node and its visible descendants, or `null` if none has area. Costs the
   * subtree, after bringing the scene's matrices up to date.
   */
  getSubtreeBounds(out?: Rect): Rect | null {
    return subtreeBounds(this.#store, this.#live("getSubtreeBounds"), out);
  }

  /** Tests the turned and skewed rectangle, not its box. False for a node without area. */
  containsPoint(worldPoint: Point): boolean {
    return containsPoint(this.#store, this.#live("containsPoint"), worldPoint);
  }

  #live(call: string): number {
    if (this._slot < 0) refuseDead(this.#store, call, this);
    return this._slot;
  }

  #accept(call: string, value: number): number {
    const slot = this._slot;
    if (slot < 0 || !isFloat32(value)) this.#refuse(call, value);
    return slot;
  }

  /** Apart from `#accept`, which has to stay small enough to be inlined into every setter. */
  #refuse(call: string, value: number): never {
    this.#live(call);
    refuseNumber(call, "the value", value);
  }

  #checkThird(call: string, z: number, flatValue: number): void {
    this.#live(call);
    checkNumber(call, "z", z);
    if (!this.#store.is3d) checkFlat(call, "z", z, flatValue);
  }

  #setPair(
    call: string,
    firstColumn: Float32Array,
    first: number,
    secondColumn: Float32Array,
    second: number,
    marks: number,
  ): this {
    const index = this.#live(call);
    checkNumber(call, "the first value", first);
    checkNumber(call, "the second value", second);
    firstColumn[index] = first;
    secondColumn[index] = second;
    this.#store.mark(index, marks);
    return this;
  }

  #fromTouch(
    call: string,
    origin: Origin,
    screenPoint: Point,
    viewport: Viewport,
    out: Point | undefined,
  ): Point | null {
    const index = this.#live(call);
    if (!(viewport instanceof Viewport)) refuse(call, "viewport", "a Viewport", viewport);
    return toNode(this.#store, call, index, origin, viewport.screenToGL(screenPoint, touch), out);
  }
}
