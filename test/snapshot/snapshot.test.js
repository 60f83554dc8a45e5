import { readFileSync } from "node:fs";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Scene } from "worldmatrix";
import { expectClose, expectRefusal, expectSameBytes } from "../support/expect.js";
import { range, seeded } from "../support/random.js";
import { defaults, SPACES } from "../support/reference.js";
import { sampleScene } from "../support/sample-scene.js";
import { edited, editedFormat1, repairChecksum } from "../support/snapshot-file.js";

const fixture = (name) =>
  readFileSync(new URL(`../fixtures/snapshot-${name}.bin`, import.meta.url));

/** All that a program can see of a scene. */
function observe(scene) {
  const nodes = range(0, scene.slotCount).map((index) => {
    if (!scene.isAlive(index)) return null;
    const node = scene.node(index);
    const props = Object.keys(defaults("creator")).map((name) => node[name]);
    const children = node.children.map((child) => child.index);
    return [node.handle, node.parent?.index, children, props, node.getWorldMatrix()];
  });
  return [scene.convention, scene.space, scene.nodeCount, nodes, [...scene.drawOrder()]];
}

/** Random edits that use the free slots, and may grow the scene. */
function play(scene, seed, steps) {
  const random = seeded(seed);
  const pick = (count) => Math.floor(random() * count);
  for (let step = 0; step < steps; step++) {
    const index = 1 + pick(scene.slotCount);
    const parent = scene.isAlive(index) ? index : 0;
    const choice = pick(6);
    if (choice === 0) scene.spawn(pick(9), { parent, x: pick(50), angle: pick(360) });
    else if (choice === 1) scene.createNodes(pick(9), { parent, skewX: pick(20) });
    else if (choice === 2 && parent > 0) scene.despawn([index]);
    else if (choice === 3) scene.node(parent).set({ zIndex: pick(3), rotationSkewY: pick(9) });
    else if (choice === 4 && parent > 0) scene.reparent(index, pick(2) - 1);
    else scene.update();
  }
  return scene;
}

describe.each(SPACES)("in %s", (space) => {
  test("a file of format 1 opens whole", () => {
    const bytes = fixture(`1-${space}`);
    const scene = Scene.fromSnapshot(bytes);
    expect(observe(scene)).toEqual(observe(sampleScene(space)));
    expect([scene.handleOf(1), scene.handleOf(2)]).toEqual([4_194_305, 8_388_610]);
    expect(scene.node(4)).toMatchObject({ visible: false, rotationSkewY: Math.fround(0.3) });
    expectClose(
      scene.node(6).getWorldMatrix(),
      [1, 0.5, 0, 0, 0, 2, 0, 0, 0, 0, 1, 0, 8, -2, 0, 1],
    );
    expect([...scene.spawn(3)].map((index) => scene.handleOf(index))).toEqual([
      8_388_615, 8_388_617, 4_194_314,
    ]);
  });

  test.each([1, 2, 3, 4])(
    "the same calls give the same scene after a restore (seed %d)",
    (seed) => {
      const original = play(sampleScene(space), seed, 200);
      const bytes = original.snapshot();
      const copies = [
        Scene.fromSnapshot(bytes),
        Scene.fromSnapshot(bytes, { capacity: 30_000 }),
        sampleScene(space),
        play(sampleScene(space), seed + 10, 1500),
      ];
      for (const copy of copies.slice(2)) copy.restore(bytes);
      for (const copy of copies) {
        expect(copy.update()).toBe(copy.nodeCount + 1);
        expectSameBytes(copy.snapshot(), bytes);
        expect(observe(copy)).toEqual(observe(original));
      }
      play(original, 99, 200).update();
      for (const copy of copies) {
        play(copy, 99, 200).update();
        expect(observe(copy)).toEqual(observe(original));
        expect(copy.views.world.every((value, i) => value === (original.views.world[i] ?? 0))).toBe(
          true,
        );
      }
    },
  );

  test("every truncation and every changed byte is refused", () => {
    const scene = sampleScene(space);
    const bytes = scene.snapshot();
    for (let i = 0; i < bytes.length; i++) {
      expectRefusal("BAD_SNAPSHOT", () => scene.restore(bytes.subarray(0, i)));
      expectRefusal("BAD_SNAPSHOT", () => scene.restore(bytes.with(i, bytes[i] ^ (1 << (i % 8)))));
    }
    expectRefusal("BAD_SNAPSHOT", () => scene.restore(Uint8Array.of(...bytes, 0)));
    expectSameBytes(scene.snapshot(), bytes);
  });

  test("damage behind a repaired checksum is refused, or gives a sound scene", () => {
    const random = seeded(11);
    const scene = sampleScene(space);
    const good = scene.snapshot();
    const values = [0, 1, 2, 3, 8, 9, 10, -1, -2, 2 ** 31 - 1, 2 ** 31, 0x7fc00000, 4_000_001];
    const outcomes = { refused: 0, opened: 0 };
    for (let run = 0; run < 4000; run++) {
      const bytes = good.slice();
      const words = new Int32Array(bytes.buffer);
      for (let hits = 1 + (run % 2); hits > 0; hits--) {
        const value = run % 5 ? values[Math.floor(random() * values.length)] : random() * 2 ** 32;
        words[Math.floor(random() ** 2 * words.length)] = value;
      }
      try {
        scene.restore(repairChecksum(bytes));
      } catch (error) {
        expect(error.code, error.stack).toBe("BAD_SNAPSHOT");
        expectSameBytes(scene.snapshot(), good);
        outcomes.refused++;
        continue;
      }
      outcomes.opened++;
      expect(scene.update()).toBe(scene.nodeCount + 1);
      expect(scene.pack().count).toBeLessThanOrEqual(scene.drawOrder().length);
      scene.restore(play(scene, run, 10).snapshot());
      scene.destroyNodes(1, scene.capacity);
      expect([scene.nodeCount, scene.root.childCount]).toEqual([0, 0]);
      scene.restore(good);
    }
    expect(Math.min(outcomes.refused, outcomes.opened)).toBeGreaterThan(500);
  });
});

