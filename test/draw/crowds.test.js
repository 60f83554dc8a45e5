// Layers of many sprites: their order, and what a pack remembers of them from frame to frame.

import { expect, test } from "vitest";
import { Dirty, Scene } from "worldmatrix";
import { range, seeded } from "../support/random.js";
import { CONVENTIONS } from "../support/reference.js";

const SPREADS = {
  even: (random) => 1000 * random() - 500,
  "few values": (random) => Math.floor(4 * random()) - 1,
  "both zeros": (random) => [0, -0, 1e-44, -1e-44][Math.floor(4 * random())],
  "one far outlier": (random, i) => (i === 7 ? 3e38 : random()),
  "the whole range of floats": (random) => (random() - 0.5) * 10 ** (83 * random() - 45),
  "both ends of that range": (random) => (random() < 0.5 ? -3e38 : 3e38) * random(),
  "clusters within clusters": (random) => 1 + 2 ** -Math.floor(24 * random()) + 1e-6 * random(),
  descending: (random, i) => -i,
};

test.each(Object.keys(SPREADS))("siblings sort stably by y and by zIndex: %s", (name) => {
  const random = seeded(1);
  for (const count of [2, 24, 25, 26, 27, 28, 100, 3001]) {
    const values = range(0, count).map((i) => Math.fround(SPREADS[name](random, i)));
    for (const [property, childOrder, sign] of [
      ["y", "y-ascending", 1],
      ["y", "y-descending", -1],
      ["zIndex", "arrival", 1],
    ]) {
      const scene = new Scene();
      const parent = scene.createNode({ childOrder });
      const nodes = values.map((value) => scene.createNode({ parent, [property]: value }).index);
      const expected = range(0, count).sort((a, b) => sign * (values[a] - values[b]));
      expect([...scene.drawOrder()].filter((index) => index > parent.index)).toEqual(
        expected.map((i) => nodes[i]),
      );
    }
  }
});

test.each(CONVENTIONS)(
  "%s: sprites that move, and at times turn, are packed as if updated",
  (convention) => {
    const random = seeded(2);
    const oneOf = (items) => items[Math.floor(random() * items.length)];
    const scenes = [0, 1].map(() => new Scene({ convention, capacity: 400 }));
    const both = (action) => scenes.map(action)[0];
    const props = { width: 9, height: 4, anchorX: 0.25, interpolated: true };
    const layers = [20, -70].map((angle) => both((scene) => scene.createNode({ angle }).index));
    const sprites = both((scene) => scene.spawn(300, { ...props, parent: scene.node(layers[0]) }));
    const edits = [
      (node, value) => (node.angle = 360 * value),
      (node, value) => (node.scaleX = value - 0.5),
      (node, value) => (node.skewX = 40 * value),
      (node, value) => (node.interpolated = value < 0.7),
      (node, value, scene) =>
        node.setParent(scene.node(layers[+(value < 0.5)]), { keepWorld: true }),
      (node, value, scene) => scene.lookAtEach([node.index], { x: 100 * value, y: 7 }),
      (node, value, scene) => {
        scene.despawn([node.index]);
        scene.spawn(1, { ...props, parent: scene.node(layers[0]), angle: 90 * value });
      },
    ];

    for (let tick = 0; tick < 60; tick++) {
      both((scene) => scene.beginTick());
      for (const index of sprites) {
        const [x, y] = [400 * random() - 200, 400 * random() - 200];
        both(({ views }) => ([views.x[index], views.y[index]] = [x, y]));
      }
      both((scene) => scene.markEach(sprites, Dirty.Position));
      for (const fraction of [oneOf([0, 0.25]), oneOf([0.75, 1])]) {
        for (let left = oneOf([0, 0, 3, 150]); left > 0; left--) {
          const [edit, index, value] = [oneOf(edits), oneOf(sprites), random()];
          both((scene) => edit(scene.node(index), value, scene));
        }
        both((scene) => scene.setTickFraction(fraction));
        scenes[1].update();
        if (random() < 0.1) scenes[0].update();
        const size = oneOf([60, 1000]);
        const options =
          random() < 0.2 ? {} : { cull: { x: -30, y: -30, width: size, height: size } };
        const [stale, fresh] = scenes.map((scene) => scene.pack(options));
        expect(stale).toEqual(fresh);
      }
    }
  },
);

test("a pack gathers columns of every type", () => {
  const types = [
    Int8Array,
    Uint8Array,
    Uint8ClampedArray,
    Int16Array,
    Uint16Array,
    Int32Array,
    Uint32Array,
    Float32Array,
    Float64Array,
  ];
  const scene = new Scene();
  const nodes = range(0, 7).map((i) => scene.createNode({ width: 1, height: 1, zIndex: -i }).index);
  const columns = types.map((type) => scene.column(type.name, type));
  for (const { values } of columns) for (const index of nodes) values[index] = 50.5 * index - 99;
  nodes.reverse();
  expect(scene.pack({ columns }).columns).toEqual(
    types.map((type) => type.from(nodes, (index) => 50.5 * index - 99)),
  );
});

test.each([
  { width: 2000, anchorX: 1 },
  { anchorX: 101 },
  { anchorX: -100, angle: 180 },
  { scaleX: -200, anchorX: 0 },
  { height: 1000, anchorY: 0, angle: 90 },
])("among far limbs, one that reaches into the view is drawn: %o", (reaching) => {
  for (const space of ["2d", "3d"]) {
    const scene = new Scene({ space });
    const limb = { x: 1000, width: 10, height: 10 };
    const limbs = range(0, 200).map((i) =>
      scene.createNode({ ...limb, parent: scene.createNode(), ...(i === 150 && reaching) }),
    );
    // Children that are not a crowd are tested by their world matrices.
    scene.update();
    const { indices } = scene.pack({ cull: { x: -20, y: -20, width: 40, height: 40 } });
    expect([...indices]).toEqual([limbs[150].index]);
  }
});

test("large layers that are in slot order keep their places, with or without a parent", () => {
  const scene = new Scene();
  const sprite = { width: 1, height: 1 };
  const layers = [2, null, 1].map((zIndex) => {
    const top = scene.createNode(zIndex ? { zIndex } : { parent: null });
    const sprites = scene.spawn(3000, { ...sprite, parent: top });
    scene.setEach(sprites, { x: range(0, 3000).map((i) => 100 * (i % 3)) });
    return sprites.filter((_, i) => i % 3 === 0);
  });
  const { indices } = scene.pack({ cull: { x: -5, y: -5, width: 10, height: 10 } });
  expect([...indices]).toEqual([...layers[2], ...layers[0]]);
});
