// The specification of the tree, the change set and the draw order, by brute force.

import { defaults, IDENTITY, localMatrix, product } from "./reference.js";

export class Model {
  /** By index. Each has `props`, `parent` (an index or −1), `children` and `drawn` (sorted). */
  nodes = new Map();
  #touched = new Set();
  #freed = new Set();

  constructor(convention) {
    this.convention = convention;
    this.create(0, -1, {});
    this.#touched.clear();
  }

  create(index, parent, props) {
    this.nodes.set(index, {
      props: defaults(this.convention),
      parent: -1,
      children: [],
      drawn: [],
    });
    this.set(index, props);
    this.reparent(index, parent);
  }

  set(index, { angle, zIndex, ...rest }) {
    const node = this.nodes.get(index);
    const turn = angle === undefined ? {} : { rotationSkewX: 0 - angle, rotationSkewY: 0 - angle };
    Object.assign(node.props, turn, rest);
    if (Object.keys({ ...turn, ...rest }).some((key) => key !== "visible"))
      this.#touched.add(index);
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
    this.#touched.add(index);
    if (parent < 0) return;
    this.nodes.get(parent).children.push(index);
    this.#placeInDrawOrder(index, false);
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

  local(index) {
    return localMatrix(this.convention, this.nodes.get(index).props);
  }

  world(index) {
    return index < 0
      ? IDENTITY
      : product(this.world(this.nodes.get(index).parent), this.local(index));
  }

  /** How large the terms of each entry of the world matrix can be, which bounds its rounding. */
  magnitude(index) {
    if (index < 0) return IDENTITY;
    const { parent, props } = this.nodes.get(index);
    const local = this.local(index).map(Math.abs);
    const axis = Math.max(1, ...local.slice(0, 12));
    const offset = Math.max(...local.slice(12), 10 * axis * (props.width + props.height));
    const bound = local.map((v, i) => (i % 4 === 3 ? v : i < 12 ? v + axis / 4 : offset));
    return product(this.magnitude(parent), bound);
  }

  /** The changed nodes, ascending, and the slots that have been freed. */
  update() {
    const changed = new Set([...this.#touched].flatMap((index) => this.subtree(index)));
    const freed = [...this.#freed];
    this.#touched.clear();
    this.#freed.clear();
    return { changed: [...changed].sort((a, b) => a - b), freed };
  }

  drawOrder(index = 0) {
    const { props, drawn } = this.nodes.get(index);
    if (!props.visible) return [];
    const isBehind = (child) => this.convention !== "creator" && this.#z(child) < 0;
    const expand = (children) => children.flatMap((child) => this.drawOrder(child));
    return [...expand(drawn.filter(isBehind)), index, ...expand(drawn.filter((c) => !isBehind(c)))];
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