const BAD_FORMAT_1 = [
  ["a cycle", ({ parent }) => (parent[8] = 4), /parent/],
  ["its own parent", ({ parent }) => (parent[6] = 6), /parent/],
  ["a parent out of range", ({ parent }) => (parent[6] = 1000), /parent/],
  ["a free parent", ({ parent }) => (parent[6] = 7), /parent/],
  ["a parent for the root", ({ parent }) => (parent[0] = 5), /parent/],
  ["a node listed twice", ({ nodes }) => (nodes[2] = nodes[1]), /twice/],
  ["a count larger than the data", (_, header) => header.setUint32(16, 4_000_000, true), /entries/],
  ["a count over the limit", (_, header) => header.setUint32(16, 2 ** 32 - 1, true), /slots/],
  ["a newer format", (_, header) => header.setUint32(4, 3, true), /upgrade/],
  ["a foreign file", (_, header) => header.setUint32(0, 0x474e5089, true), /not a worldmatrix/],
  ["a negative generation", ({ generation }) => (generation[1] = -1), /generation/],
  ["a zIndex of NaN", ({ zIndex }) => (zIndex[1] = NaN), /zIndex/],
  ["an arrival in the future", ({ arrival }) => (arrival[1] = 1e9), /arrival/],
  [
    "a transform for a free slot",
    ({ additionalIndices }) => (additionalIndices[0] = 7),
    /hasAdditional/,
  ],
];
const BAD_FORMAT_2 = [
  ["a parent that comes later", ({ parents, nodes }) => (parents[1] = nodes[2]), /parent/],
  ["a parent out of range", ({ parents }) => (parents[2] = 1000), /parent/],
  ["a parent for the root", ({ parents }) => (parents[0] = 5), /parent/],
  ["a node listed twice", ({ nodes }) => (nodes[2] = nodes[1]), /twice/],
  ["a count larger than the data", (_, header) => header.setUint32(16, 4_000_000, true), /entries/],
  ["no tree", (sections) => delete sections.nodes, /nodes is missing/],
  ["an unknown section", (sections) => (sections.warp = new Int8Array(1)), /"warp".*upgrade/],
  ["a section of another type", (sections) => (sections.x = new Int8Array(1)), /x has the wrong/],
  ["a short section", (sections) => (sections.x = sections.x.subarray(1)), /x cannot have/],
  ["a zIndex of NaN", ({ zIndex }) => (zIndex[1] = NaN), /zIndex/],
  ["a negative radius", (sections) => (sections.cullRadius = Float32Array.of(-1)), /cullRadius/],
  ["an arrival in the future", ({ arrival }) => (arrival[1] = 1e9), /arrival/],
  ["an instance past the end", (sections) => (sections.member = Int32Array.of(99)), /member/],
  ["a name that is not there", (sections) => (sections.name = Int32Array.of(1)), /name/],
  ["names that are no list", (sections) => (sections.names = Uint16Array.of(123)), /names/],
  ["a hidden free slot", ({ hidden }) => (hidden[0] = 7), /hidden/],
  ["a missing matrix", (sections) => delete sections.additional, /additional is missing/],
];

