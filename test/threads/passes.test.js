// Whatever threads share must give the bits of a plain scene.

import { expect, test } from "vitest";
import { Prefab, Scene } from "worldmatrix";
import { LEAST_SHARED } from "../../examples/demo/engines.js";
import { ARMIES, createArmy } from "../engines/army.js";
import { range, seeded, shuffled } from "../support/random.js";
import { create, createTwins, expectSameBits, expectSameFrame, sleep } from "./support.js";

const SOLID = { space: "3d", rotationMode: "quaternion" };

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
  // Too little of it is a chain for the caller to sweep alone.
  "half a chain": (i) => (i < COUNT / 2 ? 0 : i - 1),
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

test("a pass is shared from the size that the demo states", async () => {
  const { threaded, watch } = await createTwins({ capacity: LEAST_SHARED }, 2);
  threaded.createNodes(LEAST_SHARED - 2);
  threaded.update();
  expect(watch.jobs).toBe(0);
  threaded.createNodes(1);
  threaded.markAllDirty();
  threaded.update();
  expect([threaded.slotCount, watch.jobs]).toEqual([LEAST_SHARED, 1]);
});

test.each([
  ["one long chain", (i) => i - 1, 0],
  ["chains of a thousand", (i) => (i % 1000 ? i - 1 : 0), 6],
])("whether %s is shared never depends on earlier updates", async (_, parentOf, jobs) => {
  const { threaded, watch } = await createTwins({ capacity: COUNT }, 2);
  threaded.createNodes(COUNT);
  for (let i = COUNT; i > 1; i--) threaded.reparent(i, parentOf(i));
  for (let frame = 1; frame <= 6; frame++) {
    threaded.root.x = frame;
    threaded.update();
  }
  expect(watch.jobs).toBe(jobs);
});

test("the largest scene works too", async () => {
  const scene = await create({ capacity: 4_000_000, threads: 2, ...SOLID });
  scene.instantiate(new Prefab([{ x: 1 }, { x: 2 }]), 40_000);
  scene.update();
  const xs = scene.views.world.subarray(16, 16 * 80_001).filter((_, i) => i % 32 === 28);
  expect(new Set(xs)).toEqual(new Set([3]));
  expect(scene.threads).toBe(2);
});

test("a snapshot of a threaded scene is plain memory, and opens anywhere", async () => {
  const { threaded } = await createTwins({ capacity: 10 }, 2);
  threaded.createNode({ x: 3, name: "ship" });
  const bytes = threaded.snapshot();
  expect(bytes.buffer).toBeInstanceOf(ArrayBuffer);
  expect(Scene.fromSnapshot(bytes).root.getChildByName("ship").x).toBe(3);
});
