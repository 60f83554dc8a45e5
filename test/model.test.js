// Random sequences of calls, against the model in support/.

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Dirty, Scene } from "worldmatrix";
import { allProps, check, inputs, someOf } from "./support/arbitraries.js";
import { expectClose, expectRefusal } from "./support/expect.js";
import { Model } from "./support/model.js";
import { countPasses } from "./support/passes.js";
import { range } from "./support/random.js";
import { KINDS } from "./support/reference.js";
import { viewMatrix } from "./support/shapes.js";

const HINTS = [
  [/^[xyz]$/, Dirty.Position],
  [/^(angle|rotation)/, Dirty.Rotation],
  [/^scale/, Dirty.Scale],
  [/^skew/, Dirty.Skew],
  [/./, Dirty.Content],
];

/** A scene and its model. Idle, detached ballast decides which pass a change takes. */
class Run {
  constructor(kind, path) {
    this.scene = new Scene(kind);
    this.model = new Model(kind.convention);
    this.marksBallast = path === "dense";
    // Three short of a whole group, so that the model's nodes straddle two.
    this.ballast = path === "dense" ? 61 : 2045;
    this.scene.createNodes(this.ballast, { parent: null });
    this.scene.update();
  }

  choose(choice, withRoot = true) {
    const indices = [...this.model.nodes.keys()].filter((index) => withRoot || index !== 0);
    return indices[choice % indices.length];
  }

  parentFor(choice) {
    return choice % 11 === 10 ? -1 : this.choose(choice);
  }

  add({ a, props }, create) {
    const parent = this.parentFor(a);
    for (const index of create({ ...props, parent: parent < 0 ? null : parent })) {
      expect(this.model.nodes.has(index)).toBe(false);
      this.model.create(index, parent, props);
    }
  }

  beforePass() {
    if (this.marksBallast) this.scene.markDirty(1, this.ballast);
  }

  expectMatrix(actual, view, index) {
    const tolerance = this.model.magnitude(index).map((size) => 1e-5 * size);
    expectClose(actual, this.model[view](index), view === "world" ? tolerance : LOCAL_TOLERANCE);
  }

  // The steps.

  create(step) {
    this.add(step, (props) => [this.scene.createNode(props).index]);
  }

  createRun(step) {
    const count = step.b % 6;
    this.add(step, (props) => {
      const start = this.scene.createNodes(count, props);
      return range(start, start + count);
    });
  }

  spawn(step) {
    this.add(step, (props) => this.scene.spawn(step.b % 5, props));
  }

  destroy({ a, b }) {
    const index = this.choose(a, false);
    if (index === undefined) return;
    if (b % 3 === 0) this.scene.node(index).destroy();
    else if (b % 3 === 1) this.scene.despawn([index, index]);
    else this.scene.destroyNodes(index, 1);
    this.model.destroy(index);
  }

  reparent({ a, b }) {
    const index = this.choose(a, false);
    if (index === undefined) return;
    const parent = this.parentFor(b);
    if (this.model.subtree(index).includes(parent)) {
      expectRefusal("CYCLE", () => this.scene.reparent(index, parent));
    } else {
      this.scene.reparent(index, parent);
      this.model.reparent(index, parent);
    }
  }

  set({ a, b, props }) {
    const node = this.scene.node(this.choose(a));
    if (b % 2) node.set(props);
    else Object.assign(node, props);
    this.model.set(node.index, props);
  }

  writeViews({ a, values }) {
    const index = this.choose(a);
    for (const [name, value] of Object.entries(values)) {
      const { rotationSkewX, rotationSkewY } = this.model.nodes.get(index).props;
      const turn = {
        rotationSkewX: 0 - value,
        rotationSkewY: rotationSkewY - rotationSkewX - value,
      };
      this.model.set(index, name === "angle" ? turn : { [name]: value });
      this.scene.views[name][index] = value;
      this.scene.markDirty(index, 1, HINTS.find(([pattern]) => pattern.test(name))[1]);
    }
  }

  read({ a }) {
    const node = this.scene.node(this.choose(a));
    const { props, children, parent } = this.model.nodes.get(node.index);
    this.expectMatrix(node.getWorldMatrix(), "world", node.index);
    this.expectMatrix(node.getLocalMatrix(), "local", node.index);
    const additionalTransform = node.additionalTransform && [...node.additionalTransform];
    const values = Object.fromEntries(Object.keys(props).map((name) => [name, node[name]]));
    expect({ ...values, additionalTransform }).toEqual(props);
    expect(node.children.map((child) => child.index)).toEqual(children);
    expect([node.parent?.index ?? -1, node.childCount]).toEqual([parent, children.length]);
  }

  query() {
    this.beforePass();
    expect(this.scene.validate()).toEqual([]);
    expect([...this.scene.drawOrder()]).toEqual(this.model.drawOrder());
  }

  grow({ a }) {
    this.scene.reserve(this.scene.capacity + 1 + (a % 100));
  }

  update() {
    const { scene, model } = this;
    const reads = [...model.nodes.keys()].map((index) => [index, scene.node(index)]);
    const early = reads.slice(0, 2).map(([, node]) => [...node.getWorldMatrix()]);
    const { changed: own, freed } = model.update();
    const changed = [...own, ...(this.marksBallast ? range(1, 1 + this.ballast) : [])];
    changed.sort((a, b) => a - b);
    this.beforePass();

    expect(scene.update()).toBe(changed.length);
    expect([...scene.changedIndices()]).toEqual(changed);
    const slots = [...changed, ...freed];
    const [start, end] = slots.length ? [Math.min(...slots), Math.max(...slots) + 1] : [0, 0];
    expect(scene.changedRange).toEqual({ start, end });
    expect(scene.nodeCount).toBe(model.nodes.size - 1 + this.ballast);

    for (const [index, node] of reads) {
      this.expectMatrix(viewMatrix(scene, "local", index), "local", index);
      this.expectMatrix(viewMatrix(scene, "world", index), "world", index);
      expectClose(node.getWorldMatrix(), viewMatrix(scene, "world", index), 0);
      expect(scene.views.parent[index]).toBe(model.nodes.get(index).parent);
    }
    early.forEach((matrix, i) => expectClose(matrix, viewMatrix(scene, "world", reads[i][0]), 0));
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

const LOCAL_TOLERANCE = [...Array(12).fill(1e-5), 1e-3, 1e-3, 1e-3, 0];
const STEPS = ["create", "create", "createRun", "spawn", "destroy", "reparent", "reparent", "set"];
STEPS.push("set", "writeViews", "writeViews", "read", "query", "grow", "update", "update");

describe.each(KINDS)("$convention in $space", (kind) => {
  const step = fc.record({
    name: fc.constantFrom(...STEPS),
    a: fc.nat(999),
    b: fc.nat(999),
    props: someOf(allProps(kind.space)),
    values: someOf(inputs(kind.space)),
  });

  test.each(["sparse", "dense"])(
    "any sequence of calls matches the model on the %s path",
    (path) => {
      const passes = countPasses();
      const runs = 30;
      check(
        fc.property(fc.array(step, { maxLength: 70, size: "max" }), (steps) => {
          const run = new Run(kind, path);
          for (const each of steps) run[each.name](each);
          run.update();
          run.query();
        }),
        runs,
      );
      // Setting a run up takes one pass of each kind: the root's and the ballast's.
      expect(passes[path]).toBeGreaterThan(3 * runs);
      expect(passes[path === "sparse" ? "dense" : "sparse"]).toBe(runs);
    },
  );
});