test.each([
  ...BAD_FORMAT_1.map(([name, edit, message]) => [name, 1, edit, message]),
  ...BAD_FORMAT_2.map(([name, edit, message]) => [name, 2, edit, message]),
])("%s in format %d is BAD_SNAPSHOT, before any large allocation", (_, format, edit, message) => {
  const bytes =
    format === 1
      ? editedFormat1(fixture("1-2d"), edit)
      : edited(sampleScene("2d").snapshot(), edit);
  const { Memory } = WebAssembly;
  const pages = [];
  WebAssembly.Memory = function (limits) {
    pages.push(limits.initial);
    return new Memory(limits);
  };
  onTestFinished(() => void (WebAssembly.Memory = Memory));
  const error = expectRefusal("BAD_SNAPSHOT", () =>
    Scene.fromSnapshot(bytes, { capacity: 4_000_000 }),
  );
  expect(error.message).toMatch(message);
  expect(Math.max(0, ...pages)).toBeLessThan(10);
});

test.each([0, 1, 2, 3, 2000, 2002, 2004, 9000])("the checksum of %d nodes is Adler-32", (count) => {
  const scene = new Scene();
  scene.createNodes(count);
  // Bytes of 255 make the sums as large as they can be.
  for (const { buffer, byteOffset } of [scene.views.x, scene.views.y]) {
    new Uint8Array(buffer, byteOffset + 4, 4 * count).fill(255);
  }
  expectSameBytes(repairChecksum(scene.snapshot()), scene.snapshot());
});

test("another convention or space is BAD_SNAPSHOT, and too small a capacity is CAPACITY", () => {
  const bytes = sampleScene("2d").snapshot();
  for (const options of [{ space: "3d" }, { convention: "cocos2d-x" }]) {
    expectRefusal("BAD_SNAPSHOT", () => new Scene(options).restore(bytes));
    expectRefusal("BAD_SNAPSHOT", () => Scene.fromSnapshot(bytes, options));
  }
  const small = new Scene({ capacity: 8 });
  const node = small.createNode({ x: 3 });
  expectRefusal("CAPACITY", () => small.restore(bytes));
  expectRefusal("CAPACITY", () => Scene.fromSnapshot(bytes, { capacity: 8 }));
  expect([small.nodeCount, node.x, Scene.fromSnapshot(bytes, { capacity: 9 }).capacity]).toEqual([
    1, 3, 9,
  ]);
});

test("bytes open in any container, and a transferred buffer is refused", () => {
  const bytes = sampleScene("3d").snapshot();
  const within = (buffer, offset) => {
    new Uint8Array(buffer).set(bytes, offset);
    return new Uint8Array(buffer, offset, bytes.length);
  };
  const onGrow = vi.fn();
  for (const container of [
    Buffer.from(bytes),
    Buffer.concat([Buffer.of(1), bytes]).subarray(1),
    bytes.buffer,
    new DataView(bytes.buffer),
    within(new SharedArrayBuffer(bytes.length), 0).buffer,
    ...range(1, 9).map((offset) => within(new ArrayBuffer(bytes.length + 16), offset)),
  ]) {
    expectSameBytes(Scene.fromSnapshot(container, { capacity: 20, onGrow }).snapshot(), bytes);
  }
  expect(onGrow).not.toHaveBeenCalled();
  structuredClone(bytes, { transfer: [bytes.buffer] });
  expectRefusal("BAD_SNAPSHOT", () => Scene.fromSnapshot(bytes));
  expectRefusal("BAD_SNAPSHOT", () => Scene.fromSnapshot(bytes.buffer));
});

