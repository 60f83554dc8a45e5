// The built package with threads, in processes and workers of its own.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { expect, onTestFinished, test } from "vitest";
import { FrameReader } from "worldmatrix/worker";
import { expectedOn, hashesOn } from "../engines/threaded.js";

function run(code, ...flags) {
  const program = `import { Scene } from "worldmatrix"; ${code}`;
  const options = { encoding: "utf8", timeout: 60_000 };
  const args = [...flags, "--input-type=module", "--eval", program];
  return execFileSync(process.execPath, args, options).trim();
}

test.each([1, 2, 3, 8])("the pinned hashes hold on %i threads", async (threads) => {
  expect(await hashesOn(threads)).toEqual(expectedOn(threads));
});

test("a scene's workers never keep Node alive", () => {
  const code = `
    globalThis.scene = await Scene.create({ capacity: 100_000, threads: 3 });
    scene.createNodes(100_000);
    console.log([scene.update(), scene.threads].join());`;
  expect(run(code)).toBe("100000,3");
});

test("the workers of a scene that was dropped without dispose are ended", () => {
  const code = `
    let ended = 0;
    process.on("worker", (worker) => worker.on("exit", () => ended++));
    await Scene.create({ capacity: 10, threads: 3 }).then(() => {});
    while (ended < 2) await new Promise((resolve) => setTimeout(resolve, 10, gc()));
    console.log("ended");`;
  expect(run(code, "--expose-gc")).toBe("ended");
});

test("where Node's permissions forbid workers, a scene runs on one thread", () => {
  const known = process.allowedNodeEnvironmentFlags.has("--permission");
  const flags = [known ? "--permission" : "--experimental-permission", "--allow-fs-read=*"];
  const code = "console.log(`${(await Scene.create({ capacity: 10, threads: 3 })).threads}`)";
  expect(run(code, "--no-warnings", ...flags)).toBe("1");
});

test.each(["shared", "transfer"].flatMap((transport) => [false, true].map((p) => [transport, p])))(
  "a threaded scene in a worker publishes by %s, packed: %s",
  async (transport, packs) => {
    const count = 100_000;
    const { port1: port, port2 } = new MessageChannel();
    const worker = new Worker(new URL("threads/publishing.js", import.meta.url), {
      workerData: { port, transport, count, packs },
      transferList: [port],
    });
    const reader = new FrameReader(port2);
    onTestFinished(() => (reader.close(), worker.terminate()));
    const [[threads], frame] = await Promise.all([once(worker, "message"), reader.next()]);
    const last = packs ? count - 1 : count;
    expect([threads, frame.matrices[6 * last + 4]]).toEqual([3, 42]);
    if (packs) expect([...frame.colors.subarray(4 * last)]).toEqual([16, 32, 48, 255]);
  },
);
