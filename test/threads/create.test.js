import { availableParallelism } from "node:os";
import { expect, onTestFinished, test, vi } from "vitest";
import { Scene, SceneError } from "worldmatrix";
import { stampedKernel } from "../../scripts/kernel.js";
import { SIGNAL } from "../../src/threads/queue.ts";
import { expectRefusal } from "../support/expect.js";
import { create, spyOnWorkers, withoutGlobal } from "./support.js";

const wasm = new WebAssembly.Module(stampedKernel());
const hostOf = (instantiate) => ({ Memory: WebAssembly.Memory, instantiate });
const host = hostOf((imports) => WebAssembly.instantiate(wasm, imports));

function expectToWork(scene) {
  const gun = scene.createNode({ parent: scene.createNode({ y: 50, angle: 90 }), x: 10 });
  expect([scene.update(), gun.getWorldPosition().y]).toEqual([2, 60]);
}

async function expectRejection(code, options, words) {
  const error = await Scene.create(options).catch((error) => error);
  expect(error).toBeInstanceOf(SceneError);
  expect(error).toMatchObject({ code, message: expect.stringContaining(words) });
}

test("create compiles nothing synchronously, and takes the constructor's options", async () => {
  vi.resetModules();
  const fresh = await import("worldmatrix");
  const { Module, Instance } = WebAssembly;
  onTestFinished(() => Object.assign(WebAssembly, { Module, Instance }));
  const refusing = (type) => new Proxy(type, { construct: () => expect.unreachable() });
  Object.assign(WebAssembly, { Module: refusing(Module), Instance: refusing(Instance) });
  const onGrow = vi.fn();
  const scene = await fresh.Scene.create({ space: "3d", convention: "cocos2d-x", onGrow });
  Object.assign(WebAssembly, { Instance });
  expect(scene).toBeInstanceOf(fresh.Scene);
  expect(scene).toMatchObject({ space: "3d", convention: "cocos2d-x", threads: 1 });
  expectToWork(scene);
  scene.createNodes(5000);
  expect(onGrow).toHaveBeenCalledOnce();
});

test("a fixed scene without threads or a host can still reserve more", async () => {
  const scene = await create({ capacity: 2 });
  scene.reserve(100);
  expect([scene.capacity, new Scene().threads]).toEqual([100, 1]);
});

test.each([1, 2, 5, "auto"])("threads: %s tells its count", async (threads) => {
  const scene = await create({ capacity: 2, threads });
  expect(scene.threads).toBe(threads === "auto" ? Math.min(availableParallelism(), 8) : threads);
  expectToWork(scene);
});

test.each([{ threads: 1 }, { threads: 2 }, { host }])("with %o it never grows", async (options) => {
  const scene = await create({ capacity: 10, ...options });
  const { views } = scene;
  const larger = new Scene();
  larger.createNodes(11);
  scene.reserve(10);
  for (const grow of [
    () => scene.reserve(11),
    () => scene.createNodes(11),
    () => scene.restore(larger.snapshot()),
  ]) {
    expect(expectRefusal("CAPACITY", grow).message).toContain(
      "give Scene.create a larger capacity",
    );
  }
  expect([scene.capacity, scene.nodeCount, scene.views === views]).toEqual([10, 0, true]);
  expectToWork(scene);
});

test.each([
  [null, "options"],
  [{ thread: 2 }, "an option"],
  [{ space: "4d" }, "space"],
  [{ threads: 2 }, "capacity"],
  [{ threads: 1 }, "capacity"],
  [{ host }, "capacity"],
  ...[0, -1, 1.5, NaN, Infinity, "2", true, null].map((threads) => [
    { capacity: 1, threads },
    "threads",
  ]),
  [{ capacity: 1, host: null }, "host"],
  [{ capacity: 1, host: { instantiate() {} } }, "host.Memory"],
  [{ capacity: 1, host: { Memory: WebAssembly.Memory } }, "host.instantiate"],
  [{ capacity: 1, host, wasm }, "wasm"],
  [{ capacity: 1, threads: 2, wasm: {} }, "wasm"],
])("create refuses %o, and starts no worker", async (options, name) => {
  const workers = spyOnWorkers();
  await expectRejection("INVALID_ARGUMENT", options, `Scene.create: ${name} must be`);
  expect(workers).toEqual([]);
});

