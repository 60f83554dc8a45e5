import { execFile } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { receiveMessageOnPort, Worker } from "node:worker_threads";
import { describe, expect, onTestFinished, test } from "vitest";
import { FrameReader } from "worldmatrix/worker";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

async function runNode(script, ...args) {
  const options = { timeout: 60_000 };
  return (await promisify(execFile)(process.execPath, [path(script), ...args], options)).stdout;
}

function startPublisher(options) {
  const progress = new Int32Array(new SharedArrayBuffer(4));
  const worker = new Worker(path("frames/publisher.js"), {
    workerData: { ...options, progress },
    transferList: options.port ? [options.port] : [],
  });
  onTestFinished(() => worker.terminate());
  /** Blocks this thread, and so its event loop, until that many frames have been published. */
  const stallUntil = (tick) => {
    const deadline = Date.now() + 60_000;
    while (Atomics.load(progress, 0) < tick && Date.now() < deadline) {
      Atomics.wait(progress, 0, Atomics.load(progress, 0), 2);
    }
  };
  return { worker, progress, stallUntil, exited: once(worker, "exit") };
}

function checkWhole({ tick, count, matrices, colors, columns }) {
  if (matrices.length !== count * 6) throw new Error(`frame ${tick} has the wrong length`);
  for (let i = 4; i < matrices.length; i += 6) {
    if (matrices[i] !== tick) throw new Error(`frame ${tick} holds part of frame ${matrices[i]}`);
  }
  for (let i = 0; colors && i < count; i++) {
    if (256 * colors[4 * i + 1] + colors[4 * i + 2] !== tick || columns[0][i] !== tick)
      throw new Error(`frame ${tick} holds another's colours or columns`);
  }
}

/** Reads to the end of the stream, checking every frame. Returns the last. */
async function readAll(reader) {
  let last = null;
  for (let frame; (frame = await reader.next()); last = frame) {
    if (last && frame.tick <= last.tick) throw new Error(`${frame.tick} came after ${last.tick}`);
    checkWhole(frame);
  }
  return last;
}

describe.each(["shared", "transfer"])("%s transport", (transport) => {
  test.each([true, false])(
    "10,000 frames flat out are never torn or older (publisher yields: %s)",
    async (yields) => {
      const { worker, exited } = startPublisher({ transport, frameCount: 10_000, yields });
      expect((await readAll(new FrameReader(worker))).tick).toBe(10_000);
      expect(await exited).toEqual([0]);
    },
  );

  test("frames stay whole while the scene grows", async () => {
    const { worker } = startPublisher({ transport, frameCount: 500, growBy: 100 });
    expect(await readAll(new FrameReader(worker))).toMatchObject({ tick: 500, count: 50_501 });
  });

  test("colours and columns are never torn, flat out and while the scene grows", async () => {
    const options = { transport, frameCount: 3000, growBy: 1, packs: true };
    const { tick, colors, columns } = await readAll(
      new FrameReader(startPublisher(options).worker),
    );
    expect([tick, colors.length, columns[0].length]).toEqual([3000, 4 * 3500, 3500]);
  });

  test("a stalled reader keeps its frame, and little queues up for it", async () => {
    const { port1, port2 } = new MessageChannel();
    const { progress, stallUntil } = startPublisher({ transport, port: port1 });
    const reader = new FrameReader(port2);
    const frame = await reader.next();
    stallUntil(Atomics.load(progress, 0) + 3000);
    checkWhole(frame);

    let queuedCount = 0;
    while (receiveMessageOnPort(port2)) queuedCount++;
    expect(queuedCount).toBeLessThan(10);
  });

  test("a worker terminated in mid-publish leaves the last frame whole", async () => {
    // Frames this large keep the worker inside publish() nearly all the time.
    for (let round = 0; round < 3; round++) {
      const { worker, stallUntil } = startPublisher({ transport, nodeCount: 100_000 });
      const reader = new FrameReader(worker);
      await reader.next();
      stallUntil(20);
      worker.terminate();
      await readAll(reader);
      expect(reader.closed).toBe(true);
      expect(() => checkWhole(reader.latest())).not.toThrow();
    }
  });

  test("a reader created after the last frame still gets it, and can end the worker", async () => {
    const { worker, stallUntil, exited } = startPublisher({
      transport,
      frameCount: 20,
      ending: "none",
    });
    stallUntil(20);
    await sleep(20);
    const reader = new FrameReader(worker);
    await expect.poll(() => reader.latest()?.tick, { timeout: 30_000, interval: 5 }).toBe(20);
    reader.close();
    expect(await exited).toEqual([0]);
    expect(await new FrameReader(worker).next()).toBeNull();
  });

  test("a disposed scene ends the stream and the worker", async () => {
    const options = { transport, frameCount: 30, yields: false, ending: "dispose" };
    const { worker, exited } = startPublisher(options);
    expect((await readAll(new FrameReader(worker))).tick).toBe(30);
    expect(await exited).toEqual([0]);
  });

  test.each(["publisher", "reader"])("the process exits once the %s has closed", async (side) => {
    expect(await runNode("frames/exits.js", transport, side)).toBe("ended\n");
  });
});

test("over shared memory neither side needs its event loop", async () => {
  const { worker, stallUntil, exited } = startPublisher({ transport: "shared", yields: false });
  stallUntil(1);
  await sleep(20);
  const reader = new FrameReader(worker);
  let { tick } = await reader.next();
  const end = tick + 10_000;
  while (tick < end) {
    const frame = reader.latest();
    if (frame.tick < tick) throw new Error(`${frame.tick} came after ${tick}`);
    checkWhole(frame);
    tick = frame.tick;
  }
  reader.close();
  expect(await exited).toEqual([0]);
});

test("the example runs, and its input reaches the worker", async () => {
  const args = ["--import", "./scripts/typescript.js", "examples/worker.ts"];
  const { stdout } = await promisify(execFile)(process.execPath, args, { timeout: 60_000 });
  expect(stdout).toMatch(/turning back\n[^]*home at frame \d+/);
});
