// The specification of the tree, the slots, ticks, the change set and the draw order, by brute force.

import {
  anchorOf,
  axisLengths,
  defaults,
  IDENTITY,
  inheritedMatrix,
  localMatrix,
  product,
  T,
} from "./reference.js";
import { blend, quaternionOf, turnsOf } from "./rotations.js";

const TRAITS = {
  ...{ inheritRotation: true, inheritScale: true, interpolated: false, name: "" },
  ...{ alpha: 1, tint: 0xffffff, cullRadius: 0, globalZIndex: 0, childOrder: "arrival" },
};
const TURNS = ["rotationX", "rotationY", "rotationSkewX", "rotationSkewY"];

const poseOf = (props) => [
  ...["x", "y", "z", "scaleX", "scaleY", "scaleZ"].map((name) => props[name]),
  ...(props.quaternion ? Object.values(props.quaternion) : turnsOf(props)),
];

export class Model {
  /**
   * By index. Each has an `id` for life, `props`, `columns`, `parent` (an index or −1), `children` and
   * `drawn` (sorted). A blended node has `previous` props, an instance's top a `size`, and a
   * member the id of its `owner`: the top of the innermost instance that it was made in.
   */
  nodes = new Map();
  fraction = 1;
  /** Whether `setTickFraction` came after the last `beginTick`. */
  isBetweenTicks = false;
  #touched = new Set();
  #freed = new Set();
  #nextId = 0;

  /** The slots from 1 up to `firstSlot` hold nodes that the model knows nothing of. */
  constructor(kind, firstSlot = 1) {
    this.kind = kind;
    this.convention = kind.convention;
    this.usesQuaternions = kind.rotationMode === "quaternion";
    this.firstSlot = firstSlot;
    this.create(0, -1, {});
    this.#touched.clear();
  }

  lowestRun(length) {
    let start = this.firstSlot;
    for (let slot = start; slot < start + length; slot++)
      if (this.nodes.has(slot)) start = slot + 1;
    return start;
  }

  create(index, parent, given) {
    const props = { ...defaults(this.convention), ...TRAITS };
    if (this.usesQuaternions) {
      for (const name of TURNS) delete props[name];
      props.quaternion = { x: 0, y: 0, z: 0, w: 1 };
    }
    const columns = { hp: 0, heat: 0 };
    this.nodes.set(index, {
      id: this.#nextId++,
      props,
      columns,
      parent: -1,
      children: [],
      drawn: [],
    });
    this.set(index, given);
    this.reparent(index, parent);
    return index;
  }

  /**
   * `orders` may list each entry's children in draw order, and `instances` the entries of its members,
   * with −1 for one that is gone. Returns the tops.
   */
  instantiateAll(tree, count, parent, props, offsets) {
    const lead = -Math.min(...offsets);
    const size = Math.max(...offsets.map((at, k) => at + (tree.instances?.[k]?.length ?? 1)));
    const holes = [];
    const tops = Array.from({ length: count }, () => {
      const top = this.lowestRun(lead + size) + lead;
      this.#instantiate(tree, top, size, offsets);
      this.set(top, props);
      this.reparent(top, parent);
      // No instance of the same call lies in another's holes.
      for (let slot = top - lead; slot < top + size; slot++)
        if (!this.nodes.has(slot)) holes.push(this.create(slot, -1, {}));
      return top;
    });
    for (const hole of holes) this.destroy(hole);
    return tops;
  }

