// Workers that are late, that stall and that die.

import { expect, onTestFinished, test, vi } from "vitest";
import { ARMIES, createArmy } from "../engines/army.js";
import { expectRefusal } from "../support/expect.js";
import { createTwins, expectSameBits, expectSameFrame, sleep, spyOnWorkers } from "./support.js";

/** Counts that a test and its workers share. */
function newSignals(...names) {
  return Object.fromEntries(names.map((name) => [name, new Int32Array(new SharedArrayBuffer(4))]));
}

function signal(count) {
  Atomics.store(count, 0, 1);
  Atomics.notify(count, 0);
}

/** In a worker. It meets its fate in the first chunk that it takes. */
function sabotage({ caught, released, fate }) {
  const { Instance } = WebAssembly;
  WebAssembly.Instance = function (module, imports) {
    const { exports } = new Instance(module, imports);
    const runChunk = (chunk, finished) => {
      if (!Atomics.exchange(caught, 0, 1)) {
        if (fate === "traps") throw new Error("a trap");
        if (fate === "exits") process.exit();
        Atomics.wait(released, 0, 0, fate === "stalls" ? 1500 : Infinity);
      }
      exports.runChunk(chunk, finished);
    };
    return { exports: { runChunk } };
  };
}

/** Twins of many stale nodes. A worker of one of them takes a chunk of its next update. */
async function createDoomed(fate) {
  const signals = newSignals("caught", "released");
  const workers = spyOnWorkers(sabotage, { ...signals, fate });
  const awaitVictim = () => {
    while (!Atomics.load(signals.caught, 0)) sleep(1);
  };
  const twins = await createTwins({ capacity: 75_000 }, 3, awaitVictim);
  for (const scene of [twins.plain, twins.threaded]) scene.createNodes(75_000, { x: 1, angle: 5 });
  return { ...twins, workers, signals };
}

/** Calls `onPause` in place of each of the caller's pauses, with their count. */
function replacePauses(onPause) {
  const { wait } = Atomics;
  let pauses = 0;
  onTestFinished(() => vi.restoreAllMocks());
  vi.spyOn(Atomics, "wait").mockImplementation((...args) =>
    args[2] === 0 ? wait(...args) : onPause(++pauses, () => wait(...args)),
  );
}

test("a call waits for a worker that stalls, which then stays in the team", async () => {
  const { plain, threaded } = await createDoomed("stalls");
  expect(threaded.update()).toBe(plain.update());
  expectSameBits(threaded.views.world, plain.views.world);
  expect(threaded.threads).toBe(3);
});

test("a machine that sleeps for an hour in the middle of a call breaks nothing", async () => {
  const { plain, threaded, signals } = await createDoomed("hangs");
  vi.useFakeTimers({ toFake: ["Date", "performance", "hrtime"] });
  onTestFinished(() => vi.useRealTimers());
  replacePauses((count, pause) => {
    if (count === 1) vi.advanceTimersByTime(3_600_000);
    if (count === 20) signal(signals.released);
    pause();
  });
  expect(threaded.update()).toBe(plain.update());
  expectSameBits(threaded.views.world, plain.views.world);
  expect(threaded.threads).toBe(3);
});

test.each(["traps", "exits", "hangs"])(
  "a worker that %s with work ends the scene",
  async (fate) => {
    const { threaded, workers } = await createDoomed(fate);
    const { root } = threaded;
    // A trap needs none of the ten seconds.
    if (fate !== "traps") replacePauses(() => {});
    const { message } = expectRefusal("DISPOSED", () => threaded.update());
    expect(message).toContain("a worker thread failed or stopped");
    expect(threaded.disposed).toBe(true);
    expectRefusal("DISPOSED", () => root.x);
    await Promise.all(workers.map(({ ended }) => ended));
  },
);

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

test("workers that end between calls are left out", async () => {
  const workers = spyOnWorkers();
  const { plain, threaded } = await createTwins(ARMIES[1], 3);
  const plays = [plain, threaded].map(createArmy);
  for (const [i, worker] of workers.entries()) {
    await worker.terminate();
    expect(threaded.threads).toBe(2 - i);
    expectSameFrame(i + 1, ...plays);
  }
});