test("a snapshot can reuse a buffer, and has the same bytes if it does", () => {
  const scene = sampleScene("2d");
  const fresh = scene.snapshot();
  const { buffer } = new Uint8Array(fresh.length + 99).fill(0xff);
  expect(scene.snapshot(buffer).buffer).toBe(buffer);
  expectSameBytes(scene.snapshot(buffer), fresh);
  expectSameBytes(scene.snapshot(new ArrayBuffer(8)), fresh);
  for (const bad of [fresh, null, scene.views.x.buffer]) {
    expectRefusal("INVALID_ARGUMENT", () => scene.snapshot(bad));
  }
});

test("Node objects are matched by handle", () => {
  const scene = new Scene();
  const [kept, revived] = [
    scene.createNode({ x: 1, userData: "mine" }),
    scene.createNode({ userData: 2 }),
  ];
  const { root } = scene;
  const bytes = scene.snapshot();
  kept.x = 2;
  revived.destroy();
  const [usurper, later] = [scene.createNode(), scene.createNode({ x: 4 })];
  scene.update();

  scene.restore(bytes);
  expect([kept.x, kept.userData, kept.parent]).toEqual([1, "mine", root]);
  expect([revived.destroyed, usurper.destroyed, later.destroyed]).toEqual([true, true, true]);
  expect(scene.fromHandle(revived.handle)).toMatchObject({ index: 2, userData: undefined });
  expect([scene.update(), scene.changedRange]).toEqual([3, { start: 0, end: 4 }]);
  expect([[...scene.views.world.subarray(18, 24)], scene.views.parent[3]]).toEqual([
    Array(6).fill(0),
    -1,
  ]);
  expect(scene.createNode().handle).toBe(later.handle);
});

test("keepWorld leaves nothing behind that a larger snapshot would trip over", () => {
  const large = new Scene();
  large.createNodes(2000);
  large.destroyNodes(1000, 100);
  const scene = new Scene();
  const node = scene.createNode({ ignoreAnchorPointForPosition: true, rotationSkewY: 5 });
  node.setParent(scene.createNode({ x: 5 }), { keepWorld: true });
  scene.restore(large.snapshot());
  expect([...scene.spawn(100)]).toEqual(range(1000, 1100));
});

test("a NaN from a view is saved as it is", () => {
  const scene = sampleScene("2d");
  scene.views.angle[4] = NaN;
  expect(Scene.fromSnapshot(scene.snapshot()).node(4).angle).toBeNaN();
});

test("a slot is retired before its handles stop being safe integers", () => {
  const scene = Scene.fromSnapshot(
    editedFormat1(fixture("1-2d"), ({ generation }) => (generation[2] = 2 ** 31 - 2)),
  );
  const last = scene.node(2);
  expect([Number.isSafeInteger(last.handle), scene.fromHandle(last.handle)]).toEqual([true, last]);
  last.destroy();
  expect([...Scene.fromSnapshot(scene.snapshot()).spawn(3)]).toEqual([7, 9, 10]);
  expect([...scene.spawn(3)]).toEqual([7, 9, 10]);
});

test.each([2 ** 32, 2 ** 52])(
  "a file of format 1 with the arrival clock at %d goes on",
  (clock) => {
    const bytes = editedFormat1(fixture("1-2d"), (_, header) => header.setFloat64(24, clock, true));
    const [old, young] = [Scene.fromSnapshot(bytes), sampleScene("2d")];
    for (const scene of [old, young]) scene.node(3).zIndex = 1;
    expect(observe(Scene.fromSnapshot(old.snapshot()))).toEqual(observe(young));
  },
);

test.each([0, 700, 2500])(
  "ties keep their order when the arrival clock runs out after %d more ticks of it",
  (left) => {
    for (const convention of ["creator", "cocos2d-x"]) {
      const young = new Scene({ convention });
      young.createNodes(200);
      const old = Scene.fromSnapshot(
        edited(young.snapshot(), (_, header) => header.setUint32(24, 0x7e000002 - left, true)),
      );
      for (const scene of [young, old]) {
        const random = seeded(2);
        for (let i = 0; i < 1000; i++) scene.node(1 + Math.floor(random() * 200)).zIndex = i % 2;
        for (let i = 0; i < 400; i++) scene.node(1 + Math.floor(random() * 200)).zIndex = i % 2;
      }
      expect([...old.drawOrder()]).toEqual([...young.drawOrder()]);
      expect(observe(Scene.fromSnapshot(old.snapshot()))).toEqual(observe(young));
    }
  },
);
