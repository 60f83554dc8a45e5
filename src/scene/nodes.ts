// A Scene's calls that create, find, edit and destroy nodes.

import { checkInteger, checkNumber, refuse } from "../checks.js";
import { BLUEPRINTS } from "../graph/blueprint.js";
import { listChildren } from "../graph/children.js";
import { createNode, createNodes, spawn } from "../graph/create.js";
import { members } from "../graph/members.js";
import { beginSetting, setEach, setRange } from "../graph/set.js";
import { despawn, destroyRange, reparent } from "../graph/tree.js";
import type { Node, NodeProps } from "../node/node.js";
import type { Prefab } from "../prefab.js";
import { checkLive, handleOf, indexOfHandle, indexOfNode } from "../store/handles.js";
import { Result } from "../store/result.js";
import type {
  Column,
  ColumnValues,
  Indices,
  List,
  PerEntry,
  RotationMode,
  Space,
} from "../types.js";
import { type AnyScene, open, openRange, SceneCore } from "./core.js";

/** Props for a list: each number or boolean is per-entry. */
export type EachProps = {
  [Name in Exclude<keyof NodeProps, "columns">]?: NodeProps[Name] extends
    number | boolean | undefined
    ? PerEntry<NonNullable<NodeProps[Name]>>
    : NodeProps[Name];
} & { columns?: Readonly<Record<string, PerEntry | undefined>> };

function find(scene: AnyScene, call: string, handle: number): number {
  const store = open(scene, call);
  checkNumber(call, "handle", handle);
  return indexOfHandle(store, handle);
}

export class SceneNodes<S extends Space, R extends RotationMode, V> extends SceneCore<S, R, V> {
  readonly #members = new Result<Int32Array>(Int32Array);
  readonly #children = new Result<Uint32Array>(Uint32Array);

  createNode(props?: NodeProps): Node {
    const store = open(this, "createNode");
    return store.announceGrowth(store.objects.of(createNode(store, "createNode", props)) as Node);
  }

  /** Creates nodes at consecutive indices, without Node objects. Returns the first index. */
  createNodes(count: number, props?: NodeProps): number {
    const store = open(this, "createNodes");
    return store.announceGrowth(createNodes(store, count, props));
  }

  /** Destroys the nodes in a range of slots, with their subtrees. Free slots are ignored. */
  destroyNodes(start: number, count: number): void {
    const store = openRange(this, "destroyNodes", start, count);
    destroyRange(
      store,
      "destroyNodes",
      start,
      Math.max(0, Math.min(count, store.slots.count - start)),
    );
  }

  /** Creates nodes in any free slots. Returns their indices, in the start of `out` if it is given. */
  spawn(count: number, props?: NodeProps, out?: Uint32Array): Indices {
    const store = open(this, "spawn");
    return store.announceGrowth(spawn(store, "spawn", count, props, out));
  }

  /** Makes instances of a prefab, each in the lowest run of free slots. Returns their tops, which take `props`. */
  instantiate(prefab: Prefab, count: number, props?: NodeProps, out?: Uint32Array): Indices {
    const store = open(this, "instantiate");
    const blueprint = BLUEPRINTS.get(prefab) ?? refuse("instantiate", "prefab", "a Prefab", prefab);
    return store.announceGrowth(spawn(store, "instantiate", count, props, out, blueprint));
  }

  /** That member of each instance, or −1 once it is destroyed. */
  members(tops: List, offset: number, out?: Int32Array): Int32Array {
    const store = open(this, "members");
    checkInteger("members", "offset", offset, 0, Infinity);
    return members(store, tops, offset, this.#members, out);
  }

  /** The children of a Node or an index, ascending. */
  childrenOf(parent: Node | number, out?: Uint32Array): Indices {
    const store = open(this, "childrenOf");
    if (typeof parent === "number") checkLive(store, "childrenOf", "parent", parent);
    else parent = indexOfNode(store, "childrenOf", "parent", parent);
    return listChildren(store, parent, this.#children, out);
  }

  /** Destroys nodes, with their subtrees. */
  despawn(indices: List): void {
    despawn(open(this, "despawn"), indices);
  }

  /** Makes a node the last child of another, or detaches it for −1. */
  reparent(index: number, parentIndex: number): void {
    const store = open(this, "reparent");
    checkLive(store, "reparent", "index", index);
    if (parentIndex !== -1) checkLive(store, "reparent", "parentIndex (−1 detaches)", parentIndex);
    reparent(store, "reparent", index, parentIndex);
  }

  /** Sets the same properties on a range of slots. Free slots are ignored. */
  setNodes(start: number, count: number, props: NodeProps): void {
    const store = openRange(this, "setNodes", start, count);
    setRange(store, "setNodes", start, start + count, beginSetting("setNodes", props));
  }

  /** `setNodes` for a list. All is checked before anything is set. */
  setEach(list: List, props: EachProps): void {
    setEach(open(this, "setEach"), list, props);
  }

  /** Gets or creates a Column of the game's own data. */
  column<T extends ColumnValues>(
    name: string,
    type: { new (length: number): T; readonly BYTES_PER_ELEMENT: number },
  ): Column<T> {
    const store = open(this, "column");
    return store.userColumns.open(name, type, store.capacity + 1) as Column<T>;
  }

  isAlive(index: number): boolean {
    const store = open(this, "isAlive");
    checkNumber("isAlive", "index", index);
    return Number.isInteger(index) && store.isAlive(index);
  }

  handleOf(index: number): number {
    const store = open(this, "handleOf");
    checkLive(store, "handleOf", "index", index);
    return handleOf(store, index);
  }

  /** −1 for a dead handle. */
  indexOf(handle: number): number {
    return find(this, "indexOf", handle);
  }

  /** The one Node object of a live node, made on demand. */
  node(index: number): Node {
    const store = open(this, "node");
    checkLive(store, "node", "index", index);
    return store.objects.of(index) as Node;
  }

  /** `undefined` for a dead handle. */
  fromHandle(handle: number): Node | undefined {
    const index = find(this, "fromHandle", handle);
    return index < 0 ? undefined : (open(this, "fromHandle").objects.of(index) as Node);
  }
}
