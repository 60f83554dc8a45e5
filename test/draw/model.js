// The specification of draw order and colour, by brute force. It knows nothing of matrices.

const DEFAULTS = {
  ...{ y: 0, width: 0, height: 0, zIndex: 0, globalZIndex: 0, childOrder: "arrival" },
  ...{ visible: true, alpha: 1, tint: 0xffffff, cullRadius: 0, interpolated: false },
};

const without = (list, item) => list.filter((other) => other !== item);

export class DrawModel {
  /** By index: props, `parent` (−1 for none), `children`, and the same in order of `arrival`. */
  nodes = new Map();
  fraction = 1;

  constructor(convention) {
    this.isCreator = convention === "creator";
    this.create(0, -1, {});
  }

  create(index, parent, props) {
    const anchor = this.isCreator ? 0.5 : 0;
    const links = { parent: -1, children: [], arrival: [] };
    this.nodes.set(index, { ...DEFAULTS, anchorX: anchor, anchorY: anchor, ...props, ...links });
    this.reparent(index, parent);
  }

  set(index, props) {
    const node = this.nodes.get(index);
    const parent = this.nodes.get(node.parent);
    const { zIndex = node.zIndex } = props;
    if (parent && zIndex !== node.zIndex) {
      const others = without(parent.arrival, index);
      const goesFirst = this.isCreator && zIndex > node.zIndex;
      parent.arrival = goesFirst ? [index, ...others] : [...others, index];
    }
    Object.assign(node, props);
    if (!node.interpolated) this.nodes.get(index).previousY = undefined;
  }

  reparent(index, parent) {
    const node = this.nodes.get(index);
    const old = this.nodes.get(node.parent);
    for (const list of ["children", "arrival"]) {
      if (old) old[list] = without(old[list], index);
      this.nodes.get(parent)?.[list].push(index);
    }
    node.parent = parent;
    this.nodes.get(index).previousY = undefined;
  }

  setSiblingIndex(index, place) {
    const parent = this.nodes.get(this.nodes.get(index).parent);
    parent.children = without(parent.children, index).toSpliced(place, 0, index);
    parent.arrival = [...parent.children];
  }

  /** `copies` are the new nodes, depth first. */
  clone(index, copies) {
    const originals = this.subtree(index);
    const copyOf = (original) => copies[originals.indexOf(original)];
    for (const original of originals) {
      const node = this.nodes.get(original);
      this.nodes.set(copyOf(original), {
        ...node,
        parent: original === index ? -1 : copyOf(node.parent),
        children: node.children.map(copyOf),
        arrival: node.arrival.map(copyOf),
        previousY: undefined,
      });
    }
    this.reparent(copies[0], this.nodes.get(index).parent);
  }

  destroy(index) {
    if (!this.nodes.has(index)) return;
    this.reparent(index, -1);
    for (const gone of this.subtree(index)) this.nodes.delete(gone);
  }

  beginTick() {
    this.fraction = 1;
    for (const node of this.nodes.values()) if (node.interpolated) node.previousY = node.y;
  }

  teleport(index) {
    for (const each of this.subtree(index)) this.nodes.get(each).previousY = undefined;
  }

  subtree(index) {
    return [index, ...this.nodes.get(index).children.flatMap((child) => this.subtree(child))];
  }

  holdsUnscaled(index) {
    const isUnscaled = (each) => each !== index && this.nodes.get(each).inheritScale === false;
    return this.subtree(index).some(isUnscaled);
  }

  /** The node and its ancestors. */
  chain(index) {
    return index < 0 ? [] : [index, ...this.chain(this.nodes.get(index).parent)];
  }

  drawOrder() {
    const globalZ = (index) => this.nodes.get(index).globalZIndex;
    return this.#treeOrder(0).sort((a, b) => globalZ(a) - globalZ(b));
  }

  /** Red, green, blue and alpha, from 0 to 255 and not rounded. */
  color(index) {
    if (index < 0) return [255, 255, 255, 255];
    const { parent, tint, alpha } = this.nodes.get(index);
    const own = [...[16, 8, 0].map((shift) => ((tint >> shift) & 255) / 255), alpha];
    return this.color(parent).map((above, channel) => above * own[channel]);
  }

  #displayedY(index) {
    const { y, previousY = y } = this.nodes.get(index);
    return previousY + (y - previousY) * this.fraction;
  }

  #treeOrder(index) {
    const { visible, arrival, childOrder } = this.nodes.get(index);
    if (!visible) return [];
    const z = (child) => this.nodes.get(child).zIndex;
    const breakTie = {
      arrival: () => 0,
      index: (a, b) => a - b,
      "y-ascending": (a, b) => this.#displayedY(a) - this.#displayedY(b) || a - b,
      "y-descending": (a, b) => this.#displayedY(b) - this.#displayedY(a) || a - b,
    }[childOrder];
    const sorted = arrival.toSorted((a, b) => z(a) - z(b) || breakTie(a, b));
    const behind = this.isCreator ? 0 : sorted.filter((child) => z(child) < 0).length;
    const expand = (children) => children.flatMap((child) => this.#treeOrder(child));
    return [...expand(sorted.slice(0, behind)), index, ...expand(sorted.slice(behind))];
  }
}
