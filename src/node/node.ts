// The object-style face of one node. This last class of the chain adds the tree.

import { checkBoolean, checkFunction, checkInteger, checkNumber, checkOptions } from "../checks.js";
import { SceneError } from "../errors.js";
import { captureBlueprint } from "../graph/blueprint.js";
import { checkCreation, createInstances } from "../graph/create.js";
import { beginEdit } from "../graph/edit.js";
import { checkName, setZIndex } from "../graph/fields.js";
import { PROPERTIES } from "../graph/properties.js";
import { beginSetting, setRange } from "../graph/set.js";
import {
  checkMove,
  childrenOf,
  destroyChildren,
  destroyRange,
  detachChildren,
  isBelow,
  placeOf,
  reparent,
  walk,
} from "../graph/tree.js";
import { moveKeepingWorld } from "../spaces/keep-world.js";
import { indexOfNode, indexOfParent } from "../store/handles.js";
import type { NodeObject } from "../store/objects.js";
import type { NodeClass, Store } from "../store/store.js";
import type { Quaternion } from "../types.js";
import { live, NodeInputs, storeOf } from "./inputs.js";
import { NodePoses } from "./poses.js";

type Accessors =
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
  | "inheritRotation"
  | "inheritScale"
  | "interpolated"
  | "visible"
  | "zIndex"
  | "globalZIndex"
  | "childOrder"
  | "alpha"
  | "tint"
  | "cullRadius"
  | "name"
  | "userData";

/** Any writable properties of a Node. One that is `undefined` is absent. The rotation skews apply last. */
export interface NodeProps extends Partial<Pick<Node, Accessors>> {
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

const SET_PARENT_OPTIONS = ["keepWorld"];

function nodeAt(store: Store, index: number): Node {
  return store.objects.of(index) as Node;
}

/**
 * One node of a scene. Every read is fresh, with no `update()`. A matrix or a point costs the node's
 * depth at most; given an `out`, which may be the input, it allocates nothing.
 */
export class Node extends NodePoses {
  private constructor(store: unknown, index: number) {
    super(store, index);
  }

  /** @internal */
  static describe(): NodeClass {
    // Vue leaves an object with a tag of its own unwrapped, and a proxy cannot reach private fields.
    Object.defineProperties(Node.prototype, {
      [Symbol.toStringTag]: { value: "Node", configurable: true },
      [Symbol.for("nodejs.util.inspect.custom")]: { value: inspect, configurable: true },
    });
    return {
      create: (store, index) => new Node(store, index),
      kill: (node) => NodeInputs.kill(node as Node),
      storeOf: NodeInputs.storeOf,
      slotOf: (node) => (node as Node).index,
    };
  }

  get scene(): NodeScene {
    return storeOf(this).settings.owner as NodeScene;
  }

  /** Sets several properties, or none of them if one is refused. */
  set(props: NodeProps): this {
    live(this, "set");
    const edit = beginSetting("set", props);
    const index = live(this, "set");
    setRange(storeOf(this), "set", index, index + 1, edit);
    return this;
  }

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
    return childrenOf(storeOf(this), live(this, "children")).map((index) =>
      nodeAt(storeOf(this), index),
    );
  }

  get childCount(): number {
    return storeOf(this).columns.childCount[live(this, "childCount")];
  }

  /**
   * The place in the parent's `children`, or −1. Past the end means last. Setting it also has siblings
   * of equal `zIndex` drawn in that order. Both cost the number of siblings.
   */
  get siblingIndex(): number {
    return placeOf(storeOf(this), live(this, "siblingIndex"));
  }
  set siblingIndex(value: number) {
    const store = storeOf(this);
    const index = live(this, "siblingIndex");
    if (value !== Infinity) checkInteger("siblingIndex", "the value", value, 0, Infinity);
    if (store.columns.parent[index] < 0) {
      throw new SceneError(
        "INVALID_ARGUMENT",
        `siblingIndex: node ${index} has no parent; attach it first`,
      );
    }
    store.kernel.placeAmongSiblings(index, Math.min(value, store.capacity));
  }

  /** The first child of that name, or `null`. */
  getChildByName(name: string): Node | null {
    const store = storeOf(this);
    const { firstChild, nextSibling, name: ids } = store.columns;
    let child = firstChild[live(this, "getChildByName")];
    checkName("getChildByName", name);
    const id = store.names.find(name);
    while (child !== 0 && ids[child] !== id) child = nextSibling[child];
    return child === 0 ? null : nodeAt(store, child);
  }

