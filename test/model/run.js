// A scene beside its model: what the steps choose from, and the comparisons.

import fc from "fast-check";
import { expect } from "vitest";
import { Scene } from "worldmatrix";
import { allProps, inputs, quaternion, someOf, traits } from "../support/arbitraries.js";
import { expectClose } from "../support/expect.js";
import { Model } from "../support/model.js";
import { range } from "../support/random.js";
import { R } from "../support/reference.js";
import { isUndecided } from "../support/rotations.js";
import { viewMatrix } from "../support/shapes.js";

const COLUMNS = { hp: Int16Array, heat: Float64Array };

/** The values that the steps of one kind of scene draw on. */
export function poolsFor({ space, rotationMode }, seed) {
  const sample = (arbitrary) => fc.sample(arbitrary, { seed, numRuns: 400 });
  const [props, views] = [allProps(space), inputs(space)];
  if (rotationMode === "quaternion") {
    const { angle } = views;
    for (const name of ["angle", "rotationX", "rotationY", "rotationSkewX", "rotationSkewY"]) {
      delete props[name];
      delete views[name];
    }
    const turns = fc.record({ angle, rotationX: angle, rotationY: angle });
    props.turn = fc.oneof(turns, fc.record({ quaternion }));
    views.quaternion = quaternion;
  }
  const mixed = fc.tuple(someOf(props), someOf(traits));
  return {
    props: sample(mixed).map(([{ turn, ...own }, more]) => ({ ...own, ...turn, ...more })),
    views: sample(someOf(views)),
    quaternions: sample(quaternion),
  };
}

/** Idle, detached ballast decides which pass a change takes. */
export class Run {
  /** Snapshots and prefabs that steps have made, each with what the model needs. */
  saves = [];
  prefabs = [];
  /** Each step has its own, so that a failing sequence still fails once others are taken out. */
  random;

  constructor(kind, path, pools) {
    this.kind = kind;
    this.pools = pools;
    this.marksBallast = path === "dense";
    // Three short of a whole group, so that the model's nodes straddle two.
    this.ballast = path === "dense" ? 61 : 2045;
    this.model = new Model(kind, 1 + this.ballast);
    this.scene = new Scene(kind);
    for (const name in COLUMNS) this.column(name);
    this.scene.createNodes(this.ballast, { parent: null });
    this.scene.update();
    this.reconcile();
  }

  column(name) {
    return this.scene.column(name, COLUMNS[name]);
  }

  below(count) {
    return Math.floor(this.random() * count);
  }

  oneOf(items) {
    return items[this.below(items.length)];
  }

  props() {
    return this.oneOf(this.pools.props);
  }

  /** A live node. Without the root there may be none. */
  choose(withRoot = true) {
    return this.oneOf([...this.model.nodes.keys()].filter((index) => withRoot || index !== 0));
  }

  chooseParent() {
    return this.below(11) === 0 ? -1 : this.choose();
  }

  /** A list with repeats, free slots and −1 among its nodes. */
  chooseList(withRoot = true) {
    const skipped = [-1, Math.min(this.model.lowestRun(1), this.scene.capacity)];
    const entry = () => (this.below(6) ? this.choose(withRoot) : this.oneOf(skipped)) ?? -1;
    return Array.from({ length: this.below(10) }, entry);
  }

  beforePass() {
    if (this.marksBallast) this.scene.markDirty(1, this.ballast);
  }

  /** The scene's own values of the props that the model has. */
  readProps(index) {
    const node = this.scene.node(index);
    const read = (name) => {
      if (name === "quaternion") return node.getQuaternion();
      return name === "additionalTransform" ? node[name] && [...node[name]] : node[name] + 0;
    };
    const entries = Object.entries(this.model.nodes.get(index).props);
    const isNumeric = (value) => typeof value !== "string" && typeof value !== "boolean";
    return Object.fromEntries(
      entries.map(([name, value]) => [name, isNumeric(value) ? read(name) : node[name]]),
    );
  }

  /** Follows each step: takes over what the scene has rounded, and avoids blends that have two answers. */
  reconcile() {
    const { scene, model } = this;
    for (const [index, node] of model.nodes) {
      node.handle ??= scene.handleOf(index);
      if (node.isRounded) {
        const rounded = scene.node(index).getQuaternion();
        expectClose(R(rounded), R(node.props.quaternion), 2e-6);
        node.props.quaternion = rounded;
        node.isRounded = false;
      }
      const { previous, props } = node;
      if (
        previous &&
        model.fraction < 1 &&
        isUndecided(this.kind, previous, props, model.fraction)
      ) {
        scene.node(index).teleport();
        model.teleport(index);
      }
    }
  }

  expectMatrix(actual, view, index) {
    const sizes = view === "world" ? this.model.magnitude(index) : this.model.localMagnitude(index);
    expectClose(
      actual,
      this.model[view](index),
      sizes.map((size) => 1e-5 * size),
    );
  }

  expectProps(index) {
    const node = this.scene.node(index);
    const { props, columns, children, parent, handle } = this.model.nodes.get(index);
    const named = children.find((child) => this.model.nodes.get(child).props.name === "arm");
    expect({
      props: this.readProps(index),
      columns: { hp: this.column("hp").values[index], heat: this.column("heat").values[index] },
      family: [node.parent?.index ?? -1, node.childCount, node.siblingIndex],
      children: node.children.map((child) => child.index),
      named: node.getChildByName("arm")?.index,
      handle: node.handle,
    }).toEqual({
      // It is read as the sum of the angle and the split, and so is rounded once more.
      props: props.quaternion
        ? props
        : { ...props, rotationSkewY: expect.closeTo(props.rotationSkewY, 3) },
      columns,
      family: [
        parent,
        children.length,
        this.model.nodes.get(parent)?.children.indexOf(index) ?? -1,
      ],
      children,
      named,
      handle,
    });
  }

  expectUpdate() {
    const { scene, model } = this;
    const reads = [...model.nodes.keys()].map((index) => [index, scene.node(index)]);
    const early = reads.slice(-2).map(([index, node]) => [index, [...node.getWorldMatrix()]]);
    const { changed: own, freed } = model.update();
    const changed = [
      ...own,
      ...(this.marksBallast || this.wasRestored ? range(1, 1 + this.ballast) : []),
    ];
    changed.sort((a, b) => a - b);
    this.wasRestored = false;
    this.beforePass();

    const count = scene.update();
    expect(scene.changedIndices().join()).toBe(changed.join());
    expect(count).toBe(changed.length);
    const slots = [...changed, ...freed];
    const [start, end] = slots.length ? [Math.min(...slots), Math.max(...slots) + 1] : [0, 0];
    expect(scene.changedRange).toEqual({ start, end });
    expect(scene.nodeCount).toBe(model.nodes.size - 1 + this.ballast);

    for (const [index, node] of reads) {
      this.expectMatrix(viewMatrix(scene, "local", index), "local", index);
      this.expectMatrix(viewMatrix(scene, "world", index), "world", index);
      expectClose(node.getWorldMatrix(), viewMatrix(scene, "world", index), 0);
      expectClose([scene.views.parent[index]], [model.nodes.get(index).parent], 0);
    }
    for (const [index, matrix] of early) expectClose(matrix, viewMatrix(scene, "world", index), 0);
    const size = scene.space === "3d" ? 16 : 6;
    for (const index of freed.filter((slot) => !model.nodes.has(slot))) {
      expectClose(
        scene.views.world.subarray(index * size, (index + 1) * size),
        Array(size).fill(0),
        0,
      );
    }
  }
}
