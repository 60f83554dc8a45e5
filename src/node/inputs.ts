// The first of the classes that make up `Node`: its identity, and the properties that games set every
// frame. Each has a short path here, and leaves anything unusual to src/graph/properties.ts.

import { MOVED, RESHAPED } from "../../assembly/abi/constants.js";
import { isFloat32 } from "../checks.js";
import { SceneError } from "../errors.js";
import { setZIndex } from "../graph/fields.js";
import { PROPERTIES, type Property, setProperty } from "../graph/properties.js";
import { getTurn } from "../graph/rotation.js";
import { handleFrom, refuseDead } from "../store/handles.js";
import type { Marks } from "../store/marks.js";
import { Store } from "../store/store.js";

// It has no private method, since one would add a word to every object.
export class NodeInputs {
  /** The index, or once the node is gone its complement, which is negative. */
  #slot = 0;
  readonly #marks: Marks;
  /** Kept instead of the handle, which is too large for V8 to store inside the object. */
  readonly #generation: number = 0;
  /** Yours. Snapshots leave it out. */
  userData: unknown = undefined;

  protected constructor(store: unknown, index: number) {
    if (!(store instanceof Store)) {
      throw new SceneError("INVALID_ARGUMENT", "new Node: use scene.createNode() instead");
    }
    this.#slot = index;
    this.#marks = store.marks;
    this.#generation = store.columns.generation[index];
  }

  /** @internal `undefined` for anything but a Node. */
  static storeOf(value: unknown): Store | undefined {
    return typeof value === "object" && value !== null && #marks in value
      ? value.#marks.owner
      : undefined;
  }

  /** @internal */
  static store(node: NodeInputs): Store {
    return node.#marks.owner;
  }

