// Makes the same random edits to a scene, to its twin and to the model. The scene is queried, and so
// may skip what is out of view. The twin never culls, and supplies the model's matrices.

import { Prefab, Scene } from "worldmatrix";
import { range, seeded } from "../support/random.js";
import { affineToMat4 } from "../support/shapes.js";
import { DrawModel } from "./model.js";

const ORDERS = ["arrival", "index", "y-ascending", "y-descending"];

export class Session {
  /** `features` is the share of the optional properties that the session uses. */
  constructor(kind, seed, features) {
    this.kind = kind;
    this.random = seeded(seed);
    this.scene = new Scene(kind);
    this.twin = new Scene(kind);
    this.model = new DrawModel(kind.convention);
    this.optional = this.#optionalProps().filter(() => this.random() < features);
    this.layers = [0];
  }

  /** From 0 up to `end`. */
  whole = (end) => Math.floor(this.random() * end);
  around = (reach) => this.whole(2 * reach + 1) - reach;
  oneOf = (items) => items[this.whole(items.length)];
  anyNode = () => this.oneOf([...this.model.nodes.keys()]);

  /** Often a layer, so that some families grow wide. */
  anyParent() {
    const layer = this.oneOf(this.layers);
    return this.random() < 0.6 && this.model.nodes.has(layer) ? layer : this.anyNode();
  }

  both(action) {
    action(this.twin);
    return action(this.scene);
  }

  /** The twin's world matrices, as a function from an index to 16 numbers. */
  worlds() {
    // A query of the whole scene refreshes every matrix, and leaves the report to update().
    this.twin.pick({ x: 0, y: 0 });
    const { world } = this.twin.views;
    return this.kind.space === "3d"
      ? (index) => [...world.subarray(16 * index, 16 * index + 16)]
      : (index) => affineToMat4([...world.subarray(6 * index, 6 * index + 6)]);
  }

