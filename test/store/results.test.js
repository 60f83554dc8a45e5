import { expect, test } from "vitest";
import { Prefab, Scene, Skin, SpatialIndex } from "worldmatrix";
import { expectRefusal } from "../support/expect.js";

const ALL = { x: -1e3, y: -1e3, width: 2e3, height: 2e3 };
const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
const PREFAB = new Prefab([{ cullRadius: 5 }, { width: 2, height: 2 }, { x: 1 }]);

const CALLS = {
  drawOrder: ({ scene }) => scene.drawOrder(),
  members: ({ scene, tops }) => scene.members(tops, 1),
  childrenOf: ({ scene }) => scene.childrenOf(0),
  getWorldPositions: ({ scene, tops }) => scene.getWorldPositions(tops),
  changedIndices: ({ scene }) => scene.changedIndices(),
  changedRange: ({ scene }) => scene.changedRange,
  inView: ({ scene }) => scene.inView(ALL),
  queryRect: ({ scene }) => scene.queryRect(ALL),
  pack: ({ scene }) => scene.pack().matrices,
  palettes: ({ scene, tops, skin }) => skin.palettes(scene, tops),
  within: ({ nearby }) => nearby.within({ x: 0, y: 0 }, 100),
  nearestEach: ({ nearby, tops }) => nearby.nearestEach(tops),
  overlaps: ({ nearby, tops }) => nearby.overlaps(tops, 10).nodes,
};

test.each(Object.keys(CALLS))("the result of %s is the caller's", (name) => {
  const scene = new Scene({ space: "3d" });
  const tops = scene.instantiate(PREFAB, 3, { x: 1 });
  const skin = new Skin({ joints: [1], inverseBindMatrices: IDENTITY });
  const game = { scene, tops, skin, nearby: new SpatialIndex(scene) };
  game.nearby.build(tops, 1);
  scene.update();

  const spoiled = CALLS[name](game);
  const expected = structuredClone(spoiled);
  expect(Object.keys(spoiled).length).toBeGreaterThan(0);
  for (const key of Object.keys(spoiled)) spoiled[key] = 99;
  const kept = CALLS[name](game);
  expect(kept).toEqual(expected);

  scene.despawn([tops[0]]);
  scene.setEach(tops.reverse(), { x: 7 });
  scene.update();
  expect(CALLS[name](game)).not.toEqual(expected);
  expect(kept).toEqual(expected);
});

test.each([0, 5000])("childrenOf lists children ascending, among %i other nodes", (others) => {
  const scene = new Scene();
  const parent = scene.createNode();
  const [a, b, c, d] = scene.spawn(4);
  scene.createNodes(others);
  for (const child of [d, b, c, a]) scene.reparent(child, parent.index);
  scene.createNode({ parent: a });
  scene.node(d).set({ visible: false, zIndex: -1 });
  scene.despawn([b]);
  parent.removeFromParent();

  expect(scene.childrenOf(parent)).toEqual(Uint32Array.of(a, c, d));
  expect(scene.childrenOf(c)).toEqual(new Uint32Array(0));
  const out = new Uint32Array(4).fill(1);
  expect(scene.childrenOf(parent.index, out).buffer).toBe(out.buffer);
  expect([...out]).toEqual([a, c, d, 1]);
  expect(scene.childrenOf(scene.root)).toHaveLength(others);
});

test("childrenOf refuses what is not a live node of its scene, and a short out", () => {
  const scene = new Scene();
  const [dead] = [scene.createNode(), scene.createNode()];
  const { index } = dead;
  dead.destroy();
  for (const bad of [null, undefined, -1, 0.5, 3, "0", {}])
    expectRefusal("INVALID_ARGUMENT", () => scene.childrenOf(bad));
  for (const out of [new Uint32Array(0), new Int32Array(9), []])
    expectRefusal("INVALID_ARGUMENT", () => scene.childrenOf(0, out));
  expectRefusal("DESTROYED", () => scene.childrenOf(dead));
  expectRefusal("DESTROYED", () => scene.childrenOf(index));
  expectRefusal("FOREIGN_NODE", () => scene.childrenOf(new Scene().root));
});