  /** @internal The index of a node that has to be alive. */
  static live(node: NodeInputs, call: string): number {
    if (node.#slot < 0) refuseDead(node.#marks.owner, call, node.handle);
    return node.#slot;
  }

  /** @internal */
  static kill(node: NodeInputs): void {
    node.#slot = ~node.#slot;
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

  /** Position along the parent's z axis. In a 2D scene, always 0. */
  get z(): number {
    const index = live(this, "z");
    return this.#marks.owner.is3d ? this.#marks.owner.columns.z[index] : 0;
  }
  set z(value: number) {
    const { marks, columns, is3d } = this.#marks.owner;
    if (is3d) marks.write(columns.z, this.#slot, value, MOVED, this, "z");
    else set(this, "z", value);
  }

  /** Degrees, counter-clockwise. Reads `−rotationSkewX`, and sets both rotation skews. */
  get angle(): number {
    return getTurn(this.#marks.owner, live(this, "angle"), 2);
  }
  set angle(value: number) {
    const marks = this.#marks;
    if (marks.isPlainTurn(value))
      marks.write(marks.angle, this.#slot, value, RESHAPED, this, "angle");
    else set(this, "angle", value);
  }

  /** Degrees, clockwise: `−angle`. */
  get rotation(): number {
    return 0 - getTurn(this.#marks.owner, live(this, "rotation"), 2);
  }
  set rotation(value: number) {
    if (this.#slot >= 0 && isFloat32(value)) this.angle = 0 - value;
    else set(this, "rotation", value);
  }

  /** The clockwise turn of the y axis alone, in degrees. */
  get rotationSkewX(): number {
    return get(this, "rotationSkewX");
  }
  set rotationSkewX(value: number) {
    set(this, "rotationSkewX", value);
  }

  /** The clockwise turn of the x axis alone, in degrees. */
  get rotationSkewY(): number {
    return get(this, "rotationSkewY");
  }
  set rotationSkewY(value: number) {
    set(this, "rotationSkewY", value);
  }

  /** A right-handed turn about the x axis, in degrees. In a 2D scene, always 0. */
  get rotationX(): number {
    return getTurn(this.#marks.owner, live(this, "rotationX"), 0);
  }
  set rotationX(value: number) {
    const { marks, columns, is3d } = this.#marks.owner;
    if (is3d && marks.isPlainTurn(value))
      marks.write(columns.rotationX, this.#slot, value, RESHAPED, this, "rotationX");
    else set(this, "rotationX", value);
  }

  /** A right-handed turn about the y axis, in degrees. In a 2D scene, always 0. */
  get rotationY(): number {
    return getTurn(this.#marks.owner, live(this, "rotationY"), 1);
  }
  set rotationY(value: number) {
    const { marks, columns, is3d } = this.#marks.owner;
    if (is3d && marks.isPlainTurn(value))
      marks.write(columns.rotationY, this.#slot, value, RESHAPED, this, "rotationY");
    else set(this, "rotationY", value);
  }

  /** Scale along the node's x axis. Negative mirrors it. */
  get scaleX(): number {
    return this.#marks.owner.columns.scaleX[live(this, "scaleX")];
  }
  set scaleX(value: number) {
    const { marks, columns } = this.#marks.owner;
    marks.write(columns.scaleX, this.#slot, value, RESHAPED, this, "scaleX");
  }

  /** Scale along the node's y axis. Negative mirrors it. */
  get scaleY(): number {
    return this.#marks.owner.columns.scaleY[live(this, "scaleY")];
  }
  set scaleY(value: number) {
    const { marks, columns } = this.#marks.owner;
    marks.write(columns.scaleY, this.#slot, value, RESHAPED, this, "scaleY");
  }

  /** Scale along the node's z axis. In a 2D scene, always 1. */
  get scaleZ(): number {
    const index = live(this, "scaleZ");
    return this.#marks.owner.is3d ? this.#marks.owner.columns.scaleZ[index] : 1;
  }
  set scaleZ(value: number) {
    const { marks, columns, is3d } = this.#marks.owner;
    if (is3d) marks.write(columns.scaleZ, this.#slot, value, RESHAPED, this, "scaleZ");
    else set(this, "scaleZ", value);
  }

  /** Degrees by which the y axis leans towards x. `'cocos2d-x-3.2'` swaps the two skews. */
  get skewX(): number {
    return this.#marks.owner.columns.skewX[live(this, "skewX")];
  }
  set skewX(value: number) {
    const { marks, columns } = this.#marks.owner;
    marks.write(columns.skewX, this.#slot, value, RESHAPED, this, "skewX");
  }

  /** Degrees by which the x axis leans towards y. */
  get skewY(): number {
    return this.#marks.owner.columns.skewY[live(this, "skewY")];
  }
  set skewY(value: number) {
    const { marks, columns } = this.#marks.owner;
    marks.write(columns.skewY, this.#slot, value, RESHAPED, this, "skewY");
  }

  /** The point that the node turns about, as a share of its width from the left. */
  get anchorX(): number {
    return this.#marks.owner.columns.anchorX[live(this, "anchorX")];
  }
  set anchorX(value: number) {
    const { marks, columns } = this.#marks.owner;
    marks.write(columns.anchorX, this.#slot, value, RESHAPED, this, "anchorX");
  }

  /** The point that the node turns about, as a share of its height from the bottom. */
  get anchorY(): number {
    return this.#marks.owner.columns.anchorY[live(this, "anchorY")];
  }
  set anchorY(value: number) {
    const { marks, columns } = this.#marks.owner;
    marks.write(columns.anchorY, this.#slot, value, RESHAPED, this, "anchorY");
  }

  /** The content's width, before scale. */
  get width(): number {
    return this.#marks.owner.columns.width[live(this, "width")];
  }
  set width(value: number) {
    const { marks, columns } = this.#marks.owner;
    marks.write(columns.width, this.#slot, value, RESHAPED, this, "width");
  }

  /** The content's height, before scale. */
  get height(): number {
    return this.#marks.owner.columns.height[live(this, "height")];
  }
  set height(value: number) {
    const { marks, columns } = this.#marks.owner;
    marks.write(columns.height, this.#slot, value, RESHAPED, this, "height");
  }

  /** Orders the node among its siblings: higher is drawn later. */
  get zIndex(): number {
    return this.#marks.owner.columns.zIndex[live(this, "zIndex")];
  }
  set zIndex(value: number) {
    if (this.#slot >= 0 && isFloat32(value)) setZIndex(this.#marks.owner, this.#slot, value);
    else set(this, "zIndex", value);
  }
}

/** @internal */
export function storeOf(node: NodeInputs): Store {
  return NodeInputs.store(node);
}

/** @internal The index of a node that has to be alive. A method asks again once it has read its arguments. */
export function live(node: NodeInputs, call: string): number {
  return NodeInputs.live(node, call);
}

/** @internal */
export function get(node: NodeInputs, name: string): number {
  return (PROPERTIES.get(name) as Property).read(storeOf(node), live(node, name));
}

/** @internal */
export function set(node: NodeInputs, name: string, value: unknown): void {
  setProperty(storeOf(node), live(node, name), name, value);
}
