// Scenes with threads in a page: the demo's switch, and one inside a worker.

import { expect, test } from "vitest";
import { openDemo } from "./demo-page.js";
import { openPage, textOf } from "./pages.js";
import { ISOLATION, servePage } from "./static-server.js";

test("the demo's switch starts a worker for each other core, and ends them", async () => {
  const { page, switchTo } = await openDemo();
  const threads = Math.min(await page.evaluate(() => navigator.hardwareConcurrency), 8);
  await switchTo("threads");
  expect(await textOf(page, "#engine-note")).toContain("Threads: 1");
  await expect.poll(() => page.workers().length).toBe(threads - 1);
  await switchTo("worldmatrix");
  await expect.poll(() => page.workers().length).toBe(0);
});

test("without isolation headers, the demo says why it runs on one", async () => {
  const { page } = await openDemo({ engine: "threads", server: "plain" });
  expect(await textOf(page, "#engine-note")).toContain("Threads: 1, for want of isolation headers");
});

const PAGE_AND_WORKER = `
import { Scene } from "/dist/index.js";
import { FramePublisher, FrameReader } from "/dist/worker.js";

if (globalThis.document) {
  const worker = new Worker("/main.js", { type: "module" });
  const told = new Promise((resolve) =>
    worker.addEventListener("message", ({ data }) => data.threads && resolve(data.threads)),
  );
  const { matrices } = await new FrameReader(worker).next();
  const result = [await told, matrices[6 * 100_000 + 4]];
  document.body.appendChild(document.createElement("output")).value = result.join();
} else {
  const scene = await Scene.create({ capacity: 100_000, threads: 3 });
  scene.createNodes(100_000, { x: 2 });
  scene.root.x = 40;
  new FramePublisher(scene, self).publish();
  postMessage({ threads: scene.threads });
}`;

test("a threaded scene inside a worker publishes its frames", async () => {
  const page = await openPage(await servePage(PAGE_AND_WORKER, ISOLATION));
  expect(await textOf(page, "output")).toBe("3,42");
});

// A page cannot sleep, so it waits for a worker in a way of its own.
const stalling = (fate) => `
import { Scene } from "/dist/index.js";

const PRELUDE = \`const { Instance } = WebAssembly;
WebAssembly.Instance = function (module, imports) {
  const { runChunk } = new Instance(module, imports).exports;
  let calls = 0;
  return { exports: { runChunk(...args) { if (calls++ === 0) ${fate}; runChunk(...args); } } };
};\`;
globalThis.Blob = class extends Blob {
  constructor(parts, options) {
    super([PRELUDE, ...parts], options);
  }
};
const scene = await Scene.create({ capacity: 100_000, threads: 2 });
scene.createNodes(100_000, { x: 2 });
let result = 0;
try {
  for (let frame = 1, longest = 0; longest < 1400; frame++) {
    scene.root.x = frame;
    const start = Date.now();
    scene.update();
    longest = Date.now() - start;
    const { world } = scene.views;
    for (let i = 1; i <= 100_000; i++) if (world[6 * i + 4] !== frame + 2) result++;
  }
  result = [result, scene.threads];
} catch ({ code }) {
  result = [code, scene.disposed];
}
document.body.appendChild(document.createElement("output")).value = result;`;

test.each([
  [
    "waits for a worker that stalls",
    "for (const end = Date.now() + 1500; Date.now() < end; )",
    "0,2",
  ],
  ["ends the scene of a worker that traps", 'throw new Error("a trap")', "DISPOSED,true"],
])("a page %s", async (_, fate, result) => {
  const page = await openPage(await servePage(stalling(fate), ISOLATION));
  expect(await textOf(page, "output")).toBe(result);
});
