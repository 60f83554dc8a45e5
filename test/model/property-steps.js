// Steps that write properties, by each road that there is.

import { expect } from "vitest";
import { Dirty } from "worldmatrix";
import { expectClose } from "../support/expect.js";
import { range } from "../support/random.js";
import { R } from "../support/reference.js";
import { bothTurns, isNearLock, quaternionOf, turnBetween } from "../support/rotations.js";

const TURNS = ["rotationX", "rotationY", "angle"];
const HINTS = [
  [/^[xyz]$/, Dirty.Position],
  [/^(angle|rotation|quaternion)/, Dirty.Rotation],
  [/^scale/, Dirty.Scale],
  [/^skew/, Dirty.Skew],
  [/./, Dirty.Content],
];

const hintFor = (name) => HINTS.find(([pattern]) => pattern.test(name))[1];

export function set(run) {
  const [node, props] = [run.scene.node(run.choose()), run.props()];
  const hasSetters =
    !props.columns && !(run.model.usesQuaternions && (props.quaternion || "angle" in props));
  if (hasSetters && run.below(3)) Object.assign(node, props);
  else node.set(props);
  run.model.set(node.index, props);
}

export function setRange(run) {
  const [start, props] = [run.choose(false), run.props()];
  if (start === undefined) return;
  const count = Math.min(run.below(6), run.scene.capacity + 1 - start);
  run.scene.setNodes(start, count, props);
  for (const index of range(start, start + count))
    if (run.model.nodes.has(index)) run.model.set(index, props);
}

/** Each number or boolean is one value, an array or a Column. */
export function setEach(run) {
  const { scene, model, pools } = run;
  const list = run.chooseList();
  const given = { ...(run.below(2) ? run.props() : run.oneOf(pools.views)) };
  const each = list.map(() => ({ ...given }));
  for (const [name, value] of Object.entries(given)) {
    if (!["number", "boolean"].includes(typeof value) || run.below(3) === 0) continue;
    const fromColumn = /^[xy]$/.test(name) && !given.columns && run.below(2);
    const others = pools.props.filter((props) => name in props);
    const values = list.map((index) =>
      fromColumn ? model.nodes.get(index)?.columns.heat : run.oneOf(others)[name],
    );
    values.forEach((entry, i) => (each[i][name] = entry));
    const asArray = typeof value === "number" && run.below(2) ? Float32Array.from(values) : values;
    given[name] = fromColumn ? run.column("heat") : asArray;
  }
  scene.setEach(run.below(2) ? list : Int32Array.from(list), given);
  list.forEach((index, i) => model.nodes.has(index) && model.set(index, each[i]));
}

function writeView({ scene, model }, index, name, value) {
  if (name === "quaternion") {
    for (const part in value) scene.views[name + part.toUpperCase()][index] = value[part];
  } else {
    scene.views[name][index] = value;
  }
  const { rotationSkewX, rotationSkewY } = model.nodes.get(index).props;
  // The view turns both axes, and so keeps a split.
  const turn = { rotationSkewX: 0 - value, rotationSkewY: rotationSkewY - rotationSkewX - value };
  model.set(index, name === "angle" ? turn : { [name]: value });
}

export function writeViews(run) {
  const index = run.choose();
  for (const [name, value] of Object.entries(run.oneOf(run.pools.views))) {
    writeView(run, index, name, value);
    run.scene.markDirty(index, 1, hintFor(name));
  }
}

export function markEach(run) {
  const list = run.chooseList();
  for (const [name, value] of Object.entries(run.oneOf(run.pools.views))) {
    for (const index of list) if (run.model.nodes.has(index)) writeView(run, index, name, value);
    run.scene.markEach(list, hintFor(name));
  }
}

export function writeColumn(run) {
  const [index, hp] = [run.choose(), run.below(100)];
  run.column("hp").values[index] = hp;
  run.model.set(index, { columns: { hp } });
}

function expectLeastTurns({ convention }, turns, quaternion) {
  expectClose(R(quaternionOf(convention, turns)), R(quaternion), 1e-5);
  const [least] = bothTurns(convention, quaternion);
  if (isNearLock(convention, least)) return;
  expect(turnBetween(turns, [0, 0, 0])).toBeCloseTo(turnBetween(least, [0, 0, 0]), 2);
}

/** Sets the rotation in the form that the scene does not store. */
export function convertRotation(run) {
  const { scene, model, kind } = run;
  const node = scene.node(run.choose());
  const turnsNow = () => Object.fromEntries(TURNS.map((name) => [name, node[name]]));
  if (model.usesQuaternions) {
    const turns = turnsNow();
    expectLeastTurns(kind, Object.values(turns), model.nodes.get(node.index).props.quaternion);
    const name = run.oneOf(TURNS);
    node[name] = turns[name] = 15 * run.below(48) - 360;
    return model.set(node.index, turns);
  }
  const { x, y, z, w } = run.oneOf(run.pools.quaternions);
  const quaternion = kind.space === "3d" ? { x, y, z, w } : { x: 0, y: 0, z, w: w || 1 };
  node.setQuaternion(quaternion);
  expectLeastTurns(kind, Object.values(turnsNow()), quaternion);
  expectClose(R(node.getQuaternion()), R(quaternion), 1e-5);
  model.set(node.index, turnsNow());
}
