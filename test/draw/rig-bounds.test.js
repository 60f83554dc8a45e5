// What the core does for a rigged node: it lists it once, by its bound, with its world matrix.

import { describe, expect, test } from "vitest";
import { Scene } from "worldmatrix";
import { setRig } from "../../src/graph/rigs.js";
import { open } from "../../src/scene/core.js";
import { range, seeded } from "../support/random.js";
import { KINDS } from "../support/reference.js";

const VIEW = { x: -100, y: -100, width: 200, height: 200 };
const MATRIX = [0.01, 0, 0, 0, 0, 0.01, 0, 0, 0, 0, 0.01, 0, 0, 0, 0, 1];

describe.each(KINDS)("$convention in $space", (kind) => {
  const size = kind.space === "3d" ? 16 : 6;

  test.each([false, true])("a crowd is listed by its reach, with keepsSize %s", (keepsSize) => {
    const random = seeded(1);
    const scene = new Scene(kind);
    const store = open(scene, "test");
    const nodes = scene.spawn(300, { parent: scene.createNode(), scaleX: 0.5, scaleY: 0.5 });
    if (size === 16) scene.setEach(nodes, { scaleZ: 0.5 });
    setRig(store, nodes, 7, 40, keepsSize);
    for (const spread of [150, 3000]) {
      const x = Array.from(nodes, () => Math.round((2 * random() - 1) * spread) + 0.5);
      scene.setEach(nodes, { x, angle: 30 });
      const near = nodes.filter((_, i) => Math.abs(x[i]) < (keepsSize ? 140 : 120));
      const { indices, matrices } = scene.pack({ cull: VIEW });
      expect(indices).toEqual(near);
      expect(scene.inView(VIEW)).toEqual(near);
      expect(scene.pack({ cull: MATRIX }).indices).toEqual(near);
      for (let i = 0; i < 3; i++) expect(scene.queryRect(VIEW)).toEqual(near);
      const worldOf = (index) => [...scene.views.world.subarray(size * index, size * (index + 1))];
      expect([...matrices]).toEqual([...near].flatMap(worldOf));
    }
  });

  test("a rigged node's radius widens inView, and culls no child", () => {
    const scene = new Scene(kind);
    const top = scene.createNode({ x: 500, cullRadius: 10 });
    const child = scene.createNode({ parent: top, x: -500, width: 5, height: 5 });
    const seen = () => [[...scene.inView(VIEW)], [...scene.pack({ cull: VIEW }).indices]];
    expect(seen()).toEqual([[], []]);
    setRig(open(scene, "test"), [top.index], 1, 20, false);
    expect(seen()).toEqual([[], [child.index]]);
    top.cullRadius = 450;
    expect(seen()).toEqual([[top.index], [child.index]]);
    const copy = top.clone();
    copy.x = 110;
    expect(seen()[1]).toEqual([child.index, copy.index]);
  });

  test("the jobs for a later stage give matrices, colours and flatness of stale nodes", () => {
    const scene = new Scene(kind);
    const parent = scene.createNode({ x: 3, angle: 10, alpha: 0.5, tint: 0xff8000 });
    const nodes = scene.spawn(100, { parent, alpha: 0.5 });
    const store = open(scene, "test");
    const { kernel, shared } = store;
    setRig(store, nodes, 1, 5, false);
    scene.pack();
    scene.setEach(nodes, { y: [...nodes], scaleX: range(0, 100).map((i) => +(i !== 8)) });
    expect(scene.pack().indices).toEqual(nodes);

    const call = (job, ...rest) => {
      shared.list.set(nodes);
      return kernel[job](shared.list.byteOffset, 100, shared.chunk.byteOffset, ...rest);
    };
    expect(call("listFlattened", true)).toBe(1);
    expect(new Uint8Array(shared.chunk.buffer, shared.chunk.byteOffset).indexOf(1)).toBe(8);
    call("listColors");
    expect([...shared.chunk.subarray(4, 8)]).toEqual([255, 128, 0, 63.75]);
    parent.y = 9;
    call("worldMatrices");
    const matrices = shared.chunk.slice(0, 100 * size);
    scene.update();
    expect(matrices).toEqual(scene.views.world.slice(size * nodes[0], size * (nodes[0] + 100)));
  });
});
