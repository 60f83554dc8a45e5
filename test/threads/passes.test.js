// Whatever threads share must give the bits of a plain scene.

import { expect, test } from "vitest";
import { Clip, Prefab, Scene, Skin } from "worldmatrix";
import { ARMIES, createArmy } from "../engines/army.js";
import { range, seeded, shuffled } from "../support/random.js";
import { create, createTwins, expectSameBits, expectSameFrame, sleep } from "./support.js";

const SOLID = { space: "3d", rotationMode: "quaternion" };
const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];

/** In every other job the caller falls behind, so that workers run chunks whose parents are not done. */
const lagging = (job) => job % 2 && sleep(5);

test.each(ARMIES.flatMap((options) => [2, 5].map((threads) => [options, threads])))(
  "an army of %o on %i threads",
  async (options, threads) => {
    const { plain, threaded, watch } = await createTwins(options, threads, lagging);
    const plays = [plain, threaded].map(createArmy);
    for (let frame = 1; frame <= 2; frame++) expectSameFrame(frame, ...plays);
    expectSameBits(threaded.snapshot(), plain.snapshot());
    expect(threaded.validate()).toEqual([]);
    expect([threaded.threads, watch.byWorkers > 0]).toEqual([threads, true]);
  },
);

const COUNT = 70_000;
const PARENTS = {
  flat: () => 0,
  "4-ary tree": (i) => (i - 1) >> 2,
  chain: (i) => i - 1,
  "long strides": (i) => Math.max(i - 100, 0),
  "random tree": (i, random) => Math.floor(random() * i),
};

test.each(Object.keys(PARENTS).flatMap((shape) => ["in order", "shuffled"].map((o) => [shape, o])))(
  "a %s, %s, that is marked, relinked and rolled back",
  async (shape, order) => {
    const space = order === "shuffled" ? "3d" : "2d";
    const { plain, threaded, watch } = await createTwins({ capacity: COUNT, space }, 3, lagging);
    const steps = [plain, threaded].map(function* (scene) {
      const random = seeded(1);
      const slots = range(1, COUNT + 1);
      const at = order === "shuffled" ? shuffled(slots, random) : slots;
      scene.createNodes(COUNT, { x: 0.5, angle: 1 });
      const flat = scene.snapshot();
      for (let i = COUNT; --i > 0;) scene.reparent(at[i], at[PARENTS[shape](i, random)]);
      const grown = scene.snapshot();
      yield;
      for (const share of [0, 0.002, 0.3, 0.002]) {
        const marked = share ? at.filter(() => random() < share) : [at[0]];
        scene.setEach(marked, { y: marked.map(random) });
        yield;
      }
      for (const saved of [flat, grown]) {
        scene.restore(saved);
        scene.root.angle = 30;
        yield;
      }
    });
    while (steps.every((each) => !each.next().done)) {
      expect(threaded.update()).toBe(plain.update());
      expectSameBits(threaded.views.world, plain.views.world);
      expectSameBits(threaded.changedIndices(), plain.changedIndices());
    }
    expect([threaded.threads, watch.byWorkers > 0]).toEqual([3, true]);
  },
);

test("small scenes and few changes wake no worker", async () => {
  const { threaded, watch } = await createTwins({ capacity: 200_000 }, 2);
  threaded.createNodes(1000);
  threaded.update();
  expect(watch.jobs).toBe(0);
  threaded.createNodes(199_000);
  threaded.update();
  threaded.markEach(range(0, 2000).map((i) => 1 + 100 * i));
  expect([threaded.update(), watch.jobs]).toEqual([2000, 1]);
});

test("a clip of the tops alone leaves their neighbours be, in a list longer than the scene", async () => {
  const { plain, threaded, watch } = await createTwins({ capacity: COUNT }, 4, lagging);
  const clip = new Clip([{ node: 0, property: "x", times: [0, 1], values: [0, 100] }]);
  const all = shuffled(range(0, COUNT + 1), seeded(2));
  for (const list of [all.slice(0, 50_000), [...all, ...all.slice(0, 30_000)]]) {
    for (const scene of [plain, threaded]) {
      if (scene.nodeCount === 0) scene.createNodes(COUNT);
      clip.apply(scene, list, list.map(seeded(3)), { weight: 0.5 });
    }
    expectSameBits(threaded.views.x, plain.views.x);
  }
  expect(watch.byWorkers).toBeGreaterThan(0);
});

