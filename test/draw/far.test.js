// Queries remember which sprites are far from the view. Each edit here must make them look again.

import { describe, expect, test } from "vitest";
import { Clip, Dirty, Prefab, Scene, Skin } from "worldmatrix";
import { CONVENTIONS } from "../support/reference.js";

const VIEW = { x: -50, y: -50, width: 100, height: 100 };
const FAR = 1000;
const SPRITE = { x: FAR, width: 10, height: 10, anchorX: 0.5, anchorY: 0.5 };

function write(scene, view, index, value, flags) {
  scene.views[view][index] = value;
  scene.markDirty(index, 1, flags);
}

/** Each brings the far `node` into view, or returns the node that it has put there. */
const EDITS = {
  x: ({ node }) => void (node.x = 0),
  "a marked view": ({ scene, node }) => write(scene, "x", node.index, 0, Dirty.Position),
  width: ({ node }) => void (node.width = 2 * FAR),
  "a marked size": ({ scene, node }) => write(scene, "width", node.index, 2 * FAR, Dirty.Content),
  setContentSize: ({ node }) => node.setContentSize(2 * FAR, 10),
  anchorX: ({ node }) => void (node.anchorX = FAR / 10),
  setAnchorPoint: ({ node }) => node.setAnchorPoint(FAR / 10, 0),
  setEach: ({ scene, node }) => scene.setEach([node.index], { anchorX: FAR / 10 }),
  scaleX: ({ node }) => void (node.scaleX = -FAR / 5),
  skew: ({ node }) => node.setSkew(89.9, 89.8),
  additionalTransform: ({ node }) =>
    void (node.additionalTransform = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -FAR, 0, 0, 1]),
  "a clip": ({ scene, node }) =>
    new Clip([{ node: 0, property: "width", times: [0], values: [2 * FAR] }]).apply(
      scene,
      [node.index],
      0,
    ),
  "a new parent": ({ scene, node }) => void (node.parent = scene.createNode({ x: -FAR })),
  "a first child": ({ scene, node }) => scene.createNode({ ...SPRITE, x: -FAR, parent: node }),
  "a new node in its slot": ({ scene, node, layer }) => {
    node.destroy();
    return scene.createNode({ ...SPRITE, width: 2 * FAR, parent: layer });
  },
  "a fraction of a tick": ({ scene, node }) => {
    node.interpolated = true;
    node.x = -FAR;
    scene.beginTick();
    node.x = FAR;
    expect(scene.pack({ cull: VIEW }).count).toBe(0);
    scene.setTickFraction(0.5);
  },
};

function createFarSprites(convention, { radius, busy }) {
  const scene = new Scene({ convention });
  const layer = scene.createNode();
  const sprites = scene.spawn(300, { ...SPRITE, parent: layer }).slice();
  if (radius) scene.createNode({ x: FAR, cullRadius: 1 });
  /** Marks enough of the others that only a scene with a radius is left stale. */
  const shake = () => busy && scene.markEach(sprites.subarray(150), Dirty.Position);
  for (let i = 0; i < 3; i++) {
    shake();
    expect(scene.pack({ cull: VIEW }).count).toBe(0);
  }
  return { scene, layer, node: scene.node(sprites[90]), shake };
}

