// What a cullRadius covers, and what validate() says of one that is too small.

import { describe, expect, test } from "vitest";
import { Prefab, Scene } from "worldmatrix";
import { range, seeded } from "../support/random.js";
import { KINDS } from "../support/reference.js";

const VIEW = { x: -100, y: -100, width: 200, height: 200 };
const BAR = { y: 30, width: 20, height: 4, anchorX: 0.5, anchorY: 0.5, inheritScale: false };

describe.each(KINDS)("$convention in $space", (kind) => {
  test("a radius does not shrink away from a descendant that inherits no scale", () => {
    const scene = new Scene(kind);
    const small = { y: -120, scaleX: 0.25, scaleY: 0.25 };
    const [top] = scene.instantiate(new Prefab([{ cullRadius: 40 }, BAR]), 1, small);
    if (kind.space === "3d") scene.node(top).scaleZ = 0.25;
    const seen = () => [...scene.inView(VIEW), ...scene.pack({ cull: VIEW }).indices];
    expect(seen()).toEqual([top, top + 1]);
    scene.node(top + 1).inheritScale = true;
    expect(seen()).toEqual([]);
    scene.node(top + 1).inheritScale = false;
    expect(seen()).toEqual([top, top + 1]);
    scene.node(top + 1).destroy();
    expect(seen()).toEqual([]);
    const bar = scene.createNode({ ...BAR, parent: scene.createNode({ parent: scene.node(top) }) });
    expect(seen()).toEqual([top, bar.index]);
  });

  test("a radius that is enough at full size is enough at any scale, its own or its layer's", () => {
    const random = seeded(3);
    const around = (reach) => (2 * random() - 1) * reach;
    const scene = new Scene(kind);
    const layer = scene.createNode();
    // The bar reaches back across the top, so shrinking the arm moves it outwards.
    const prefab = new Prefab([{ cullRadius: 40 }, { y: 35 }, { ...BAR, parent: 1, y: -70 }]);
    const tops = scene.instantiate(prefab, 200, { parent: layer });
    const each = (make) => Array.from(tops, make);
    for (const zoom of [1, 0.1, 3]) {
      layer.setScale(zoom, zoom);
      const [x, y] = range(0, 2).map(() => each(() => around(170 / zoom)));
      const [scaleX, scaleY] = range(0, 2).map(() => each(() => around(1.2)));
      scene.setEach(tops, { x, y, scaleX, scaleY, angle: each(() => around(180)) });
      const { indices } = scene.pack({ cull: VIEW });
      expect(indices).toEqual(scene.queryRect(VIEW));
      expect(indices.length).toBeGreaterThan(30);
      expect(scene.validate()).toEqual([]);
    }
  });

  test("validate reports a radius that is too small, at its node", () => {
    const scene = new Scene(kind);
    const outer = scene.createNode({ x: 5000, angle: 20, cullRadius: 100 });
    const inner = scene.createNode({ parent: outer, x: 50, cullRadius: 5 });
    const quad = scene.createNode({ parent: inner, width: 3, height: 4, anchorX: 0, anchorY: 0 });
    const reported = () => scene.validate().map(({ index }) => index);
    expect(reported()).toEqual([]);
    quad.x = 1;
    expect(reported()).toEqual([inner.index]);
    expect(scene.validate()[0].message).toMatch(/cullRadius of 5 is too small .* node 3/);
    inner.cullRadius = 0;
    quad.x = 48;
    expect(reported()).toEqual([outer.index]);
    quad.visible = false;
    expect(reported()).toEqual([]);
  });
});

test("a ray keeps to the subtree of `under`, and a bad one is refused by every query", () => {
  const scene = new Scene({ space: "3d" });
  const [near, far] = [-1, -2].map((z) => scene.createNode({ z, width: 9, height: 9 }));
  const ray = [0, -1].map((z) => ({ x: 0, y: 0, z }));
  expect(scene.raycast(...ray).node).toBe(near);
  expect(scene.raycast(...ray, { under: far }).node).toBe(far);
  const out = new Uint32Array(4);
  expect([...scene.queryRect(VIEW, { under: far, out })]).toEqual([out[0]]);
  expect(out[0]).toBe(far.index);
  for (const options of [{ under: 1 }, { under: new Scene().root }, { below: far }]) {
    expect(() => scene.raycast(...ray, options)).toThrow(/raycast/);
    expect(() => scene.pick(ray[0], options)).toThrow(/pick/);
    expect(() => scene.queryRect(VIEW, options)).toThrow(/queryRect/);
  }
});
