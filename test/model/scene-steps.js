// Steps on the whole scene: reads, passes, ticks, growth and snapshots.

import { expect } from "vitest";
import { Scene } from "worldmatrix";
import { expectClose, expectSameBytes } from "../support/expect.js";
import { axisLengths } from "../support/reference.js";

export function read(run) {
  const { model } = run;
  const node = run.scene.node(run.choose());
  const { index } = node;
  const tolerance = 2e-5 * Math.max(1, ...model.magnitude(index));
  expectClose(Object.values(node.getWorldPosition()), model.position(index), tolerance);
  const scale = axisLengths(model.world(index)).map(
    (length, axis) => length * model.signs(index)[axis],
  );
  expectClose(
    Object.values(node.getWorldScale()),
    scale,
    axisLengths(model.magnitude(index)).map((size) => 1e-5 * size),
  );
  run.expectMatrix(node.getWorldMatrix(), "world", index);
  run.expectMatrix(node.getLocalMatrix(), "local", index);
  run.expectProps(index);
}

export function readEach(run) {
  const { scene, model } = run;
  const list = run.chooseList();
  const size = scene.space === "3d" ? 3 : 2;
  const positions = scene.getWorldPositions(list);
  list.forEach((index, i) => {
    const found = [...positions.subarray(size * i, size * (i + 1))];
    if (!model.nodes.has(index)) return expect(found).toEqual(Array(size).fill(NaN));
    expectClose(
      found,
      model.position(index).slice(0, size),
      2e-5 * Math.max(1, ...model.magnitude(index)),
    );
  });
}

export function query(run) {
  run.beforePass();
  // The steps give radii at random, so those are often too small, which test/draw/ judges.
  const problems = run.scene.validate().filter(({ message }) => !message.includes("cullRadius"));
  expect(problems).toEqual([]);
  expect([...run.scene.drawOrder()]).toEqual(run.model.drawOrder());
}

/** A culled pack may leave some nodes stale, which the steps after it must not notice. */
export function cull(run) {
  run.beforePass();
  const view = { x: run.below(400) - 200, y: run.below(400) - 200, width: 100, height: 100 };
  const { indices, count } = run.scene.pack({ cull: view });
  const packed = [...indices.subarray(0, count)];
  expect(packed).toEqual(run.model.drawOrder().filter((index) => packed.includes(index)));
}

export function update(run) {
  run.expectUpdate();
}

export function grow(run) {
  run.scene.reserve(run.scene.capacity + 1 + run.below(100));
}

export function beginTick({ scene, model }) {
  scene.beginTick();
  model.beginTick();
}

export function setTickFraction(run) {
  const fraction = run.oneOf([0, 0.125, 0.25, 0.5, 0.875, 1]);
  run.scene.setTickFraction(fraction);
  run.model.setTickFraction(fraction);
}

/** A tick in which many nodes move, and a frame after it. */
export function tick(run) {
  const list = run.chooseList().filter((index) => run.model.nodes.has(index));
  const setAll = (propsOf) => {
    for (const index of list) {
      const props = propsOf();
      run.scene.node(index).set(props);
      run.model.set(index, props);
    }
  };
  setAll(() => ({ interpolated: true }));
  beginTick(run);
  setAll(() => run.oneOf(run.pools.views));
  if (run.below(2)) run.expectUpdate();
  setTickFraction(run);
}

export function teleport(run) {
  const list = run.chooseList().slice(0, 3);
  const live = list.filter((index) => run.model.nodes.has(index));
  if (run.below(2)) run.scene.teleportEach(list);
  else for (const index of live) run.scene.node(index).teleport();
  for (const index of live) run.model.teleport(index);
}

export function shift(run) {
  const { scene, model } = run;
  const list = run.chooseList().slice(0, 4);
  const [x, y] = [list.map(() => 1 + run.below(50)), -0.5];
  const live = [...list.keys()].filter((i) => model.nodes.has(list[i]));
  if (run.below(2)) scene.shiftEach(list, { x, y });
  else for (const i of live) scene.node(list[i]).shift({ x: x[i], y });
  for (const i of live) {
    const { props, previous } = model.nodes.get(list[i]);
    const shifted = (pose) => ({ x: Math.fround(pose.x + x[i]), y: Math.fround(pose.y + y) });
    if (previous) Object.assign(previous, shifted(previous));
    model.set(list[i], shifted(props));
  }
}

export function save({ scene, model, saves }) {
  saves.push({ bytes: scene.snapshot(), nodes: model.snapshot() });
}

/** Rolls back to any save, in the same scene or in a new one. */
export function restore(run) {
  if (run.saves.length === 0 || run.below(3) === 0) save(run);
  const { bytes, nodes } = run.oneOf(run.saves);
  const isNew = run.below(3) === 0;
  if (isNew) run.scene = Scene.fromSnapshot(bytes, run.kind);
  else run.scene.restore(bytes);
  run.model.restore(nodes, isNew);
  run.wasRestored = true;
  expectSameBytes(run.scene.snapshot(), bytes);
}
