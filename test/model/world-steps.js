// Steps that ask for something in the world. Many poses would do, so the model takes over the
// scene's, and then checks by its own matrices that the wish has come true.

import { Matrix4, Vector3 } from "three";
import { Scene } from "worldmatrix";
import { expectClose, expectRefusal } from "../support/expect.js";
import { axisLengths, localMatrix, product, R, T } from "../support/reference.js";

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
  const [[then, thenSizes], [now, nowSizes]] = [0, 1].map((at) =>
    model.at(at, () => [model.world(index), model.magnitude(index)]),
  );
  const isTameAt = (at) =>
    model.at(at, () =>
      [model.world(index), model.local(index), model.inherited(index, parent)].every(isTame),
    );
  if (!isTameAt(1)) return;
  const keepsPrevious = isTameAt(0);
  action();
  model.reparent(index, parent);
  adopt(run, index, FITTED);
  model.at(1, () => expectWorld(run, index, now, nowSizes));
  // The model cannot tell the new previous pose, so a copy shows it, and then the glide is ended.
  if (keepsPrevious) {
    const copy = Scene.fromSnapshot(scene.snapshot(), run.kind);
    copy.setTickFraction(0);
    const reach = Math.max(...thenSizes, ...model.at(0, () => model.magnitude(index)));
    expectClose(copy.node(index).getWorldMatrix().slice(12), then.slice(12), 1e-4 * reach);
  }
  scene.node(index).teleport();
  model.teleport(index);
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

const POSITION = /^[xyz]$/;
const ROTATION = /^(rotation|quaternion)/;
const AXES = { x: 0, y: 1, z: 2 };
/** How far a direction may be off, in radians, under a parent that `isTame` allows. */
const AIMED = 2e-3;

const is3d = (run) => run.kind.space === "3d";
const directionOf = (m, axis, sign = 1) => new Vector3().fromArray(m, 4 * axis).setLength(sign);
const anyPoint = (run) =>
  [0, 1, 2].map((axis) => (axis < 2 || is3d(run) ? run.below(800) - 400.25 : 0));

function anyQuaternion(run) {
  const { x, y, z, w } = run.oneOf(run.pools.quaternions);
  return is3d(run) ? { x, y, z, w } : { x: 0, y: 0, z, w: w || 1 };
}

function isSolvable({ model }, index) {
  return model.nodes.has(index) && [model.inherited(index), model.local(index)].every(isTame);
}

/** Whether only rotation and scale shape the node. Otherwise, in 3D, not every direction can be reached. */
function isPlain({ model }, index) {
  const { skewX, skewY, rotationSkewX, rotationSkewY, additionalTransform } =
    model.displayed(index);
  return !skewX && !skewY && rotationSkewX === rotationSkewY && !additionalTransform;
}

function expectPosition({ model }, index, goal) {
  expectClose(model.position(index), goal, 1e-5 * Math.max(400, ...model.magnitude(index)));
}

function expectRotation(run, index, quaternion) {
  if (is3d(run) && !isPlain(run, index)) return;
  const [world, signs] = [run.model.world(index), run.model.signs(index)];
  const [x, y] = [0, 1].map((axis) => directionOf(world, axis, signs[axis]));
  expectClose(x.toArray(), R(quaternion).slice(0, 3), AIMED);
  if (is3d(run))
    expectClose(x.cross(y).normalize().toArray(), R(quaternion).slice(8, 11), 10 * AIMED);
}

export function setWorldPosition(run) {
  const [index, goal] = [run.choose(), anyPoint(run)];
  if (!isSolvable(run, index)) return;
  run.scene.node(index).setWorldPosition(...goal);
  adoptSolved(run, index, POSITION);
  expectPosition(run, index, goal);
}

export function setWorldQuaternion(run) {
  const [index, goal] = [run.choose(), anyQuaternion(run)];
  if (!isSolvable(run, index)) return;
  const node = run.scene.node(index).setWorldQuaternion(goal);
  adoptSolved(run, index, ROTATION);
  expectRotation(run, index, goal);
  expectRotation(run, index, node.getWorldQuaternion());
}

export function setWorldScale(run) {
  const { scene, model } = run;
  const index = run.choose();
  const goal = [0, 1, 2].map((axis) =>
    axis < 2 || is3d(run) ? run.oneOf([-2, -0.5, 0.75, 1, 1.5]) : 1,
  );
  if (!isSolvable(run, index)) return;
  scene.node(index).setWorldScale(...goal);
  adoptSolved(run, index, /^scale/);
  expectClose(model.signs(index), goal.map(Math.sign), 0);
  // Version 3.2 scales after tilting, which is a skew too.
  if (!isPlain(run, index) || (is3d(run) && model.convention === "cocos2d-x-3.2")) return;
  expectClose(axisLengths(model.world(index)), goal.map(Math.abs), 1e-3);
}

/** Nodes in any order, ancestors among them, and a −1. */
function solvableList(run) {
  return [...new Set(run.chooseList())].filter((index) => index < 0 || isSolvable(run, index));
}

export function setWorldPoses(run) {
  const list = solvableList(run);
  const [points, turns] = [anyPoint, anyQuaternion].map((make) => list.map(() => make(run)));
  const asNumbers = ({ x, y, z, w }) =>
    is3d(run) ? [x, y, z, w] : (360 / Math.PI) * Math.atan2(z, w);
  const positions = points.flatMap((point) => point.slice(0, is3d(run) ? 3 : 2));
  const rotations = run.below(3) ? turns.flatMap(asNumbers) : undefined;
  run.scene.setWorldPoses(list, positions, rotations);
  for (const index of list.filter((entry) => entry >= 0)) {
    adoptSolved(run, index, POSITION);
    if (rotations) adoptSolved(run, index, ROTATION);
  }
  list.forEach((index, i) => {
    if (!isSolvable(run, index)) return;
    expectPosition(run, index, points[i]);
    if (rotations) expectRotation(run, index, turns[i]);
  });
}

export function lookAt(run) {
  const { scene, model } = run;
  const list = solvableList(run).slice(0, run.oneOf([1, 9]));
  const axis = run.oneOf(["+", "-"]) + run.oneOf(["x", is3d(run) ? "z" : "y"]);
  const target = new Vector3(...anyPoint(run));
  if (list.length === 1 && list[0] >= 0) scene.node(list[0]).lookAt(target, { axis });
  else scene.lookAtEach(list, target, { axis });
  for (const index of list) if (index >= 0) adoptSolved(run, index, ROTATION);
  for (const index of list) {
    if (!isSolvable(run, index) || (is3d(run) && !isPlain(run, index))) continue;
    const { x, y, z, anchorX, anchorY, width, height, ...props } = model.displayed(index);
    const offset = props.ignoreAnchorPointForPosition
      ? T(anchorX * width, anchorY * height)
      : T(0, 0);
    const anchor = new Vector3().fromArray(product(model.inherited(index), T(x, y, z), offset), 12);
    const drawn = directionOf(model.world(index), AXES[axis[1]], axis[0] === "+" ? 1 : -1);
    expectClose(drawn.toArray(), target.clone().sub(anchor).normalize().toArray(), AIMED);
  }
}