  #instantiate({ entries, orders = [], instances = [], owners = [] }, top, size, offsets) {
    const nodes = entries.map(({ parent: above = 0, ...own }, k) =>
      this.nodes.get(this.create(top + offsets[k], k ? top + offsets[above] : -1, own)),
    );
    orders.forEach((drawn, k) => (nodes[k].drawn = drawn.map((child) => top + offsets[child])));
    // What belongs to no instance of the copy joins the top's, beyond the offsets that it had.
    const joins = (k) => offsets[k] >= (instances[0]?.length ?? 1);
    nodes.forEach((node, k) => {
      node.size = k ? instances[k]?.length : size;
      if (k) node.owner = nodes[owners[k] >= 0 ? owners[k] : joins(k) ? 0 : -1]?.id;
    });
  }

  /** A subtree, as `instantiateAll` takes it, with the `indices` that its entries had. */
  capture(top) {
    const indices = this.subtree(top);
    const entryOf = (index) => indices.indexOf(index);
    const nodes = structuredClone(indices.map((index) => this.nodes.get(index)));
    return {
      indices,
      entries: nodes.map(({ props, columns, parent }) => ({
        ...props,
        columns,
        parent: entryOf(parent),
      })),
      orders: nodes.map(({ drawn }) => drawn.map(entryOf)),
      owners: nodes.map(({ owner }) => nodes.findIndex(({ id }) => id === owner)),
      instances: nodes.map(({ size }, k) =>
        size > 1
          ? Array.from({ length: size }, (_, offset) =>
              entryOf(this.#member(indices[k], offset, entryOf)),
            )
          : undefined,
      ),
    };
  }

  member(top, offset) {
    return this.#member(top, offset, () => 0);
  }

  /** It may belong to the top by way of inner tops, for each of which `entryOf` has to give an entry. */
  #member(top, offset, entryOf) {
    let index = this.nodes.has(top + offset) ? top + offset : undefined;
    while (index > top && entryOf(index) >= 0) {
      const { owner } = this.nodes.get(index);
      index = [...this.nodes].find(([, { id }]) => id === owner)?.[0];
    }
    return index === top ? top + offset : -1;
  }

  /** In quaternion mode, the three turns come together or not at all. */
  set(index, { angle, zIndex, columns, ...rest }) {
    const node = this.nodes.get(index);
    if (angle !== undefined && this.usesQuaternions) {
      const { rotationX, rotationY, ...others } = rest;
      rest = {
        ...others,
        quaternion: quaternionOf(this.convention, [rotationX, rotationY, angle]),
      };
      node.isRounded = true;
    } else if (angle !== undefined) {
      rest = { rotationSkewX: 0 - angle, rotationSkewY: 0 - angle, ...rest };
    }
    const moves = (name) =>
      name.startsWith("inherit")
        ? rest[name] !== node.props[name]
        : !(name in TRAITS) && name !== "visible";
    if (Object.keys(rest).some(moves)) this.#touched.add(index);
    if (rest.interpolated === false) this.#endBlend(index);
    Object.assign(node.props, rest);
    Object.assign(node.columns, columns);
    if (zIndex === undefined || zIndex === node.props.zIndex) return;
    const goesFirst = this.convention === "creator" && zIndex > node.props.zIndex;
    node.props.zIndex = zIndex;
    if (node.parent >= 0) this.#placeInDrawOrder(index, goesFirst);
  }

  reparent(index, parent) {
    const node = this.nodes.get(index);
    const old = this.nodes.get(node.parent);
    for (const list of old ? [old.children, old.drawn] : []) list.splice(list.indexOf(index), 1);
    node.parent = parent;
    this.#endBlend(index);
    this.#touched.add(index);
    if (parent < 0) return;
    this.nodes.get(parent).children.push(index);
    this.#placeInDrawOrder(index, false);
  }

  setSiblingIndex(index, place) {
    const parent = this.nodes.get(this.nodes.get(index).parent);
    parent.children = parent.children.filter((child) => child !== index).toSpliced(place, 0, index);
    parent.drawn = parent.children.toSorted((a, b) => this.#z(a) - this.#z(b));
  }

  destroy(index) {
    if (!this.nodes.has(index)) return;
    this.reparent(index, -1);
    for (const gone of this.subtree(index)) {
      this.nodes.delete(gone);
      this.#touched.delete(gone);
      this.#freed.add(gone);
    }
  }

  subtree(index) {
    return [index, ...this.nodes.get(index).children.flatMap((child) => this.subtree(child))];
  }

  beginTick() {
    this.setTickFraction(1);
    this.isBetweenTicks = false;
    for (const node of this.nodes.values()) {
      if (node.props.interpolated) node.previous = structuredClone(node.props);
    }
  }

  setTickFraction(fraction) {
    for (const [index, { props, previous }] of this.nodes) {
      const isMoving = previous && poseOf(previous).some((value, i) => value !== poseOf(props)[i]);
      if (isMoving && fraction !== this.fraction) this.#touched.add(index);
    }
    this.fraction = fraction;
    this.isBetweenTicks = true;
  }

  teleport(index) {
    for (const each of this.subtree(index)) this.#endBlend(each);
  }

  /** What `read` gives at another fraction. */
  at(fraction, read) {
    const kept = this.fraction;
    this.fraction = fraction;
    const found = read();
    this.fraction = kept;
    return found;
  }

  #endBlend(index) {
    const node = this.nodes.get(index);
    if (node.previous && this.fraction < 1) this.#touched.add(index);
    delete node.previous;
  }

  snapshot() {
    return structuredClone(this.nodes);
  }

  /** `isNew` if the nodes go into a scene that has had no others. */
  restore(nodes, isNew) {
    for (const index of this.nodes.keys()) this.#freed.add(index);
    if (isNew) this.#freed.clear();
    this.nodes = structuredClone(nodes);
    this.#touched = new Set(nodes.keys());
    this.fraction = 1;
    this.isBetweenTicks = false;
  }

  displayed(index) {
    const { props, previous } = this.nodes.get(index);
    return previous && this.fraction < 1 ? blend(this.kind, previous, props, this.fraction) : props;
  }

  local(index) {
    return localMatrix(this.convention, this.displayed(index));
  }

  /** What the node's local matrix is multiplied into, under that parent. */
  inherited(index, parent = this.nodes.get(index).parent) {
    if (parent < 0) return IDENTITY;
    return inheritedMatrix(this.world(parent), this.#anchor(parent), this.nodes.get(index).props);
  }

  world(index) {
    return product(this.inherited(index), this.local(index));
  }

  /** The displayed position, through what the node inherits. */
  position(index) {
    const { x, y, z } = this.displayed(index);
    return product(this.inherited(index), T(x, y, z)).slice(12, 15);
  }

  /** The product of each scale's signs, down as much of the chain as passes on its mirrors. */
  signs(index) {
    const { parent, props } = this.nodes.get(index);
    const above = parent >= 0 && props.inheritRotation ? this.signs(parent) : [1, 1, 1];
    return [props.scaleX, props.scaleY, props.scaleZ].map((scale, axis) =>
      scale < 0 ? -above[axis] : above[axis],
    );
  }

  /** How large the terms of each entry of the local matrix can be, which bounds its rounding. */
  localMagnitude(index) {
    const props = this.displayed(index);
    const bare = localMatrix(this.convention, { ...props, additionalTransform: null }).map(
      Math.abs,
    );
    const { scaleX, scaleY, scaleZ, x, y, z, width, height } = props;
    const axis = Math.max(1, ...bare.slice(0, 12), ...[scaleX, scaleY, scaleZ].map(Math.abs));
    const ends = [props, this.nodes.get(index).props, this.nodes.get(index).previous ?? props];
    const travel = ends.flatMap((end) => [end.x - x, end.y - y, end.z - z].map(Math.abs));
    const offset = Math.max(...bare.slice(12), ...travel, 10 * axis * (width + height));
    const bound = bare.map((v, i) => (i % 4 === 3 ? v : i < 12 ? v + axis / 4 : offset));
    return product(bound, (props.additionalTransform ?? IDENTITY).map(Math.abs));
  }

  /** The same for the world matrix. */
  magnitude(index) {
    const { parent, props } = this.nodes.get(index);
    if (parent < 0) return this.localMagnitude(index);
    const whole = this.magnitude(parent);
    if (props.inheritRotation && props.inheritScale)
      return product(whole, this.localMagnitude(index));
    const [sizes, lengths] = [whole, this.world(parent)].map(axisLengths);
    const sizeOf = (axis) =>
      props.inheritScale
        ? sizes[axis]
        : props.inheritRotation
          ? sizes[axis] / (lengths[axis] + 1e-20)
          : 1;
    const anchor = T(...this.#anchor(parent).map(Math.abs));
    const origin = product(whole, anchor);
    const part = origin.map((v, i) => (i < 12 && i % 4 < 3 ? sizeOf(i >> 2) : v));
    return product(part, anchor, this.localMagnitude(index));
  }

  /** The changed nodes, ascending, and the slots that have been freed. */
  update() {
    const changed = new Set([...this.#touched].flatMap((index) => this.subtree(index)));
    const freed = [...this.#freed];
    this.#touched.clear();
    this.#freed.clear();
    return { changed: [...changed].sort((a, b) => a - b), freed };
  }

  drawOrder() {
    const globalZ = (index) => this.nodes.get(index).props.globalZIndex;
    return this.#treeOrder(0).sort((a, b) => globalZ(a) - globalZ(b));
  }

  #treeOrder(index) {
    const { props, drawn } = this.nodes.get(index);
    if (!props.visible) return [];
    const sign = { index: 0, "y-ascending": 1, "y-descending": -1 }[props.childOrder];
    const y = (child) => sign * this.displayed(child).y;
    const compare = (a, b) => this.#z(a) - this.#z(b) || y(a) - y(b) || a - b;
    const sorted = sign === undefined ? drawn : drawn.toSorted(compare);
    const isBehind = (child) => this.convention !== "creator" && this.#z(child) < 0;
    const expand = (children) => children.flatMap((child) => this.#treeOrder(child));
    return [
      ...expand(sorted.filter(isBehind)),
      index,
      ...expand(sorted.filter((c) => !isBehind(c))),
    ];
  }

  #anchor(index) {
    return anchorOf(this.convention, this.nodes.get(index).props);
  }

  #z(index) {
    return this.nodes.get(index).props.zIndex;
  }

  #placeInDrawOrder(index, goesFirst) {
    const parent = this.nodes.get(this.nodes.get(index).parent);
    const others = parent.drawn.filter((sibling) => sibling !== index);
    parent.drawn = goesFirst ? [index, ...others] : [...others, index];
    parent.drawn.sort((a, b) => this.#z(a) - this.#z(b));
  }
}
