// Steps that ask for something in the world. Many poses would do, so the model takes over the
// scene's, and then checks by its own matrices that the wish has come true.

import { Matrix4 } from "three";
import { expectClose, expectRefusal } from "../support/expect.js";
import { axisLengths, localMatrix, product, T } from "../support/reference.js";

/** Whether a matrix is far from singular and of modest size, so that float32 can solve against it. */
function isTame(m) {
  const inverse = new Matrix4().fromArray(m).invert().toArray();
  return [...axisLengths(m), ...axisLengths(inverse)].every(
    (length) => length > 0.1 && length < 10,
  );
}

/** Takes over the properties that match `names`. The others stay the model's own. */
function adopt(run, index, names) {
  const props = Object.entries(run.readProps(index)).filter(([name]) => names.test(name));
  run.model.set(index, Object.fromEntries(props));
}

const FITTED = /^([xyz]$|rotation|quaternion|scale|skew|additional)/;

function expectWorld({ model }, index, expected, sizes) {
  const tolerance = model.magnitude(index).map((size, i) => 3e-5 * (size + sizes[i]));
  expectClose(model.world(index), expected, tolerance);
}

export function keepWorld(run) {
  const { scene, model } = run;
  const [index, parent] = [run.choose(false), run.chooseParent()];
  if (index === undefined) return;
  const action = () => scene.node(index).setParent(parent < 0 ? null : parent, { keepWorld: true });
  if (model.subtree(index).includes(parent)) return void expectRefusal("CYCLE", action);
  const [before, sizes] = [model.world(index), model.magnitude(index)];
  if (![before, model.local(index), model.inherited(index, parent)].every(isTame)) return;
  action();
  model.reparent(index, parent);
  adopt(run, index, FITTED);
  expectWorld(run, index, before, sizes);
}

/** A matrix of the run's space, which in 3D may be one that no pose gives. */
function anyMatrix(run) {
  const { model } = run;
  const [a, b] = [run.choose(), run.choose()].map((index) => model.local(index));
  return run.below(2) ? a : product(a, b);
}

export function setLocalMatrix(run) {
  const { scene, model } = run;
  const [index, matrix] = [run.choose(), anyMatrix(run)];
  if (!isTame(matrix)) return;
  scene.node(index).setLocalMatrix(matrix);
  adopt(run, index, FITTED);
  const { props } = model.nodes.get(index);
  const sizes = model.localMagnitude(index).map((size) => 3e-5 * size);
  expectClose(localMatrix(model.convention, props), matrix, sizes);
}

/** Between ticks, a world setter writes what it changes to both poses. */
function adoptSolved(run, index, names) {
  adopt(run, index, names);
  const { previous, props } = run.model.nodes.get(index);
  if (!previous || !run.model.isBetweenTicks) return;
  for (const name in props) if (names.test(name)) previous[name] = props[name];
}

export function setWorldMatrix(run) {
  const { scene, model } = run;
  const [index, matrix] = [run.choose(), anyMatrix(run)];
  if (![matrix, model.inherited(index)].every(isTame)) return;
  const sizes = model.magnitude(index);
  scene.node(index).setWorldMatrix(matrix);
  adoptSolved(run, index, FITTED);
  expectWorld(run, index, matrix, sizes);
}

export function setWorldPosition(run) {
  const { scene, model } = run;
  const index = run.choose();
  const goal = [run.below(200), run.below(200), run.kind.space === "3d" ? run.below(200) : 0];
  if (!isTame(model.inherited(index))) return;
  scene.node(index).setWorldPosition(...goal);
  adoptSolved(run, index, /^[xyz]$/);
  const { x, y, z } = model.displayed(index);
  const reached = product(model.inherited(index), T(x, y, z)).slice(12, 15);
  expectClose(reached, goal, 1e-5 * Math.max(200, ...model.magnitude(index)));
}
