// Workers that are late, that stall and that die.

import { expect, onTestFinished, test } from "vitest";
import { Clip, Prefab, Skin } from "worldmatrix";
import { ARMIES, createArmy } from "../engines/army.js";
import { range, seeded } from "../support/random.js";
import { createTwins, expectSameBits, expectSameFrame, sleep, spyOnWorkers } from "./support.js";

/** Counts that a test and its workers share. */
function newSignals(...names) {
  return Object.fromEntries(names.map((name) => [name, new Int32Array(new SharedArrayBuffer(4))]));
}

function signal(count) {
  Atomics.store(count, 0, 1);
  Atomics.notify(count, 0);
}

const clip = new Clip([
  { node: 1, property: "quaternion", times: [0, 1], values: [0, 0, 0, 1, 0.6, 0, 0, 0.8] },
  { node: 2, property: "position", times: [0, 1], values: [0, 0, 0, 5, 6, 7] },
]);
const skin = new Skin({ joints: [0, 1, 2], inverseBindMatrices: range(0, 48) });

/** Each is one job, on a fresh scene. */
const JOBS = {
  sweep(scene) {
    scene.root.angle += 10;
    scene.update();
    return scene.views.world;
  },
  "cross-fade"(scene, tops) {
    clip.apply(scene, tops, tops.map(seeded(1)), {
      weight: tops.map((top) => (top % 7 ? 0.5 : 1)),
    });
    return scene.snapshot();
  },
  palette: (scene, tops) => skin.palettes(scene, tops).slice(),
  selection: (scene) => scene.pack({ cull: { x: 0, y: -1e6, width: 4e4, height: 2e6 } }).matrices,
};

/** In a worker. Once armed, it meets its fate in the first chunk that it claims. */
function sabotage({ armed, caught, released, woken, stalls }) {
  const { Instance } = WebAssembly;
  WebAssembly.Instance = function (module, imports) {
    const { exports } = new Instance(module, imports);
    const runChunk = (chunk, settled, thread) => {
      const run = () => exports.runChunk(chunk, settled, thread);
      if (!Atomics.load(armed, 0)) return run();
      // One dies before it has begun, and two before they can say that they have finished.
      if (!stalls && thread !== 2) run();
      Atomics.add(caught, 0, 1);
      if (!stalls && thread === 3) throw new Error("a trap");
      if (!stalls) process.exit();
      Atomics.wait(released, 0, 0);
      run();
      Atomics.add(woken, 0, 1);
    };
    return { exports: { runChunk } };
  };
}

/** Twins, and a check that a job gives both the same. The three workers are armed for the first. */
async function createDoomed(stalls) {
  const signals = newSignals("armed", "caught", "released", "woken");
  const workers = spyOnWorkers(sabotage, { ...signals, stalls });
  const awaitVictims = () => {
    while (signals.armed[0] && Atomics.load(signals.caught, 0) < 3) sleep(1);
  };
  const options = { capacity: 75_000, space: "3d", rotationMode: "quaternion" };
  const { plain, threaded } = await createTwins(options, 4, awaitVictims);
  const [tops] = [plain, threaded].map((scene) => {
    const prefab = new Prefab([{}, { x: 1, width: 2, height: 2 }, { parent: 1 }]);
    const made = Array.from(scene.instantiate(prefab, 25_000));
    scene.setEach(made, { x: made });
    scene.update();
    return made;
  });
  signal(signals.armed);
  const expectSame = (job) => expectSameBits(job(threaded, tops), job(plain, tops));
  return { plain, threaded, workers, signals, expectSame };
}

test.each(Object.keys(JOBS))("workers that die in a %s leave nothing wrong", async (name) => {
  const { threaded, signals, expectSame } = await createDoomed(false);
  expectSame(JOBS[name]);
  expect([signals.caught[0], threaded.threads]).toEqual([3, 1]);
  Object.values(JOBS).forEach(expectSame);
});

test("workers that are given up for dead write nothing if they come back", async () => {
  const { plain, threaded, workers, signals, expectSame } = await createDoomed(true);
  // A browser lets a worker run on for a while after it has been told to end.
  for (const worker of workers) {
    const terminate = worker.terminate.bind(worker);
    onTestFinished(() => terminate());
    worker.terminate = () => {};
  }
  expectSame(JOBS["cross-fade"]);
  signal(signals.released);
  await expect.poll(() => Atomics.load(signals.woken, 0), { timeout: 20_000 }).toBe(3);
  expectSameBits(threaded.snapshot(), plain.snapshot());
  Object.values(JOBS).forEach(expectSame);
});

test("workers that are slow to wake hold up no frame, and join in later", async () => {
  const oversleep = ({ alarm }) => {
    const { wait } = Atomics;
    Atomics.wait = (...args) => (wait(alarm, 0, 0), wait(...args));
  };
  const signals = newSignals("alarm");
  spyOnWorkers(oversleep, signals);
  const { plain, threaded, watch } = await createTwins(ARMIES[1], 3, () => sleep(10));
  const plays = [plain, threaded].map(createArmy);
  expectSameFrame(1, ...plays);
  // One that had not yet gone to sleep may have helped at first.
  watch.byWorkers = 0;
  expectSameFrame(2, ...plays);
  expect(watch.byWorkers).toBe(0);
  signal(signals.alarm);
  expectSameFrame(3, ...plays);
  expect([threaded.threads, watch.byWorkers > 0]).toEqual([3, true]);
});

test("workers that are ended at any moment leave nothing wrong", async () => {
  const workers = spyOnWorkers();
  const endOne = (job) => job % 3 === 0 && workers[job / 3 - 1]?.terminate();
  const { plain, threaded } = await createTwins(ARMIES[1], 8, endOne);
  const plays = [plain, threaded].map(createArmy);
  for (let frame = 1; frame <= 3; frame++) expectSameFrame(frame, ...plays);
  await Promise.all(workers.map(({ ended }) => ended));
  expect(threaded.threads).toBe(1);
  expectSameFrame(4, ...plays);
});
