import { expect, test } from "vitest";
import { Scene } from "worldmatrix";
import { expectClose } from "../support/expect.js";
import { range, seeded } from "../support/random.js";
import { KINDS, SPACES } from "../support/reference.js";
import { xy } from "../support/shapes.js";

/** The kernel's [cosine, sine] of each angle, which goes in through the view and is not reduced. */
function turns(space, angles) {
  const scene = new Scene({ space });
  scene.createNodes(angles.length);
  scene.views.angle.set(angles, 1);
  scene.update();
  const size = space === "3d" ? 16 : 6;
  return Array.from(angles, (_, i) => [0, 1].map((k) => scene.views.local[(i + 1) * size + k] + 0));
}

test.each(SPACES)("sine and cosine are within 2e-7 for any finite angle in %s", (space) => {
  const random = seeded(1);
  const angles = Float32Array.from([
    ...range(0, 100_000).map((i) => i * 0.0072 - 360),
    ...range(0, 40_000).map(() => (random() - 0.5) * 2 ** 22),
    ...range(0, 20_000).map(() => (random() - 0.5) * 2 ** (random() * 160 - 32)),
    ...[3.4028234e38, -3.4028234e38, 1e-45, 2 ** 20, 2 ** 20 + 0.125],
  ]);
  let worst = 0;
  turns(space, angles).forEach(([cos, sin], i) => {
    const radians = ((angles[i] % 360) * Math.PI) / 180;
    worst = Math.max(worst, Math.abs(cos - Math.cos(radians)), Math.abs(sin - Math.sin(radians)));
  });
  expect(worst).toBeLessThan(2e-7);
});

test.each(SPACES)("multiples of 90° are exact in %s", (space) => {
  const quarters = [...range(-50, 50), ...range(11_640, 11_660), ...range(300_000, 300_008)];
  const exact = [
    [1, 0],
    [0, 1],
    [-1, 0],
    [0, -1],
  ];
  expect(
    turns(
      space,
      quarters.map((q) => 90 * q),
    ),
  ).toEqual(quarters.map((q) => exact[q & 3]));
});

const PLAIN_NODES = [
  { x: 3.3, angle: 721.7, scaleX: 1.7, width: 9.1, anchorX: 0.3 },
  // This one has zeros of both signs.
  { x: -0, scaleX: -2 },
];

test.each(SPACES.flatMap((space) => PLAIN_NODES.map((props) => [space, props])))(
  "a node's numbers do not depend on its neighbours in %s: %o",
  (space, props) => {
    const neighbours = [
      {},
      { skewX: 12 },
      { rotationSkewY: 8 },
      { ignoreAnchorPointForPosition: true },
    ];
    for (const { convention } of KINDS) {
      const results = neighbours.map((neighbour, i) => {
        const scene = new Scene({ space, convention });
        scene.createNode(props);
        const other = scene.createNode(neighbour);
        if (i > 0) scene.views.angle[other.index] = 1e20;
        scene.update();
        const size = space === "3d" ? 16 : 6;
        return ["local", "world"].map((view) => [...scene.views[view].subarray(size, 2 * size)]);
      });
      for (const result of results) expect(result).toEqual(results[0]);
    }
  },
);

test.each(SPACES)("a node's numbers do not depend on how it was marked in %s", (space) => {
  const scene = new Scene({ space });
  const moved = scene.createNode({ x: 1 });
  scene.createNodes(70);
  const flipped = scene.createNode({ scaleX: 0, interpolated: true });
  scene.beginTick();
  flipped.scaleX = -0;
  scene.update();
  moved.x = -0;
  scene.setTickFraction(0.5);
  scene.update();
  const before = [...scene.views.local];
  flipped.angle = moved.angle = 0;
  scene.update();
  expect([...scene.views.local]).toEqual(before);
});

test.each([
  [90, 1e8],
  [-90, -1e8],
  [270, -1e8],
  [450, 1e8],
  [180, 0],
  [45, 1],
  [-135, 1],
])("a skew of %d° has the tangent %d", (skewX, tangent) => {
  expect(new Scene().createNode({ skewX }).getLocalMatrix()[4]).toBe(tangent);
});

test.each([
  ["angle", 36_000_090],
  ["rotation", -36_000_090],
  ["angle", -3_600_000_000_270],
])("%s %d is exactly a quarter turn", (name, value) => {
  const scene = new Scene();
  const bySetter = scene.createNode();
  bySetter[name] = value;
  for (const parent of [bySetter, scene.createNode({ [name]: value })]) {
    expect(scene.createNode({ parent, x: 100 }).getWorldPosition()).toEqual({ x: 0, y: 100, z: 0 });
  }
});

test.each(["angle", "rotation", "rotationSkewX", "rotationSkewY", "rotationX", "rotationY"])(
  "%s is reduced only beyond ±3600",
  (name) => {
    const node = new Scene({ space: "3d" }).createNode();
    for (const [value, kept] of [
      [3600, 3600],
      [-3599.5, -3599.5],
      [3601, 1],
      [-36_000_090, -90],
    ]) {
      node[name] = value;
      expect(node[name]).toBe(kept);
      expect(node.set({ [name]: 0 }).set({ [name]: value })[name]).toBe(kept);
    }
  },
);

test("each rotation skew reads back as it was set, and angle sets both", () => {
  const node = new Scene().createNode({ rotationSkewY: 0.3, rotationSkewX: 1010.1, angle: 5 });
  expect([node.rotationSkewX, node.rotationSkewY]).toEqual([1010.1, 0.3].map(Math.fround));
  expect(node.angle).toBe(Math.fround(-1010.1));
  node.angle = 20;
  expect([node.rotation, node.rotationSkewX, node.rotationSkewY]).toEqual([-20, -20, -20]);
});

test("angle undoes a split that came from a snapshot", () => {
  const scene = new Scene();
  scene.createNode({ rotationSkewY: 30 });
  const node = Scene.fromSnapshot(scene.snapshot()).node(1);
  node.angle = 90;
  expect([node.rotationSkewY, node.getLocalMatrix()[1]]).toEqual([-90, 1]);
});

test("a write to the angle view keeps the split, however large the angle", () => {
  const scene = new Scene();
  const node = scene.createNode({ rotationSkewY: 1 });
  const expected = node.getLocalMatrix();
  scene.views.angle[node.index] = 360 * 2 ** 80;
  scene.markDirty(node.index);
  expectClose(node.getLocalMatrix(), expected, 0);
});

test.each(KINDS)("skewX 45 under $convention in $space", (kind) => {
  const node = new Scene(kind).createNode({ skewX: 45 });
  const expected = kind.convention === "cocos2d-x-3.2" ? [0, 10] : [10, 10];
  expect(xy(node.convertToWorldSpace({ x: 0, y: 10 }))).toEqual(expected);
});
