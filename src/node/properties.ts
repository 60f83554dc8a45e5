// The rest of a Node's properties, and the calls that get or set several at once.

import { MOVED, RESHAPED } from "../../assembly/abi/constants.js";
import { identity } from "../algebra/matrix.js";
import { checkNumber, checkOut, isFloat32, pointOut } from "../checks.js";
import {
  checkFlat,
  checkFlatMatrix,
  checkName,
  getAdditional,
  getName,
  readAffine,
  setAdditional,
  setName,
} from "../graph/fields.js";
import { childOrders } from "../graph/properties.js";
import {
  checkFlatQuaternion,
  getQuaternion,
  readQuaternion,
  setQuaternion,
} from "../graph/rotation.js";
import type { ChildOrder, Point, Point3, PointLike, Quaternion, Size } from "../types.js";
import { get, live, NodeInputs, set, storeOf } from "./inputs.js";

const matrix = /* @__PURE__ */ identity();
const turn = { x: 0, y: 0, z: 0, w: 1 };

function isObject(value: unknown): value is object {
  return typeof value === "object" && value !== null;
}

function setPair(
  node: NodeInputs,
  call: string,
  firstColumn: Float32Array,
  first: unknown,
  secondColumn: Float32Array,
  second: unknown,
  marks: number,
): void {
  const index = live(node, call);
  checkNumber(call, "the first value", first);
  checkNumber(call, "the second value", second);
  firstColumn[index] = first;
  secondColumn[index] = second;
  storeOf(node).marks.add(index, marks);
}

function checkThird(node: NodeInputs, call: string, z: unknown, flatValue: number): void {
  live(node, call);
  checkNumber(call, "z", z);
  if (!storeOf(node).is3d) checkFlat(call, "z", z, flatValue);
}

function writePoint(call: string, out: Point3, x: number, y: number, z: number): Point3 {
  checkOut(call, out);
  out.x = x;
  out.y = y;
  out.z = z;
  return out;
}

export class NodeProperties extends NodeInputs {
  /** Adds the anchor's offset to the position, so that it places the content's corner. */
  get ignoreAnchorPointForPosition(): boolean {
    return get(this, "ignoreAnchorPointForPosition") !== 0;
  }
  set ignoreAnchorPointForPosition(value: boolean) {
    set(this, "ignoreAnchorPointForPosition", value);
  }

  /** A hidden node and its subtree are not drawn or picked. They still get matrices. */
  get visible(): boolean {
    return get(this, "visible") !== 0;
  }
  set visible(value: boolean) {
    set(this, "visible", value);
  }

  /** If false, the parent's turn, mirror and shear do not reach the node, though it follows its anchor. */
  get inheritRotation(): boolean {
    return get(this, "inheritRotation") !== 0;
  }
  set inheritRotation(value: boolean) {
    set(this, "inheritRotation", value);
  }

  /** If false, the lengths of the parent's axes do not reach the node. */
  get inheritScale(): boolean {
    return get(this, "inheritScale") !== 0;
  }
  set inheritScale(value: boolean) {
    set(this, "inheritScale", value);
  }

  /** Whether the node is displayed between its last two ticks: see `Scene.setTickFraction`. */
  get interpolated(): boolean {
    return get(this, "interpolated") !== 0;
  }
  set interpolated(value: boolean) {
    set(this, "interpolated", value);
  }

  /** Sorts the whole draw order, stably. It is not inherited. */
  get globalZIndex(): number {
    return get(this, "globalZIndex");
  }
  set globalZIndex(value: number) {
    set(this, "globalZIndex", value);
  }

  /** From 0 to 1, multiplied down the tree. It hides nothing. */
  get alpha(): number {
    return get(this, "alpha");
  }
  set alpha(value: number) {
    set(this, "alpha", value);
  }

  /** `0xRRGGBB`, multiplied down the tree. */
  get tint(): number {
    return get(this, "tint");
  }
  set tint(value: number) {
    set(this, "tint", value);
  }

  /** The node's subtree lies within this distance of its anchor, before scale; 0 for no promise. */
  get cullRadius(): number {
    return get(this, "cullRadius");
  }
  set cullRadius(value: number) {
    set(this, "cullRadius", value);
  }

  /** How children of equal `zIndex` are drawn. */
  get childOrder(): ChildOrder {
    return childOrders().get(get(this, "childOrder")) as ChildOrder;
  }
  set childOrder(value: ChildOrder) {
    set(this, "childOrder", value);
  }

  get name(): string {
    return getName(storeOf(this), live(this, "name"));
  }
  set name(value: string) {
    const index = live(this, "name");
    checkName("name", value);
    setName(storeOf(this), index, value);
  }

  /** An affine 4×4 matrix, column-major, applied before the rest. It is copied in and out. */
  get additionalTransform(): Float32Array | null {
    const found = getAdditional(storeOf(this), live(this, "additionalTransform"), matrix);
    return found && new Float32Array(found);
  }
  set additionalTransform(value: ArrayLike<number> | null) {
    const call = "additionalTransform";
    const store = storeOf(this);
    live(this, call);
    const given = value === null ? null : readAffine(call, call, value);
    const index = live(this, call);
    if (given) checkFlatMatrix(store, call, call, given);
    setAdditional(store, index, given);
    store.marks.add(index, RESHAPED);
  }

  getPosition(out: Point3 = { x: 0, y: 0, z: 0 }): Point3 {
    live(this, "getPosition");
    return writePoint("getPosition", out, this.x, this.y, this.z);
  }

  /** Without `z`, that stays as it is. */
  setPosition(position: PointLike): this;
  setPosition(x: number, y: number, z?: number): this;
  setPosition(x: number | PointLike, y?: number, z?: number): this {
    const { marks } = storeOf(this);
    const { index } = this;
    if (z === undefined && isFloat32(x) && isFloat32(y) && index >= 0) {
      marks.x[index] = x;
      marks.y[index] = y;
      marks.add(index, MOVED);
      return this;
    }
    if (isObject(x) && y === undefined) ({ x, y, z } = x);
    const { columns } = storeOf(this);
    if (z !== undefined) checkThird(this, "setPosition", z, 0);
    setPair(this, "setPosition", columns.x, x, columns.y, y, MOVED);
    if (z !== undefined) this.z = z;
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
    setPair(this, "setSkew", skewX, x, skewY, y, RESHAPED);
    return this;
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
    setPair(this, "setAnchorPoint", anchorX, x, anchorY, y, RESHAPED);
    return this;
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
    setPair(this, "setContentSize", columns.width, width, columns.height, height, RESHAPED);
    return this;
  }

  /** The rotation, in either rotation mode. */
  getQuaternion(out: Quaternion = { x: 0, y: 0, z: 0, w: 1 }): Quaternion {
    const index = live(this, "getQuaternion");
    checkOut("getQuaternion", out);
    return getQuaternion(storeOf(this), index, out);
  }

  /** It need not have unit length. In a 2D scene it must be a turn about z. */
  setQuaternion(quaternion: Quaternion): this {
    const call = "setQuaternion";
    const store = storeOf(this);
    live(this, call);
    const { x, y, z, w } = readQuaternion(call, quaternion, turn);
    const index = live(this, call);
    checkFlatQuaternion(store, call, turn);
    setQuaternion(store, index, x, y, z, w);
    store.marks.add(index, RESHAPED);
    return this;
  }
}
