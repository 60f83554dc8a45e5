// The object-style face of one node. Each member checks its arguments and hands on. Reading an argument
// can run the caller's code, so a member asks whether its node is alive again after that.

import { MOVED, RESHAPED } from "../../assembly/abi/constants.js";
import { identity, type Matrix } from "../algebra/matrix.js";
import {
  checkBoolean,
  checkFunction,
  checkInteger,
  checkNumber,
  checkOptions,
  checkOut,
  fail,
  isFloat32,
  isNode,
  isObject,
  matrixOut,
  pointOut,
  readFlatPoint,
  readFlatVector,
  readPoint,
  readVector,
  refuse,
} from "../checks.js";
import * as bounds from "../draw/bounds.js";
import { VIEWPORTS } from "../draw/view.js";
import type { Viewport } from "../draw/viewport.js";
import { clone } from "../graph/create.js";
import { beginEdit } from "../graph/edit.js";
import * as fields from "../graph/fields.js";
import { FOREIGN_NAMES, refuseName } from "../graph/foreign-names.js";
import { PROPERTIES, type Property } from "../graph/properties.js";
import * as rotations from "../graph/rotation.js";
import { beginSetting, setNodes } from "../graph/set.js";
import { readOffset, shiftNode } from "../graph/shift.js";
import { teleport } from "../graph/ticks.js";
import * as tree from "../graph/tree.js";
import { moveKeepingWorld } from "../spaces/keep-world.js";
import * as points from "../spaces/points.js";
import * as poses from "../spaces/poses.js";
import * as reads from "../spaces/reads.js";
import { setLocalMatrix, setWorldMatrix } from "../spaces/set-matrix.js";
import { lookAt, readLookAt } from "../spaces/solve.js";
import { handleFrom, indexOfNode, indexOfParent } from "../store/handles.js";
import type { Marks } from "../store/marks.js";
import { type NodeObject, refuseDead } from "../store/objects.js";
import { Store } from "../store/store.js";
import type {
  ChildOrder,
  Floats,
  LookAtOptions,
  MatrixOut,
  Point,
  Point3,
  PointLike,
  Quaternion,
  Rect,
  Size,
} from "../types.js";

/** The properties that are one number, boolean or string, less those that props cannot have. */
type Accessors = Exclude<
  { [Name in keyof Node]: Node[Name] extends number | boolean | string ? Name : never }[keyof Node],
  "index" | "handle" | "destroyed" | "childCount" | "siblingIndex"
>;

/** Any writable properties of a Node. One that is `undefined` is absent. The rotation skews apply last. */
export interface NodeProps extends Partial<Pick<Node, Accessors | "userData">> {
  additionalTransform?: ArrayLike<number> | null;
  quaternion?: Quaternion;
  /** Values for the scene's Columns, by name. */
  columns?: Readonly<Record<string, number | undefined>>;
  /** A Node or its index, or `null` for none. A new node goes under the root by default. */
  parent?: Node | number | null;
}

export interface SetParentOptions {
  /** Changes the node's properties so that its world matrix stays as it is. */
  keepWorld?: boolean;
}

/** The scene of a Node. src/scene/scene.ts makes this `Scene`, which spares this file an import of it. */
// eslint-disable-next-line @typescript-eslint/no-empty-object-type
export interface NodeScene {}

type Accessor = PropertyDescriptor & ThisType<Node>;

const SET_PARENT_OPTIONS = ["keepWorld"];

const matrix = /* @__PURE__ */ identity();
const given = { x: 0, y: 0, z: 0, w: 1 };

/**
 * One node of a scene. Every read is fresh, with no `update()`. A matrix or a point costs the node's
 * depth at most; given an `out`, which may be the input, it allocates nothing.
 */
export class Node {
  // There is no private method, since one would add a word to every object.

  /** The index, or once the node is gone its complement, which is negative. */
  #slot = 0;
  readonly #marks: Marks<Store>;
  /** Kept instead of the handle, which is too large for V8 to store inside the object. */
  readonly #generation: number = 0;
  /** Yours. Snapshots leave it out. */
  userData: unknown = undefined;

  private constructor(store: unknown, index: number) {
    if (!(store instanceof Store))
      fail("INVALID_ARGUMENT", "new Node", "use scene.createNode() instead");
    this.#slot = index;
    this.#marks = store.marks;
    this.#generation = store.columns.generation[index];
  }

  /** @internal */
  static create(store: Store, index: number): Node {
    return new Node(store, index);
  }