test("only create takes threads and host", () => {
  expectRefusal("INVALID_ARGUMENT", () => new Scene({ capacity: 1, threads: 2 }));
  expectRefusal("INVALID_ARGUMENT", () => new Scene({ capacity: 1, host }));
});

test("the options are read before create returns", async () => {
  const options = { capacity: 7, threads: 2 };
  const creating = create(options);
  Object.assign(options, { capacity: -1, threads: 3 });
  expect(await creating).toMatchObject({ capacity: 7, threads: 2 });
});

test("a host may give the instance or { instance }, and is called as a method", async () => {
  const wrapping = {
    ...host,
    bytes: stampedKernel(),
    instantiate(imports) {
      return WebAssembly.instantiate(this.bytes, imports);
    },
  };
  for (const each of [host, wrapping]) expectToWork(await create({ capacity: 2, host: each }));
});

test("a host that fails, or that loads another kernel, is told so", async () => {
  const failing = hostOf(() => Promise.reject(new Error("no such file")));
  await expectRejection("WASM_UNAVAILABLE", { capacity: 1, host: failing }, "no such file");
  const bytes = stampedKernel();
  bytes.write("other", bytes.indexOf("build"));
  for (const instantiate of [(imports) => WebAssembly.instantiate(bytes, imports), () => {}]) {
    const options = { capacity: 1, host: hostOf(instantiate) };
    await expectRejection("INVALID_ARGUMENT", options, "from this package version");
  }
});

test.each([
  ["with wasm", () => ({ wasm })],
  ["with a host", () => ({ host })],
  ["without shared memory", () => withoutGlobal("SharedArrayBuffer")],
  [
    "where there are no workers",
    () => void vi.spyOn(process, "getBuiltinModule").mockReturnValue(),
  ],
  ["where each worker throws", () => void spyOnWorkers(() => JSON.parse(""))],
  ["where each worker exits", () => void spyOnWorkers(() => process.exit())],
])("%s, a scene runs on one thread and plain memory", async (_, prepare) => {
  onTestFinished(() => vi.restoreAllMocks());
  const scene = await create({ capacity: 2, threads: 3, ...prepare() });
  expect([scene.threads, scene.views.x.buffer instanceof ArrayBuffer]).toEqual([1, true]);
  expectToWork(scene);
});

test("a worker that never starts is left out", async () => {
  const secondHangs = (count) => Atomics.add(count, 0, 1) && Atomics.wait(count, 1, 0);
  const workers = spyOnWorkers(secondHangs, new Int32Array(new SharedArrayBuffer(8)));
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => vi.useRealTimers());
  const creating = create({ capacity: 2, threads: 3 });
  while (workers.length < 2 || vi.getTimerCount() > 1) await new Promise(setImmediate);
  vi.runAllTimers();
  expect((await creating).threads).toBe(2);
  await Promise.race(workers.map(({ ended }) => ended));
});

test("the workers of an idle scene are asleep, and dispose ends them", async () => {
  const workers = spyOnWorkers();
  const scene = await create({ capacity: 100_000, threads: 4 });
  scene.createNodes(100_000);
  scene.update();
  // This wakes them for a moment, and counts them.
  await expect.poll(() => Atomics.notify(workers[0].queue, SIGNAL), { timeout: 20_000 }).toBe(3);
  scene.dispose();
  scene.dispose();
  await Promise.all(workers.map(({ ended }) => ended));
  expectRefusal("DISPOSED", () => scene.threads);
});
