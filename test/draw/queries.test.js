import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Scene } from "worldmatrix";
import { allProps, check, number, someOf } from "../support/arbitraries.js";
import { expectClose } from "../support/expect.js";
import { Model } from "../support/model.js";
import { range, seeded } from "../support/random.js";
import { contentMatrix, CONVENTIONS, KINDS, product } from "../support/reference.js";
import { affineToMat4, xywh } from "../support/shapes.js";

/** A node's world quad by brute force. Within `slack` of an edge, either answer is right. */
function quadOf(model, index) {
  const { props } = model.nodes.get(index);
  const matrix = product(model.world(index), contentMatrix(model.convention, props));
  const [ux, uy, vx, vy, x, y] = [0, 1, 4, 5, 12, 13].map((i) => matrix[i]);
  const xs = [x, x + ux, x + vx, x + ux + vx];
  const ys = [y, y + uy, y + vy, y + uy + vy];
  const area = ux * vy - uy * vx;
  const [uLength, vLength] = [Math.hypot(ux, uy), Math.hypot(vx, vy)];
  const slack = 0.01 + 1e-4 * Math.max(...matrix.map(Math.abs));
  const box = [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
  const isSliver = props.width * props.height > 0 && Math.abs(area) <= 1e-3 * (uLength + vLength);
  return {
    matrix,
    box,
    slack,
    isSliver,
    hasArea: props.width * props.height > 0,
    at: (s, t) => ({ x: x + s * ux + t * vx, y: y + s * uy + t * vy }),
    /** These two are above 0 for inside or overlapping, and are distances. */
    depthOf(point) {
      const s = ((point.x - x) * vy - (point.y - y) * vx) / area;
      const t = (ux * (point.y - y) - uy * (point.x - x)) / area;
      return Math.abs(area) * Math.min(Math.min(s, 1 - s) / vLength, Math.min(t, 1 - t) / uLength);
    },
    overlapWith: (r) =>
      Math.min(box[2] - r.x, box[3] - r.y, r.x + r.width - box[0], r.y + r.height - box[1]),
  };
}

const toRect = ([minX, minY, maxX, maxY]) => [minX, minY, maxX - minX, maxY - minY];

describe.each(KINDS)("$convention in $space", (kind) => {
  const size = fc.record({ width: number(0, 150), height: number(0, 150) });
  const tree = fc.array(fc.tuple(fc.nat(99), size, someOf(allProps(kind.space))), {
    minLength: 1,
    maxLength: 25,
    size: "max",
  });
  const rect = fc.record({
    x: number(-300, 200),
    y: number(-300, 200),
    width: number(0, 400),
    height: number(0, 400),
  });

  function forTrees(extra, assert) {
    const property = fc.property(tree, extra, (entries, value) => {
      const [scene, model] = [new Scene(kind), new Model(kind)];
      entries.forEach(([choice, content, props], i) => {
        const parent = choice > 95 ? -1 : choice % (i + 1);
        const index = scene.createNodes(1, {
          ...content,
          ...props,
          parent: parent < 0 ? null : parent,
        });
        model.create(index, parent, { ...content, ...props });
      });
      const quads = range(0, entries.length + 1).map((index) => quadOf(model, index));
      fc.pre(!quads.some((quad) => quad.isSliver));
      const drawn = model.drawOrder().filter((index) => quads[index].hasArea);
      assert({ scene, model, quads, drawn }, value);
    });
    check(property, 60);
  }

  test("queryRect and pack match brute force", () => {
    forTrees(rect, ({ scene, quads, drawn }, cull) => {
      fc.pre(drawn.every((index) => Math.abs(quads[index].overlapWith(cull)) > quads[index].slack));
      const meeting = drawn.filter((index) => quads[index].overlapWith(cull) > 0);
      expect([...scene.queryRect(cull)]).toEqual(meeting);
      expect([...scene.pack().indices]).toEqual(drawn);
      expect(scene.pack().matrices.length).toBe(drawn.length * (kind.space === "3d" ? 16 : 6));
      for (const [layout, length] of [
        ["affine", 6],
        ["mat4", 16],
      ]) {
        const { count, indices, matrices } = scene.pack({ cull, layout });
        expect([count, [...indices], matrices.length]).toEqual([
          meeting.length,
          meeting,
          count * length,
        ]);
        meeting.forEach((index, i) => {
          const { matrix, slack } = quads[index];
          const expected = length === 16 ? matrix : [0, 1, 4, 5, 12, 13].map((k) => matrix[k]);
          expectClose(matrices.subarray(i * length, (i + 1) * length), expected, slack);
        });
      }
    });
  });

  test("pick and containsPoint match brute force", () => {
    const aim = fc.tuple(fc.nat(99), number(-0.25, 1.25), number(-0.25, 1.25));
    forTrees(aim, ({ scene, quads, drawn }, [choice, s, t]) => {
      const point = quads[1 + (choice % (quads.length - 1))].at(s + 0.01, t + 0.01);
      const depths = quads.map((quad) => (quad.hasArea ? quad.depthOf(point) : -Infinity));
      fc.pre(depths.every((depth, index) => Math.abs(depth) > quads[index].slack));
      expect(depths.map((_, index) => scene.node(index).containsPoint(point))).toEqual(
        depths.map((d) => d > 0),
      );
      const hits = drawn.filter((index) => depths[index] > 0).reverse();
      expect(scene.pick(point)?.index).toBe(hits[0]);
      const asked = [];
      expect(scene.pick(point, { filter: (node) => void asked.push(node.index) })).toBeNull();
      expect(asked).toEqual(hits);
    });
  });

  test("world and subtree bounds match brute force", () => {
    forTrees(fc.nat(99), ({ scene, model, quads }, choice) => {
      const top = choice % quads.length;
      const node = scene.node(top);
      expectClose(xywh(node.getWorldBounds()), toRect(quads[top].box), quads[top].slack);
      const isVisible = (index) => model.nodes.get(index).props.visible;
      const shownFrom = (index) => [
        index,
        ...model.nodes.get(index).children.filter(isVisible).flatMap(shownFrom),
      ];
      const parts = shownFrom(top)
        .map((index) => quads[index])
        .filter((quad) => quad.hasArea);
      if (parts.length === 0) return expect(node.getSubtreeBounds()).toBeNull();
      const box = [Math.min, Math.min, Math.max, Math.max].map((f, k) =>
        f(...parts.map((p) => p.box[k])),
      );
      expectClose(
        xywh(node.getSubtreeBounds()),
        toRect(box),
        Math.max(...parts.map((p) => p.slack)),
      );
    });
  });

  test("a turned node is hit on its rectangle, not its box", () => {
    const scene = new Scene(kind);
    const node = scene.createNode({
      width: 100,
      height: 20,
      anchorX: 0.5,
      anchorY: 0.5,
      angle: 45,
    });
    expect([node.containsPoint({ x: 30, y: 30 }), scene.pick({ x: 30, y: 30 })]).toEqual([
      true,
      node,
    ]);
    expect([node.containsPoint({ x: 30, y: -30 }), scene.pick({ x: 30, y: -30 })]).toEqual([
      false,
      null,
    ]);
  });

  test.each([1, -1])("edges count as inside, at a scale of %d", (scaleX) => {
    const scene = new Scene(kind);
    const node = scene.createNode({
      width: 6,
      height: 14,
      anchorX: 0.5,
      anchorY: 0.5,
      angle: 90,
      scaleX,
    });
    for (const [x, y] of [
      [7, 3],
      [-7, -3],
      [7, 0],
      [0, -3],
    ]) {
      expect(scene.pick({ x, y })).toBe(node);
      expect([...scene.queryRect({ x, y, width: 0, height: 0 })]).toEqual([1]);
      expect(scene.pick({ x: x * 1.0001, y: y * 1.0001 })).toBeNull();
    }
  });

  test("nothing under a zero scale has area, at any angles", () => {
    const scene = new Scene(kind);
    const square = { width: 100, height: 100 };
    for (const a of range(0, 36)) {
      const top = scene.createNode({ angle: 5 * a, [a % 2 ? "scaleX" : "scaleY"]: 0 });
      for (const b of range(0, 18)) {
        const parent = scene.createNode({ ...square, parent: top, angle: 5 * b });
        scene.createNode({
          ...square,
          parent: scene.createNode({ ...square, parent, angle: 90 - 5 * b }),
        });
      }
    }
    expect([scene.pack().count, scene.root.getSubtreeBounds()]).toEqual([0, null]);
    const beam = scene.createNodes(1, { ...square, scaleX: 1e4, scaleY: 1e-4, angle: 30 });
    expect([...scene.pack().indices]).toEqual([beam]);
  });

  test("only finite quads that are not flat have area, at any size", () => {
    const scene = new Scene(kind);
    const parent = scene.createNode({ scaleY: 0, angle: 31 });
    const square = { width: 10, height: 10, angle: 17 };
    const without = [
      { width: 0 },
      { scaleX: 0 },
      { skewX: 45, skewY: 45 },
      { parent },
      { width: 3e38, scaleX: 9 },
    ];
    if (kind.space === "3d") without.push({ rotationY: 90, angle: 0 });
    for (const props of without) {
      const node = scene.createNode({ ...square, ...props });
      expect([node.getSubtreeBounds(), node.containsPoint({ x: 0, y: 0 })]).toEqual([null, false]);
    }
    const having = [
      { width: 1e30, height: 1e30 },
      { scaleX: 1e-25, scaleY: 1e-25 },
      { width: -10 },
    ];
    const indices = having.map((props) => scene.createNodes(1, { ...square, ...props }));
    expect([...scene.pack().indices]).toEqual(indices);
  });
});

describe.each(CONVENTIONS)("draw order under %s", (convention) => {
  test("siblings go by zIndex, then by arrival", () => {
    const scene = new Scene({ convention });
    for (const zIndex of [1, 0, 1, 0]) scene.createNode({ zIndex });
    expect([...scene.drawOrder()]).toEqual([0, 2, 4, 1, 3]);
    scene.root.visible = false;
    expect([...scene.drawOrder()]).toEqual([]);
  });

  test.each([
    ["few values", (random) => Math.floor(random() * 5) - 2],
    ["any float", (random) => Math.fround((random() - 0.5) * 10 ** (random() * 60 - 30))],
  ])("a long list of siblings with %s sorts as the model does", (_, nextZ) => {
    const random = seeded(5);
    const [scene, model] = [new Scene({ convention }), new Model({ convention })];
    for (let i = 0; i < 600; i++) model.create(scene.createNodes(1), 0, {});
    for (let frame = 0; frame < 4; frame++) {
      for (let change = 0; change < 400; change++) {
        const [index, zIndex] = [1 + Math.floor(random() * 600), nextZ(random)];
        scene.node(index).zIndex = zIndex;
        model.set(index, { zIndex });
      }
      expect([...scene.drawOrder()]).toEqual(model.drawOrder());
    }
  });
});

test("a result survives other queries and the destruction of its nodes", () => {
  const scene = new Scene();
  scene.createNodes(5, { width: 2, height: 2 });
  const everywhere = { x: -9, y: -9, width: 18, height: 18 };
  const [order, found] = [scene.drawOrder(), scene.queryRect(everywhere)];
  for (const index of found) {
    scene.node(index).destroy();
    expect(scene.pack().count).toBe(5 - index);
    expect(scene.pick({ x: 0, y: 0 })?.index).toBe(index < 5 ? 5 : undefined);
  }
  expect([[...order], [...found], [...scene.drawOrder()]]).toEqual([range(0, 6), range(1, 6), [0]]);
});

test("a pick filter may edit and query the scene", () => {
  const scene = new Scene();
  scene.createNodes(4, { width: 2, height: 2 });
  const filter = (node) => {
    if (node.index !== 4) return true;
    scene.despawn([3]);
    scene.createNodes(5000, { width: 2, height: 2 });
    return scene.pick({ x: 0, y: 0 }) === null;
  };
  expect(scene.pick({ x: 0, y: 0 }, { filter }).index).toBe(2);
});

test("a packed matrix takes the unit square to the quad, and a camera's bounds cull", () => {
  const scene = new Scene();
  scene.createNode({ x: 500, width: 10, height: 20 });
  scene.createNode({ x: 0, width: 10, height: 20 });
  const camera = scene.createNode({ x: 450, width: 100, height: 100, parent: null });
  const cull = camera.getWorldBounds();
  expect([...scene.pack({ cull }).matrices]).toEqual([10, 0, 0, 20, 495, -10]);
  expect([...scene.pack({ cull, layout: "mat4" }).matrices]).toEqual(
    affineToMat4([10, 0, 0, 20, 495, -10]),
  );
});