  /** @internal */
  static kill(node: Node): void {
    node.#slot = ~node.#slot;
  }

  /** @internal `undefined` for anything but a Node. */
  static storeOf(value: unknown): Store | undefined {
    return isObject(value) && #marks in value ? value.#marks.owner : undefined;
  }

  /** @internal */
  static store(node: Node): Store {
    return node.#marks.owner;
  }

  /** @internal The index of a node that has to be alive. */
  static live(node: Node, call: string): number {
    if (node.#slot < 0) refuseDead(node.#marks.owner, call, node.handle);
    return node.#slot;
  }

  /** @internal Adds the members that come from tables. The first Scene does this, so that a bundler can drop both. */
  static finishPrototype(): void {
    if (Symbol.toStringTag in Node.prototype) return;
    // Vue leaves an object with a tag of its own unwrapped, and a proxy cannot reach private fields.
    define(Symbol.toStringTag, { value: "Node" });
    define(Symbol.for("nodejs.util.inspect.custom"), { value: inspect });
    for (const [name, property] of PROPERTIES)
      if (!(name in Node.prototype)) define(name, Node.accessorOf(property));
    // With no getter these read as `undefined`, so code that looks for a `position` finds none.
    for (const name in FOREIGN_NAMES) {
      define(name, {
        set() {
          live(this, name);
          refuseName(name, name);
        },
      });
    }
  }

  /**
   * @internal The accessors from one function share what V8 learns, and a branch that any has taken
   * slows them all. So each sort of property has its own.
   */
  static accessorOf(property: Property): Accessor {
    const { name, input, axis, marks: needed } = property;
    if (input === 0) {
      return {
        get() {
          return property.get(this.#marks.owner, live(this, name));
        },
        set(value) {
          property.set(this.#marks.owner, live(this, name), value);
        },
      };
    }
    if (property.needs3d) {
      return {
        get() {
          const index = live(this, name);
          return this.#marks.inputs[input]?.[index] ?? property.read(this.#marks.owner, index);
        },
        set(value) {
          const marks = this.#marks;
          const column = marks.inputs[input];
          if (column !== undefined && (axis < 0 || marks.isPlainTurn(value)))
            marks.write(column, this.#slot, value, needed, this, name);
          else set(this, name, value);
        },
      };
    }
    return {
      get() {
        return (this.#marks.inputs[input] as Float32Array)[live(this, name)];
      },
      set(value) {
        const marks = this.#marks;
        marks.write(marks.inputs[input] as Float32Array, this.#slot, value, needed, this, name);
      },
    };
  }

  /** @internal What `readPoint` takes for a Node. */
  _worldPoint(call: string): Point3 {
    return points.getWorldPosition(storeOf(this), live(this, call), given);
  }

  get scene(): NodeScene {
    return storeOf(this).settings.owner as NodeScene;
  }

  /** The node's place in the views, for life; −1 once it is destroyed. */
  get index(): number {
    return Math.max(this.#slot, -1);
  }

  /** An opaque, non-zero safe integer that never comes to mean another node. */
  get handle(): number {
    return handleFrom(this.#generation, this.#slot < 0 ? ~this.#slot : this.#slot);
  }

  get destroyed(): boolean {
    return this.#slot < 0;
  }

  // The properties that games set most. Each has its own short path, and leaves anything unusual to
  // src/graph/properties.ts.

  /** Position along the parent's x axis. */
  get x(): number {
    return this.#marks.x[live(this, "x")];
  }
  set x(value: number) {
    const marks = this.#marks;
    marks.write(marks.x, this.#slot, value, MOVED, this, "x");
  }

  /** Position along the parent's y axis, which points up. */
  get y(): number {
    return this.#marks.y[live(this, "y")];
  }
  set y(value: number) {
    const marks = this.#marks;
    marks.write(marks.y, this.#slot, value, MOVED, this, "y");
  }

  /** Degrees, counter-clockwise. Reads `−rotationSkewX`, and sets both rotation skews. */
  get angle(): number {
    return rotations.getTurn(this.#marks.owner, live(this, "angle"), 2);
  }
  set angle(value: number) {
    const marks = this.#marks;
    if (marks.isPlainTurn(value))
      marks.write(marks.angle, this.#slot, value, RESHAPED, this, "angle");
    else set(this, "angle", value);
  }

  /** Degrees, clockwise: `−angle`. */
  get rotation(): number {
    return 0 - rotations.getTurn(this.#marks.owner, live(this, "rotation"), 2);
  }
  set rotation(value: number) {
    if (this.#slot >= 0 && isFloat32(value)) this.angle = 0 - value;
    else set(this, "rotation", value);
  }

  /** Orders the node among its siblings: higher is drawn later. */
  get zIndex(): number {
    return this.#marks.owner.columns.zIndex[live(this, "zIndex")];
  }
  set zIndex(value: number) {
    if (this.#slot >= 0 && typeof value === "number" && value * value <= 2 ** 48)
      fields.setZIndex(this.#marks.owner, this.#slot, value);
    else set(this, "zIndex", value);
  }

  // `finishPrototype` makes the accessors of these from the table of properties.

  /** Position along the parent's z axis. In a 2D scene, always 0. */
  declare z: number;
  /** A right-handed turn about the x axis, in degrees. In a 2D scene, always 0. */
  declare rotationX: number;
  /** A right-handed turn about the y axis, in degrees. In a 2D scene, always 0. */
  declare rotationY: number;
  /** Scale along the node's x axis. Negative mirrors it. */
  declare scaleX: number;
  /** Scale along the node's y axis. Negative mirrors it. */
  declare scaleY: number;
  /** Scale along the node's z axis. In a 2D scene, always 1. */
  declare scaleZ: number;
  /** Degrees by which the y axis leans towards x. `'cocos2d-x-3.2'` swaps the two skews. */
  declare skewX: number;
  /** Degrees by which the x axis leans towards y. */
  declare skewY: number;
  /** The point that the node turns about, as a share of its width from the left. */
  declare anchorX: number;
  /** The point that the node turns about, as a share of its height from the bottom. */
  declare anchorY: number;
  /** The content's width, before scale. */
  declare width: number;
  /** The content's height, before scale. */
  declare height: number;
  /** The clockwise turn of the y axis alone, in degrees. */
  declare rotationSkewX: number;
  /** The clockwise turn of the x axis alone, in degrees. */
  declare rotationSkewY: number;
  /** Adds the anchor's offset to the position, so that it places the content's corner. */
  declare ignoreAnchorPointForPosition: boolean;
  /** A hidden node and its subtree are not drawn or picked. They still get matrices. */
  declare visible: boolean;
  /** If false, the parent's turn, mirror and shear do not reach the node, though it follows its anchor. */
  declare inheritRotation: boolean;
  /** If false, the lengths of the parent's axes do not reach the node. */
  declare inheritScale: boolean;
  /** Whether the node is displayed between its last two ticks: see `Scene.setTickFraction`. */
  declare interpolated: boolean;
  /** Sorts the whole draw order, stably. It is not inherited. */
  declare globalZIndex: number;
  /** From 0 to 1, multiplied down the tree. It hides nothing. */
  declare alpha: number;
  /** `0xRRGGBB`, multiplied down the tree. */
  declare tint: number;
  /** The node's subtree lies within this distance of its anchor, before scale; 0 for no promise. */
  declare cullRadius: number;
  /** How children of equal `zIndex` are drawn. */
  declare childOrder: ChildOrder;

  get name(): string {
    return fields.getName(storeOf(this), live(this, "name"));
  }
  set name(value: string) {
    const index = live(this, "name");
    fields.checkName("name", value);
    fields.setName(storeOf(this), index, value);
  }

  /** An affine 4×4 matrix, column-major, applied before the rest. It is copied in and out. */
  get additionalTransform(): Float32Array | null {
    const found = fields.getAdditional(storeOf(this), live(this, "additionalTransform"), matrix);
    return found && new Float32Array(found);
  }
  set additionalTransform(value: ArrayLike<number> | null) {
    const call = "additionalTransform";
    live(this, call);
    const affine = value === null ? null : readMatrix(this, call, call, value);
    fields.setAdditional(storeOf(this), this.#slot, affine);
    this.#marks.add(this.#slot, RESHAPED);
  }

  /** Sets several properties, or none of them if one is refused. */
  set(props: NodeProps): this {
    live(this, "set");
    const edit = beginSetting("set", props);
    const index = live(this, "set");
    setNodes(storeOf(this), "set", edit, index, index + 1);
    return this;
  }

  getPosition(out: Point3 = { x: 0, y: 0, z: 0 }): Point3 {
    live(this, "getPosition");
    return writePoint("getPosition", out, this.x, this.y, this.z);
  }

  /** Without `z`, that stays as it is. */
  setPosition(position: PointLike): this;
  setPosition(x: number, y: number, z?: number): this;
  setPosition(x: number | PointLike, y?: number, z?: number): this {
    const marks = this.#marks;
    const index = this.#slot;
    if (z === undefined && isFloat32(x) && isFloat32(y) && index >= 0) {
      marks.x[index] = x;
      marks.y[index] = y;
      marks.add(index, MOVED);
      return this;
    }
    if (isObject(x) && y === undefined) ({ x, y, z } = x);
    if (z !== undefined) checkThird(this, "setPosition", z, 0);
    setPair(this, "setPosition", marks.x, x, marks.y, y, MOVED);
    if (z !== undefined) this.z = z;
    return this;
  }

  /** Adds to the position in the current and the previous pose, so that a glide between ticks carries on. */
  shift(offset: Partial<Point3>): this {
    live(this, "shift");
    readOffset(offset, given);
    shiftNode(storeOf(this), live(this, "shift"), given);
    return this;
  }

  /** Displays the `interpolated` nodes of this subtree at their current poses until the next tick. */
  teleport(): this {
    teleport(storeOf(this), live(this, "teleport"));
    return this;
  }

  getScale(out: Point3 = { x: 0, y: 0, z: 0 }): Point3 {
    live(this, "getScale");
    return writePoint("getScale", out, this.scaleX, this.scaleY, this.scaleZ);
  }

  /** `y` is `x` by default. Without `z`, that stays as it is. */
  setScale(scale: PointLike): this;
  setScale(x: number, y?: number, z?: number): this;
  setScale(x: number | PointLike, y?: number, z?: number): this {
    if (isObject(x) && y === undefined) ({ x, y, z } = x);
    else if (y === undefined) y = x as number;
    const { scaleX, scaleY } = storeOf(this).columns;
    if (z !== undefined) checkThird(this, "setScale", z, 1);
    setPair(this, "setScale", scaleX, x, scaleY, y, RESHAPED);
    if (z !== undefined) this.scaleZ = z;
    return this;
  }

  /** In degrees. */
  setSkew(x: number, y: number): this {
    const { skewX, skewY } = storeOf(this).columns;
    return setPair(this, "setSkew", skewX, x, skewY, y, RESHAPED);
  }

  getAnchorPoint(out?: Point): Point {
    live(this, "getAnchorPoint");
    const { anchorX, anchorY } = this;
    const point = pointOut("getAnchorPoint", out);
    point.x = anchorX;
    point.y = anchorY;
    return point;
  }

  /** As shares of the content size. */
  setAnchorPoint(anchor: Point): this;
  setAnchorPoint(x: number, y: number): this;
  setAnchorPoint(x: number | Point, y?: number): this {
    if (isObject(x) && y === undefined) ({ x, y } = x);
    const { anchorX, anchorY } = storeOf(this).columns;
    return setPair(this, "setAnchorPoint", anchorX, x, anchorY, y, RESHAPED);
  }

  getContentSize(out: Size = { width: 0, height: 0 }): Size {
    live(this, "getContentSize");
    const { width, height } = this;
    checkOut("getContentSize", out);
    out.width = width;
    out.height = height;
    return out;
  }

  setContentSize(size: Size): this;
  setContentSize(width: number, height: number): this;
  setContentSize(width: number | Size, height?: number): this {
    if (isObject(width) && height === undefined) ({ width, height } = width);
    const { columns } = storeOf(this);
    return setPair(this, "setContentSize", columns.width, width, columns.height, height, RESHAPED);
  }

  /** The rotation, in either rotation mode. */
  getQuaternion(out: Quaternion = { x: 0, y: 0, z: 0, w: 1 }): Quaternion {
    return readInto(this, "getQuaternion", rotations.getQuaternion, out);
  }

  /** It need not have unit length. In a 2D scene it must be a turn about z. */
  setQuaternion(quaternion: Quaternion): this {
    const call = "setQuaternion";
    const store = storeOf(this);
    live(this, call);
    const { x, y, z, w } = rotations.readQuaternion(call, quaternion, given);
    const index = live(this, call);
    rotations.checkFlatQuaternion(store, call, given);
    rotations.setQuaternion(store, index, x, y, z, w);
    store.marks.add(index, RESHAPED);
    return this;
  }

  // The tree.

  /** `null` for the root and for a detached node. Setting it is `setParent`. */
  get parent(): Node | null {
    const parent = storeOf(this).columns.parent[live(this, "parent")];
    return parent < 0 ? null : nodeAt(storeOf(this), parent);
  }
  set parent(value: Node | null) {
    this.setParent(value);
  }

  /** A copy, in the order in which they were attached. */
  get children(): Node[] {
    const store = storeOf(this);
    return tree.childrenOf(store, live(this, "children")).map((index) => nodeAt(store, index));
  }

  get childCount(): number {
    return storeOf(this).columns.childCount[live(this, "childCount")];
  }

  /**
   * The place in the parent's `children`, or −1. Past the end means last. Setting it also has siblings
   * of equal `zIndex` drawn in that order. Both cost the number of siblings.
   */
  get siblingIndex(): number {
    return tree.placeOf(storeOf(this), live(this, "siblingIndex"));
  }
  set siblingIndex(value: number) {
    const store = storeOf(this);
    const index = live(this, "siblingIndex");
    if (value !== Infinity) checkInteger("siblingIndex", "the value", value, 0, Infinity);
    if (store.columns.parent[index] < 0)
      fail("INVALID_ARGUMENT", "siblingIndex", `node ${index} has no parent; attach it first`);
    store.kernel.placeAmongSiblings(index, Math.min(value, store.capacity));
  }

  /** The first child of that name, or `null`. */
  getChildByName(name: string): Node | null {
    const index = live(this, "getChildByName");
    fields.checkName("getChildByName", name);
    const child = tree.childNamed(storeOf(this), index, name);
    return child === 0 ? null : nodeAt(storeOf(this), child);
  }

  /** Makes `child` the last child, taking it from any parent that it has. */
  addChild(child: Node, zIndex?: number): this {
    const call = "addChild";
    const store = storeOf(this);
    const index = live(this, call);
    const childIndex = indexOfNode(store, call, "the child", child);
    if (zIndex !== undefined)
      (PROPERTIES.get("zIndex") as Property).numberOf(call, "zIndex", zIndex);
    tree.checkMove(store, call, childIndex, index);
    if (zIndex !== undefined) fields.setZIndex(store, childIndex, zIndex);
    store.kernel.move(childIndex, index);
    return this;
  }

  /** `addChild`, and then the child's `siblingIndex`. */
  insertChild(child: Node, index: number): this {
    const call = "insertChild";
    const parent = live(this, call);
    const childIndex = indexOfNode(storeOf(this), call, "the child", child);
    if (index !== Infinity) checkInteger(call, "index", index, 0, Infinity);
    tree.reparent(storeOf(this), call, childIndex, parent);
    child.siblingIndex = index;
    return this;
  }

  /** Detaches `child`, which lives on until it is destroyed. */
  removeChild(child: Node): this {
    const store = storeOf(this);
    const index = live(this, "removeChild");
    const childIndex = indexOfNode(store, "removeChild", "the child", child);
    if (store.columns.parent[childIndex] !== index) {
      const problem = `node ${childIndex} is not a child of node ${index}; use its removeFromParent()`;
      fail("INVALID_ARGUMENT", "removeChild", problem);
    }
    store.kernel.move(childIndex, -1);
    return this;
  }

  /** Detaches the node, which lives on until it is destroyed. */
  removeFromParent(): this {
    tree.reparent(storeOf(this), "removeFromParent", live(this, "removeFromParent"), -1);
    return this;
  }

  /** Detaches the children, which live on until they are destroyed. */
  removeAllChildren(): this {
    const store = storeOf(this);
    for (const child of tree.childrenOf(store, live(this, "removeAllChildren")))
      store.kernel.move(child, -1);
    return this;
  }

  /** Destroys the children, with their subtrees. */
  destroyAllChildren(): this {
    tree.destroyChildren(storeOf(this), live(this, "destroyAllChildren"));
    return this;
  }

  /** Makes the node the last child of `parent`, a Node or an index, or detaches it for `null`. */
  setParent(parent: Node | number | null, options?: SetParentOptions): this {
    checkOptions("setParent", options, SET_PARENT_OPTIONS);
    const keepWorld = options?.keepWorld;
    if (keepWorld !== undefined) checkBoolean("setParent", "keepWorld", keepWorld);
    const store = storeOf(this);
    const index = live(this, "setParent");
    const parentIndex = indexOfParent(store, "setParent", parent);
    if (keepWorld) moveKeepingWorld(store, index, parentIndex);
    else tree.reparent(store, "setParent", index, parentIndex);
    return this;
  }

  /** A node is not its own descendant. Costs the node's depth. */
  isDescendantOf(ancestor: Node): boolean {
    const call = "isDescendantOf";
    const store = storeOf(this);
    const index = live(this, call);
    return tree.isBelow(store, index, indexOfNode(store, call, "the ancestor", ancestor));
  }

  /**
   * Visits the node and its descendants, parents first. `visit` may edit the tree: it sees the nodes
   * that were there at the start, less those destroyed before their turn.
   */
  walk(visit: (node: Node) => void): void {
    const index = live(this, "walk");
    checkFunction("walk", "visit", visit);
    tree.walk(storeOf(this), index, visit as (node: NodeObject) => void);
  }

  /** A copy of the node and its subtree, without `userData`, under the same parent. It takes `props`. */
  clone(props?: NodeProps): Node {
    const store = storeOf(this);
    live(this, "clone");
    const edit = beginEdit("clone", props);
    return store.announceGrowth(nodeAt(store, clone(store, live(this, "clone"), edit)));
  }

  /** Destroys the node and its subtree. A second call does nothing. */
  destroy(): void {
    if (!this.destroyed) tree.destroyRange(storeOf(this), "destroy", this.index, 1);
  }

  // Matrices and points.

  /** The node's own matrix, as in `views.local`, but always 4×4. */
  getLocalMatrix<T extends MatrixOut = Floats>(out?: T): T {
    const index = live(this, "getLocalMatrix");
    const result = matrixOut("getLocalMatrix", out);
    return reads.writeMatrix(result, reads.readLocal(storeOf(this), index, matrix));
  }

  /** The parent's world matrix times the local one, as in `views.world`, but always 4×4. */
  getWorldMatrix<T extends MatrixOut = Floats>(out?: T): T {
    const index = live(this, "getWorldMatrix");
    const result = matrixOut("getWorldMatrix", out);
    return reads.writeMatrix(result, reads.readWorld(storeOf(this), index, matrix));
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
    return getMatrix(this, "getNodeToParentTransform", reads.localFrom, out) as T;
  }

  /** The inverse of `getNodeToParentTransform`, or `null` if it is singular. */
  getParentToNodeTransform<T extends MatrixOut = Floats>(out?: T): T | null {
    return getMatrix(this, "getParentToNodeTransform", reads.invertLocal, out);
  }

  /** From node space to the world. */
  getNodeToWorldTransform<T extends MatrixOut = Floats>(out?: T): T {
    return getMatrix(this, "getNodeToWorldTransform", reads.worldFrom, out) as T;
  }

  /** From the world to node space, or `null` if that is singular. */
  getWorldToNodeTransform<T extends MatrixOut = Floats>(out?: T): T | null {
    return getMatrix(this, "getWorldToNodeTransform", reads.invertWorld, out);
  }

  /** To node space, which starts at the content's bottom-left corner; `null` if singular. */
  convertToNodeSpace(worldPoint: Point, out?: Point): Point | null {
    return convert(this, "convertToNodeSpace", points.toNode, "corner", worldPoint, out);
  }

  /** From node space, which starts at the content's bottom-left corner. */
  convertToWorldSpace(nodePoint: Point, out?: Point): Point {
    return convert(this, "convertToWorldSpace", points.toWorld, "corner", nodePoint, out);
  }

  /** To AR space, which starts at the anchor; `null` if singular. */
  convertToNodeSpaceAR(worldPoint: Point, out?: Point): Point | null {
    return convert(this, "convertToNodeSpaceAR", points.toNode, "anchor", worldPoint, out);
  }

  /** From AR space, which starts at the anchor. */
  convertToWorldSpaceAR(nodePoint: Point, out?: Point): Point {
    return convert(this, "convertToWorldSpaceAR", points.toWorld, "anchor", nodePoint, out);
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
    return readInto(this, "getWorldPosition", points.getWorldPosition, out);
  }

  /** Without `z`, the world z stays as it is. Throws `SINGULAR` under a singular parent. */
  setWorldPosition(position: PointLike): this;
  setWorldPosition(x: number, y: number, z?: number): this;
  setWorldPosition(x: number | PointLike, y?: number, z?: number): this {
    const call = "setWorldPosition";
    if (isObject(x) && y === undefined) ({ x, y, z } = isNode(x) ? x._worldPoint(call) : x);
    points.setWorldPosition(storeOf(this), live(this, call), x as number, y as number, z);
    return this;
  }

  // Scale and rotation in the world.

  /** The length of each world axis, with the product of that scale's signs down the chain. */
  getWorldScale(out: Point3 = { x: 0, y: 0, z: 0 }): Point3 {
    return readInto(this, "getWorldScale", poses.getWorldScale, out);
  }

  /** `y` is `x` by default. Without `z`, that stays as it is. Exact only without skew. */
  setWorldScale(scale: PointLike): this;
  setWorldScale(x: number, y?: number, z?: number): this;
  setWorldScale(x: number | PointLike, y?: number, z?: number): this {
    if (isObject(x) && y === undefined) ({ x, y, z } = x);
    else if (y === undefined) y = x as number;
    poses.setWorldScale(storeOf(this), live(this, "setWorldScale"), x as number, y, z);
    return this;
  }

  /** The world rotation's turn about z: degrees above −180 and up to 180, counter-clockwise. */
  getWorldAngle(): number {
    return poses.getWorldAngle(storeOf(this), live(this, "getWorldAngle"));
  }

  /** Changes only the rotation. In 3D, the world rotation's other two turns stay. */
  setWorldAngle(degrees: number): this {
    poses.setWorldAngle(storeOf(this), live(this, "setWorldAngle"), degrees);
    return this;
  }

  /** The rotation that is left once the world scale is divided out, with the x axis kept exactly. */
  getWorldQuaternion(out: Quaternion = { x: 0, y: 0, z: 0, w: 1 }): Quaternion {
    return readInto(this, "getWorldQuaternion", poses.getWorldQuaternion, out);
  }

  /** Changes only the rotation. In a 2D scene it must be a turn about z. */
  setWorldQuaternion(quaternion: Quaternion): this {
    const call = "setWorldQuaternion";
    live(this, call);
    rotations.readQuaternion(call, quaternion, given);
    poses.setWorldQuaternion(storeOf(this), live(this, call), given);
    return this;
  }

  /** Turns the node about its anchor until an axis, as drawn, points at a point of the world. */
  lookAt(worldPoint: PointLike, options?: LookAtOptions): this {
    live(this, "lookAt");
    const goal = readLookAt(worldPoint, options);
    lookAt(storeOf(this), goal, live(this, "lookAt"));
    return this;
  }

  // Points, with z.

  /** From the space of the node's children to the world: through `getWorldMatrix()`. */
  transformPoint(point: PointLike, out: Point3 = { x: 0, y: 0, z: 0 }): Point3 {
    const call = "transformPoint";
    live(this, call);
    checkOut(call, out);
    readVector(call, point, given);
    return points.transformPoint(storeOf(this), live(this, call), given, out);
  }

  /** From the world to the space of the node's children; `null` if singular. */
  inverseTransformPoint(worldPoint: PointLike, out: Point3 = { x: 0, y: 0, z: 0 }): Point3 | null {
    const call = "inverseTransformPoint";
    live(this, call);
    // Creator 3 takes `out` first. A target that cannot be meant as `out` gives that order away.
    if (isNode(out) || (isObject(out) && Object.isFrozen(out)))
      refuse(call, "out, which follows the point,", "writable, and not a Node", out);
    checkOut(call, out);
    readPoint(call, worldPoint, given);
    return points.inverseTransformPoint(storeOf(this), live(this, call), given, out);
  }

  /** Where the line along world z meets the node's plane, in node space; `null` if edge-on. */
  projectToNodeSpace(worldPoint: Point, out?: Point): Point | null {
    const call = "projectToNodeSpace";
    live(this, call);
    const result = pointOut(call, out);
    readFlatPoint(call, worldPoint, given);
    return points.projectToNode(storeOf(this), live(this, call), given, result);
  }

  // Bounds.

  /** The box of the content rectangle, in the space that the node's position is in. */
  getBoundingBox(out: Rect = emptyRect()): Rect {
    return readInto(this, "getBoundingBox", bounds.boundsInParent, out);
  }

  /** The box of the content rectangle, in the world. */
  getWorldBounds(out: Rect = emptyRect()): Rect {
    return readInto(this, "getWorldBounds", bounds.boundsInWorld, out);
  }

  /**
   * The world box of the node and its visible descendants, or `null` if none has area. Costs the
   * subtree, after bringing the scene's matrices up to date.
   */
  getSubtreeBounds(out: Rect = emptyRect()): Rect | null {
    return readInto(this, "getSubtreeBounds", bounds.subtreeBounds, out);
  }

  /** Tests the turned and skewed rectangle, not its box. False for a node without area. */
  containsPoint(worldPoint: Point): boolean {
    live(this, "containsPoint");
    readFlatPoint("containsPoint", worldPoint, given);
    return bounds.containsPoint(storeOf(this), live(this, "containsPoint"), given);
  }

  /** `getSubtreeBounds`, in the space of the node's children. */
  getLocalSubtreeBounds(out: Rect = emptyRect()): Rect | null {
    return readInto(this, "getLocalSubtreeBounds", bounds.localSubtreeBounds, out);
  }
}

function storeOf(node: Node): Store {
  return Node.store(node);
}

function live(node: Node, call: string): number {
  return Node.live(node, call);
}

function set(node: Node, name: string, value: unknown): void {
  (PROPERTIES.get(name) as Property).set(storeOf(node), live(node, name), value);
}

function nodeAt(store: Store, index: number): Node {
  return store.objects.of(index) as Node;
}

function setPair<T extends Node>(
  node: T,
  call: string,
  firstColumn: Float32Array,
  first: unknown,
  secondColumn: Float32Array,
  second: unknown,
  marks: number,
): T {
  const index = live(node, call);
  checkNumber(call, "the first value", first);
  checkNumber(call, "the second value", second);
  firstColumn[index] = first;
  secondColumn[index] = second;
  storeOf(node).marks.add(index, marks);
  return node;
}

function checkThird(node: Node, call: string, z: unknown, flatValue: number): void {
  live(node, call);
  checkNumber(call, "z", z);
  if (!storeOf(node).is3d) fields.checkFlat(call, "z", z, flatValue);
}

function writePoint(call: string, out: Point3, x: number, y: number, z: number): Point3 {
  checkOut(call, out);
  out.x = x;
  out.y = y;
  out.z = z;
  return out;
}

function getMatrix<T extends MatrixOut>(
  node: Node,
  call: string,
  read: (store: Store, index: number, origin: reads.Origin, out: Matrix) => Matrix | null,
  out: T | undefined,
): T | null {
  const index = live(node, call);
  const result = matrixOut(call, out);
  return read(storeOf(node), index, "corner", matrix) && reads.writeMatrix(result, matrix);
}

/** Reads an affine matrix that the node's scene can hold. The node is alive after it. */
function readMatrix(node: Node, call: string, name: string, value: unknown): Matrix {
  const affine = fields.readAffine(call, name, value);
  live(node, call);
  fields.checkFlatMatrix(storeOf(node), call, name, affine);
  return affine;
}

function setMatrix(node: Node, call: string, how: typeof setWorldMatrix, value: unknown): void {
  how(storeOf(node), call, live(node, call), readMatrix(node, call, "the matrix", value));
}

function emptyRect(): Rect {
  return { x: 0, y: 0, width: 0, height: 0 };
}

function readInto<Out, T>(
  node: Node,
  call: string,
  read: (store: Store, index: number, out: Out) => T,
  out: Out,
): T {
  live(node, call);
  checkOut(call, out);
  return read(storeOf(node), live(node, call), out);
}

function convert<T>(
  node: Node,
  call: string,
  how: (store: Store, index: number, origin: reads.Origin, point: Point, out: Point) => T,
  origin: reads.Origin,
  point: Point,
  out: Point | undefined,
): T {
  live(node, call);
  const result = pointOut(call, out);
  if (how === points.toWorld) readFlatVector(call, point, given);
  else readFlatPoint(call, point, given);
  return how(storeOf(node), live(node, call), origin, given, result);
}

function fromTouch(
  node: Node,
  call: string,
  origin: reads.Origin,
  screenPoint: Point,
  viewport: Viewport,
  out: Point | undefined,
): Point | null {
  live(node, call);
  if (!VIEWPORTS.has(viewport)) refuse(call, "viewport", "a Viewport", viewport);
  return convert(node, call, points.toNode, origin, viewport.screenToGL(screenPoint, given), out);
}

/** What `console.log` shows in Node.js, Bun and Deno. Browsers list the getters themselves. */
function inspect(this: Node): object {
  const { index, handle, destroyed, userData } = this;
  if (destroyed) return { handle, destroyed, userData };
  const properties = ["name", ...PROPERTIES.keys()].map((name) => [name, this[name as Accessors]]);
  const { childCount } = this;
  return { index, handle, ...Object.fromEntries(properties), childCount, userData };
}

function define(key: PropertyKey, how: Accessor): void {
  Object.defineProperty(Node.prototype, key, { configurable: true, ...how });
}