test("a clip of many tracks and keys, on instances larger than a chunk", async () => {
  const size = 5000;
  const { plain, threaded } = await createTwins({ capacity: 8 * size, ...SOLID }, 3, lagging);
  const random = seeded(4);
  const times = range(0, 30);
  const trackOf = (node) => ({
    node: 49 * node,
    property: "quaternion",
    times,
    values: range(0, 120).map(random),
  });
  const clip = new Clip(range(0, 100).map(trackOf));
  const prefab = new Prefab(range(0, size).map(() => ({})));
  for (const scene of [plain, threaded]) {
    const tops = scene.instantiate(prefab, 8);
    const list = range(0, 1000).map((i) => tops[i % 8]);
    clip.apply(
      scene,
      list,
      list.map((_, i) => i / 7),
      { weight: 0.25 },
    );
  }
  expectSameBits(threaded.snapshot(), plain.snapshot());
});

test("each Skin's palettes last until its own next call, however many and long they are", async () => {
  const { plain, threaded } = await createTwins({ capacity: 60_000, ...SOLID }, 3, lagging);
  const prefab = new Prefab([{}, { x: 1 }, { parent: 1, y: 2 }]);
  const [tops] = [plain, threaded].map((scene) => {
    const made = Array.from(scene.instantiate(prefab, 20_000));
    scene.setEach(made, { z: made });
    return made;
  });
  const skinOf = (size) => {
    const joints = range(0, size);
    const inverseBindMatrices = joints.flatMap((k) => IDENTITY.map((value) => value * (k + 1)));
    return new Skin({ joints: joints.map((k) => k % 3), inverseBindMatrices });
  };
  // Together they need more than the scene's room, and the last is written in two parts.
  const sizes = [1, 2, 3, 3, 300];
  const [ours, theirs] = [sizes.map(skinOf), sizes.map(skinOf)];
  const [actual, expected] = [[], []];
  const random = seeded(5);
  for (let step = 0; step < 60; step++) {
    const k = Math.floor(random() * sizes.length);
    const list = tops.slice(0, (random() * Math.min(step, 20) * 1000) / Math.ceil(sizes[k] / 3));
    const out = step % 5 ? undefined : new Float32Array(16 * sizes[k] * list.length + 16);
    actual[k] = ours[k].palettes(threaded, list, out);
    expected[k] = theirs[k].palettes(plain, list);
    if (out) expect(actual[k].buffer).toBe(out.buffer);
    actual.forEach((each, i) => expectSameBits(each, expected[i]));
  }
});

test("the largest scene works too, whose last addresses are above 2 GB", async () => {
  const scene = await create({ capacity: 4_000_000, threads: 2, ...SOLID });
  const tops = scene.instantiate(new Prefab([{ x: 1 }, { x: 2 }]), 40_000);
  const skin = new Skin({ joints: [1], inverseBindMatrices: IDENTITY });
  const palettes = skin.palettes(scene, tops);
  expect(palettes.byteOffset).toBeGreaterThan(2 ** 31);
  expect(new Set(palettes.filter((_, i) => i % 16 === 12))).toEqual(new Set([3]));
  expect(scene.threads).toBe(2);
});

test("a snapshot of a threaded scene is plain memory, and opens anywhere", async () => {
  const { threaded } = await createTwins({ capacity: 10 }, 2);
  threaded.createNode({ x: 3, name: "ship" });
  const bytes = threaded.snapshot();
  expect(bytes.buffer).toBeInstanceOf(ArrayBuffer);
  expect(Scene.fromSnapshot(bytes).root.getChildByName("ship").x).toBe(3);
});