  /** Whole numbers make ties in y, and keep blended positions exact. */
  #optionalProps() {
    const { around, oneOf, whole } = this;
    const radius = () => ({ cullRadius: oneOf([0, 10, 40, 300]) });
    const rarely = (make) => () => (whole(4) ? {} : make());
    return [
      radius,
      radius,
      () => ({ zIndex: around(2) }),
      () => ({ childOrder: oneOf(ORDERS) }),
      () => ({ visible: whole(4) > 0 }),
      () => ({ alpha: this.random(), tint: whole(2 ** 24) }),
      () => ({ interpolated: whole(4) > 0 }),
      () => ({ scaleX: oneOf([-1, 0.5, 1, 2]), scaleY: oneOf([0.5, 1, 3]) }),
      () => ({ anchorX: this.random(), anchorY: around(2) }),
      rarely(() => ({ globalZIndex: around(1) })),
      rarely(() => ({ skewX: around(35), skewY: around(35) })),
      rarely(() => ({ inheritRotation: whole(2) > 0, inheritScale: whole(2) > 0 })),
      rarely(() => ({ ignoreAnchorPointForPosition: whole(2) > 0 })),
      rarely(() => ({ additionalTransform: affineToMat4([1, 0, 1, 2, around(90), 0]) })),
      rarely(() => (whole(3) ? { scaleX: 1, scaleY: 1 } : { scaleX: 0, scaleY: 0 })),
    ];
  }

  props(reach = 30) {
    const { around, whole } = this;
    const props = { x: around(reach), y: around(reach), angle: around(180) };
    if (whole(5)) Object.assign(props, { width: 4 + whole(30), height: 4 + whole(30) });
    if (this.kind.space === "3d")
      Object.assign(props, { z: around(reach), rotationX: around(50), rotationY: around(50) });
    for (const make of this.optional) if (whole(4) === 0) Object.assign(props, make());
    return props;
  }

  set(index, props) {
    this.both((scene) => scene.setNodes(index, 1, props));
    this.model.set(index, props);
  }

  #place(tops, reach) {
    for (const top of tops) this.set(top, { x: this.around(reach), y: this.around(reach) });
  }

  spawn(count, parent = this.anyParent()) {
    const props = this.props();
    const born = this.both((scene) => scene.spawn(count, { ...props, parent: scene.node(parent) }));
    for (const index of born) this.model.create(index, parent, props);
    this.#place(born, 500);
    return born;
  }

  instantiate(count, parent = this.anyParent()) {
    const entries = range(0, 2 + this.whole(6)).map((i) => ({
      ...this.props(),
      ...(i > 0 && { parent: this.oneOf([i - 1, i - 1, this.whole(i)]) }),
    }));
    if (this.usesRadius) entries[0].cullRadius = 60;
    const prefab = new Prefab(entries);
    const tops = this.both((s) => s.instantiate(prefab, count, { parent: s.node(parent) }));
    for (const top of tops) {
      entries.forEach((entry, i) =>
        this.model.create(top + i, i ? top + entry.parent : parent, entry),
      );
    }
    this.#place(tops, 500);
  }

  /** Layers of about `count` instances and as many sprites. */
  populate(count) {
    this.usesRadius = this.optional.some((make) => "cullRadius" in make());
    for (let i = 0; i < 3; i++) {
      const layer = this.both((scene) => scene.createNodes(1));
      this.model.create(layer, 0, {});
      this.layers.push(layer);
      this.instantiate(Math.ceil(count / 3), layer);
      this.spawn(Math.ceil(count / 3), layer);
    }
  }

  edit() {
    const { model, whole, around } = this;
    const index = this.anyNode();
    const some = (share) => [...model.nodes.keys()].filter(() => this.random() < share);
    const isMovable = index > 0 && (!this.layers.includes(index) || whole(4) === 0);
    const optional = () => (this.optional.length > 0 ? this.oneOf(this.optional)() : {});
    const edits = [
      () => this.spawn(this.oneOf([1, 1, 3, 40])),
      () => this.instantiate(this.oneOf([1, 2, 8])),
      () => this.set(index, this.props(500)),
      () => this.set(index, optional()),
      () => this.set(index, { width: whole(3) * 20 }),
      () => this.set(this.anyParent(), { ...optional(), visible: true }),
      () => this.set(this.oneOf(this.layers.filter((i) => model.nodes.has(i))), { x: around(200) }),
      () => some(0.05).forEach((each) => each && this.set(each, optional())),
      () => this.#moveMany(some(this.oneOf([0.02, 0.3, 1]))),
      () => this.#moveMany(some(0.5)),
      () => this.#destroy(some(0.02).filter((each) => !this.layers.includes(each))),
      () => isMovable && this.#destroy([index]),
      () => isMovable && this.#reparent(index, whole(5) ? this.anyParent() : -1),
      () => isMovable && this.#reparent(model.chain(index).at(-1) || index, this.anyParent()),
      () => isMovable && this.#clone(index),
      () => model.nodes.get(index).parent >= 0 && this.#setSiblingIndex(index, whole(40)),
      () => this.#paint(index),
      () => [this.both((scene) => scene.beginTick()), model.beginTick(), this.#moveMany(some(0.5))],
      () => this.#setFraction(whole(5) / 4),
      () => [this.both((scene) => scene.teleportEach([index])), model.teleport(index)],
      () => whole(3) || this.both((scene) => scene.reserve(scene.capacity + 70)),
      () => whole(2) || this.#saveOrRestore(),
    ];
    this.oneOf(edits)();
  }

  #moveMany(list) {
    const y = list.map((index) => this.model.nodes.get(index).y + this.around(20));
    if (this.whole(2)) {
      const angle = list.map((index) => (this.layers.includes(index) ? 0 : this.around(180)));
      this.both((scene) => scene.setEach(list, { y, angle }));
    } else {
      this.both((scene) => list.forEach((index, i) => (scene.views.y[index] = y[i])));
      this.both((scene) => scene.markEach(list, 1));
    }
    list.forEach((index, i) => this.model.set(index, { y: y[i] }));
  }

  #destroy(list) {
    this.both((scene) => scene.despawn(list));
    for (const index of list) this.model.destroy(index);
  }

  #reparent(index, parent) {
    if (this.model.chain(parent).includes(index)) return;
    this.both((scene) => scene.reparent(index, parent));
    this.model.reparent(index, parent);
  }

  #clone(index) {
    if (this.model.subtree(index).length > 100) return;
    const top = this.both((scene) => scene.node(index).clone().index);
    const copies = [];
    this.scene.node(top).walk((node) => copies.push(node.index));
    this.model.clone(index, copies);
  }

  #setSiblingIndex(index, place) {
    this.both((scene) => (scene.node(index).siblingIndex = place));
    this.model.setSiblingIndex(index, place);
  }

  #paint(index) {
    const color = { tint: this.whole(2 ** 24), alpha: this.random() };
    this.both(({ views }) => ([views.tint[index], views.alpha[index]] = [color.tint, color.alpha]));
    this.model.set(index, color);
  }

  #setFraction(fraction) {
    this.both((scene) => scene.setTickFraction(fraction));
    this.model.fraction = fraction;
  }

  #saveOrRestore() {
    const { saved, model } = this;
    this.saved = { bytes: this.scene.snapshot(), nodes: structuredClone(model.nodes) };
    if (!saved) return;
    this.both((scene) => scene.restore(saved.bytes));
    Object.assign(model, { nodes: saved.nodes, fraction: 1 });
  }
}
