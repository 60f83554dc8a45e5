// Scenes with threads beside plain twins, and workers that can be watched and made to misbehave.

import { expect, onTestFinished, vi } from "vitest";
import { Scene } from "worldmatrix";
import { watchChunks } from "../support/chunks.js";

const workerThreads = process.getBuiltinModule("node:worker_threads");

export const sleep = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

/**
 * Collects the workers that this test starts. Each first runs `prelude`, a function without a closure,
 * on `data`.
 */
export function spyOnWorkers(prelude = () => {}, data = undefined) {
  const workers = [];
  const { Worker } = workerThreads;
  class Watched extends Worker {
    constructor(source, options) {
      const call = `(${prelude})(require("node:worker_threads").workerData);`;
      super(call + source, { ...options, workerData: data });
      workers.push(this);
      this.ended = new Promise((resolve) => this.once("exit", resolve));
    }

    postMessage(message) {
      this.queue = message.queue;
      super.postMessage(message);
    }
  }
  workerThreads.Worker = Watched;
  onTestFinished(() => (workerThreads.Worker = Worker));
  return workers;
}

export async function create(options) {
  const scene = await Scene.create(options);
  onTestFinished(() => scene.dispose());
  return scene;
}

/** A plain scene, one with threads, and a count of the chunks that its workers ran. */
export async function createTwins(options, threads, onJob) {
  const watch = watchChunks(onJob);
  const threaded = await create({ ...options, threads }).finally(watch.stop);
  expect(threaded.threads).toBe(threads);
  return { plain: new Scene(options), threaded, watch };
}

export function expectSameBits(actual, expected) {
  const bytes = (values) =>
    ArrayBuffer.isView(values)
      ? Buffer.from(values.buffer, values.byteOffset, values.byteLength)
      : Buffer.from(`${values}`);
  expect(bytes(actual).equals(bytes(expected))).toBe(true);
}

/** Plays a frame of two armies, and expects each result of the second to be that of the first. */
export function expectSameFrame(frame, playPlain, playThreaded) {
  const results = [];
  playPlain(frame, (values) => results.push(values.slice()));
  playThreaded(frame, (values) => expectSameBits(values, results.shift()));
}

export function withoutGlobal(name) {
  vi.stubGlobal(name, undefined);
  onTestFinished(() => vi.unstubAllGlobals());
}