  /** Makes `child` the last child, taking it from any parent that it has. */
  addChild(child: Node, zIndex?: number): this;
  addChild(child: Node, zIndex?: number, list?: unknown): this {
    const call = "addChild";
    const store = storeOf(this);
    const index = live(this, call);
    const childIndex = indexOfNode(store, call, "the child", child);
    // As the callback of `forEach`, this is given a position and the list.
    if (typeof list === "object" && list !== null) zIndex = undefined;
    if (zIndex !== undefined) checkNumber(call, "zIndex", zIndex);
    checkMove(store, call, childIndex, index);
    if (zIndex !== undefined) setZIndex(store, childIndex, zIndex);
    store.kernel.move(childIndex, index);
    return this;
  }

  /** `addChild`, and then the child's `siblingIndex`. */
  insertChild(child: Node, index: number): this {
    const call = "insertChild";
    const parent = live(this, call);
    const childIndex = indexOfNode(storeOf(this), call, "the child", child);
    if (index !== Infinity) checkInteger(call, "index", index, 0, Infinity);
    reparent(storeOf(this), call, childIndex, parent);
    child.siblingIndex = index;
    return this;
  }

  /** Detaches `child`, which lives on until it is destroyed. */
  removeChild(child: Node): this {
    const store = storeOf(this);
    const index = live(this, "removeChild");
    const childIndex = indexOfNode(store, "removeChild", "the child", child);
    if (store.columns.parent[childIndex] !== index) {
      const problem = `node ${childIndex} is not a child of node ${index}`;
      throw new SceneError(
        "INVALID_ARGUMENT",
        `removeChild: ${problem}; use its removeFromParent()`,
      );
    }
    store.kernel.move(childIndex, -1);
    return this;
  }

  /** Detaches the node, which lives on until it is destroyed. */
  removeFromParent(): this {
    reparent(storeOf(this), "removeFromParent", live(this, "removeFromParent"), -1);
    return this;
  }

  /** Detaches the children, which live on until they are destroyed. */
  removeAllChildren(): this {
    detachChildren(storeOf(this), live(this, "removeAllChildren"));
    return this;
  }

  /** Destroys the children, with their subtrees. */
  destroyAllChildren(): this {
    destroyChildren(storeOf(this), live(this, "destroyAllChildren"));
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
    else reparent(store, "setParent", index, parentIndex);
    return this;
  }

  /** A node is not its own descendant. Costs the node's depth. */
  isDescendantOf(ancestor: Node): boolean {
    const call = "isDescendantOf";
    const store = storeOf(this);
    return isBelow(store, live(this, call), indexOfNode(store, call, "the ancestor", ancestor));
  }

  /**
   * Visits the node and its descendants, parents first. `visit` may edit the tree: it sees the nodes
   * that were there at the start, less those destroyed before their turn.
   */
  walk(visit: (node: Node) => void): void {
    const index = live(this, "walk");
    checkFunction("walk", "visit", visit);
    walk(storeOf(this), index, visit as (node: NodeObject) => void);
  }

  /** A copy of the node and its subtree, without `userData`, under the same parent. It takes `props`. */
  clone(props?: NodeProps): Node {
    const store = storeOf(this);
    live(this, "clone");
    const edit = beginEdit("clone", props);
    const index = live(this, "clone");
    const parent = checkCreation(store, "clone", edit, store.columns.parent[index]);
    const top = createInstances(store, "clone", 1, edit, parent, captureBlueprint(store, index));
    return store.announceGrowth(nodeAt(store, top));
  }

  /** Displays an `interpolated` node at its current pose until the next tick. */
  teleport(): this {
    const index = live(this, "teleport");
    storeOf(this).kernel.teleport(index);
    return this;
  }

  /** Destroys the node and its subtree. A second call does nothing. */
  destroy(): void {
    if (!this.destroyed) destroyRange(storeOf(this), "destroy", this.index, 1);
  }
}

/** What `console.log` shows in Node.js, Bun and Deno. Browsers list the getters themselves. */
function inspect(this: Node): object {
  const { index, handle, destroyed, userData } = this;
  if (destroyed) return { handle, destroyed, userData };
  const properties = ["name", ...PROPERTIES.keys()].map((name) => [name, this[name as Accessors]]);
  return {
    index,
    handle,
    ...Object.fromEntries(properties),
    childCount: this.childCount,
    userData,
  };
}