describe.each(CONVENTIONS)("%s", (convention) => {
  test.each(Object.keys(EDITS))("a far sprite comes into view through %s", (name) => {
    for (const radius of [false, true])
      for (const busy of [false, true])
        for (const updates of [false, true]) {
          const world = createFarSprites(convention, { radius, busy });
          const { index } = EDITS[name](world) ?? world.node;
          world.shake();
          if (updates) world.scene.update();
          expect([...world.scene.pack({ cull: VIEW }).indices]).toEqual([index]);
          expect([...world.scene.queryRect(VIEW)]).toEqual([index]);
        }
  });

  test("far sprites come into view when their layer moves, turns or shrinks", () => {
    for (const props of [{ x: -FAR }, { angle: 90, y: -FAR }, { scaleX: 0.01, scaleY: 3 }]) {
      const { scene, layer } = createFarSprites(convention, { radius: true, busy: true });
      scene.setEach([layer.index], props);
      expect(scene.pack({ cull: VIEW }).count).toBe(300);
    }
  });

  test("a view that creeps up on sprites finds them as soon as they touch it", () => {
    const { scene } = createFarSprites(convention, {});
    for (let x = FAR - 160; x < FAR - 100; x++)
      expect(scene.pack({ cull: { ...VIEW, x } }).count).toBe(x + 100 < FAR - 5 ? 0 : 300);
  });

  test("inView follows a radius that grows, and a view that creeps away", () => {
    const { scene, layer } = createFarSprites(convention, {});
    const tops = scene.spawn(100, { x: FAR, cullRadius: 5, parent: layer }).slice();
    expect(scene.inView(VIEW)).toHaveLength(0);
    scene.node(tops[50]).cullRadius = FAR;
    expect([...scene.inView(VIEW)]).toEqual([tops[50]]);
    for (let x = FAR - 30; x < FAR + 20; x++)
      expect(scene.inView({ ...VIEW, x })).toHaveLength(x <= FAR + 5 ? 100 : 1);
  });

  test("a sprite that rounding puts in view, far from the origin, is not culled", () => {
    const scene = new Scene({ convention });
    const layer = scene.createNode({ x: 2 ** 26 });
    scene.spawn(100, { x: 3.9, width: 0.01, height: 0.01, parent: layer });
    const edge = { x: 2 ** 26, y: -1, width: 0, height: 2 };
    for (let i = 0; i < 3; i++) expect(scene.queryRect(edge)).toHaveLength(100);
  });
});

test("a layer that a query left out is judged when its turn comes", () => {
  const { scene, layer, node } = createFarSprites("creator", {});
  const hud = scene.createNode();
  const icon = scene.createNode({ ...SPRITE, x: 0, parent: hud });
  node.x = 0;
  expect(scene.inView(VIEW)).toHaveLength(0);
  expect([...scene.pack({ cull: VIEW, under: hud }).indices]).toEqual([icon.index]);
  expect([...scene.pack({ cull: VIEW, under: layer }).indices]).toEqual([node.index]);
});

test("a node on its way from NaN is not in view, though it ends there", () => {
  const scene = new Scene();
  const tops = scene.spawn(10, { cullRadius: 1, interpolated: true }).slice();
  write(scene, "x", tops[0], NaN, Dirty.Position);
  scene.beginTick();
  scene.node(tops[0]).x = 0;
  scene.setTickFraction(0.5);
  expect(scene.inView(VIEW)).toEqual(tops.subarray(1));
});

test.each(["pack", "palettes"])("%s leaves freed slots empty beside a shuffled chain", (call) => {
  const scene = new Scene({ space: "3d" });
  const layer = scene.createNode({ cullRadius: 1 });
  scene.createNodes(800);
  scene.spawn(90, { parent: layer });
  scene.createNodes(800);
  const chain = scene.spawn(20).slice();
  for (let i = 1; i < chain.length; i++) scene.reparent(chain[i - 1], chain[i]);
  const prefab = new Prefab([{ cullRadius: 1 }, {}]);
  const tops = scene.instantiate(prefab, 5, { parent: chain[0] }).slice();
  const doomed = scene.spawn(50).slice();
  scene.update();

  scene.despawn(doomed);
  if (call === "pack") {
    // These edits are too many for the sparse pass only while it counts the freed slots.
    layer.x = FAR;
    scene.pack({ cull: VIEW });
  } else {
    const inverseBindMatrices = scene.root.getWorldMatrix();
    new Skin({ joints: [1], inverseBindMatrices }).palettes(scene, tops);
  }
  scene.update();
  const worlds = scene.views.world.subarray(16 * doomed[0], 16 * (doomed[49] + 1));
  expect(new Set(worlds)).toEqual(new Set([0]));
});

test("a 3D quad is kept exactly if each number of its matrix is finite, along z too", () => {
  const scene = new Scene({ space: "3d" });
  const { index } = scene.createNode({ width: 1, height: 1, z: 3e38, scaleZ: 3e38 });
  scene.createNode({ width: 4e18, height: 1, scaleX: 1e20, rotationY: 80, anchorX: 0 });
  expect([...scene.pack().indices]).toEqual([index]);
});
