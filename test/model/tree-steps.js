// Steps that create, move and destroy nodes. Each makes one edit to a run's scene and to its model.

import { expect } from "vitest";
import { Prefab } from "worldmatrix";
import { expectRefusal } from "../support/expect.js";
import { range } from "../support/random.js";

/** Copies of copies would otherwise double the scene with every step. */
const MOST_NODES = 60;

const withParent = (props, parent) => ({ ...props, parent: parent < 0 ? null : parent });

export function create(run) {
  const { scene, model } = run;
  const [props, parent] = [run.props(), run.chooseParent()];
  const { index } = scene.createNode(withParent(props, parent));
  expect(index).toBe(model.create(model.lowestRun(1), parent, props));
}

export function createRun(run) {
  const { scene, model } = run;
  const [props, parent, count] = [run.props(), run.chooseParent(), run.below(6)];
  const start = scene.createNodes(count, withParent(props, parent));
  if (count > 0) expect(start).toBe(model.lowestRun(count));
  for (const index of range(start, start + count)) model.create(index, parent, props);
}

export function spawn(run) {
  const { scene, model } = run;
  const [props, parent, count] = [run.props(), run.chooseParent(), run.below(5)];
  expect([...scene.spawn(count, withParent(props, parent))]).toEqual(
    range(0, count).map(() => model.create(model.lowestRun(1), parent, props)),
  );
}

function newPrefab(run) {
  if (run.below(2)) {
    const top = run.choose();
    return { prefab: Prefab.from(run.scene.node(top)), ...run.model.capture(top) };
  }
  const entries = range(0, 1 + run.below(5)).map((offset) =>
    offset > 0 && run.below(3) ? { ...run.props(), parent: run.below(offset) } : run.props(),
  );
  return { prefab: new Prefab(entries), entries };
}

/** The offsets that the scene gave a copy, which have to keep all that indices mean. */
function offsetsOf(scene, top, { entries, indices, instances }) {
  if (!indices) return [...entries.keys()];
  const offsets = [];
  scene.node(top).walk(({ index }) => offsets.push(index - top));
  instances.forEach((members, k) =>
    members?.forEach((each, offset) => each < 0 || expect(offsets[each]).toBe(offsets[k] + offset)),
  );
  const isSorted = (k) => entries[k].childOrder !== "arrival";
  for (const k of [...entries.keys()].filter(isSorted)) {
    const children = [...entries.keys()].filter((each) => entries[each].parent === k);
    const by = (places) => children.toSorted((a, b) => places[a] - places[b]);
    expect(by(offsets)).toEqual(by(indices));
  }
  if (!entries.some((_, k) => isSorted(k) || instances[k]))
    expect(offsets).toEqual([...entries.keys()]);
  return offsets;
}

export function instantiate(run) {
  const { scene, model, prefabs } = run;
  if (prefabs.length === 0 || run.below(2)) prefabs.push(newPrefab(run));
  const { prefab, ...tree } = run.oneOf(prefabs);
  expect(prefab.nodeCount).toBe(tree.entries.length);
  const [props, parent, count] = [run.props(), run.chooseParent(), run.below(4)];
  if (model.nodes.size + count * prefab.nodeCount > MOST_NODES) return;
  const tops = [...scene.instantiate(prefab, count, withParent(props, parent))];
  expect(tops.length).toBe(count);
  if (count === 0) return;
  const offsets = offsetsOf(scene, tops[0], tree);
  const leg = tree.entries.findIndex(({ name }) => name === "leg");
  expect(prefab.offsetOf("leg")).toBe(offsets[leg] ?? -1);
  expect(tops).toEqual(model.instantiateAll(tree, count, parent, props, offsets));
}

export function clone(run) {
  const { scene, model } = run;
  const index = run.choose(false);
  if (index === undefined || model.nodes.size + model.subtree(index).length > MOST_NODES) return;
  const [props, tree] = [run.below(2) ? run.props() : {}, model.capture(index)];
  const top = scene.node(index).clone(props).index;
  const { parent } = model.nodes.get(index);
  expect([top]).toEqual(model.instantiateAll(tree, 1, parent, props, offsetsOf(scene, top, tree)));
}

export function members(run) {
  const { scene, model } = run;
  const offset = run.below(4);
  const fits = (index) => offset === 0 || model.nodes.get(index).size > offset;
  const tops = [-1, ...[...model.nodes.keys()].filter(fits)];
  expect([...scene.members(tops, offset)]).toEqual(tops.map((top) => model.member(top, offset)));
  const other = run.choose();
  if (!fits(other)) expectRefusal("INVALID_ARGUMENT", () => scene.members([other], offset));
}

export function destroy(run) {
  const { scene, model } = run;
  const index = run.choose(false);
  if (index === undefined) return;
  const { children, handle } = model.nodes.get(index);
  const count = Math.min(1 + run.below(3), scene.slotCount - index);
  const list = [index, ...run.chooseList(false).slice(0, 2), index];
  const [doomed, action] = run.oneOf([
    [[index], () => scene.node(index).destroy()],
    [list, () => scene.despawn(list)],
    [range(index, index + count), () => scene.destroyNodes(index, count)],
    [[...children], () => scene.node(index).destroyAllChildren()],
  ]);
  action();
  for (const each of doomed) model.destroy(each);
  expect(scene.indexOf(handle)).toBe(model.nodes.has(index) ? index : -1);
}

export function reparent(run) {
  const { scene, model } = run;
  const [index, parent] = [run.choose(false), run.chooseParent()];
  if (index === undefined) return;
  const [place, zIndex] = [run.below(4), run.below(5) - 2];
  const way = parent < 0 ? 0 : run.below(3);
  const action = [
    () => scene.reparent(index, parent),
    () => scene.node(parent).addChild(scene.node(index), zIndex),
    () => scene.node(parent).insertChild(scene.node(index), place),
  ][way];
  if (model.subtree(index).includes(parent)) return void expectRefusal("CYCLE", action);
  action();
  if (way === 1) model.set(index, { zIndex });
  model.reparent(index, parent);
  if (way === 2) model.setSiblingIndex(index, place);
}

export function reparentEach(run) {
  const { scene, model } = run;
  const [list, parent] = [run.chooseList(false).slice(0, 4), run.chooseParent()];
  const live = list.filter((index) => model.nodes.has(index));
  const action = () => scene.setEach(list, withParent({}, parent));
  if (live.some((index) => model.subtree(index).includes(parent)))
    return void expectRefusal("CYCLE", action);
  action();
  for (const index of live) model.reparent(index, parent);
}

export function reorder(run) {
  const [index, place] = [run.choose(), run.below(6)];
  const action = () => (run.scene.node(index).siblingIndex = place);
  if (run.model.nodes.get(index).parent < 0) return void expectRefusal("INVALID_ARGUMENT", action);
  action();
  run.model.setSiblingIndex(index, place);
}
