// Scenes with threads in a page: the demo's switch, and one inside a worker.

import { expect, test } from "vitest";
import { openDemo } from "./demo-page.js";
import { openPage, textOf } from "./pages.js";
import { ISOLATION, servePage } from "./static-server.js";

test("the demo's switch starts a worker for each other core, and ends them", async () => {
  const { page, switchTo } = await openDemo();
  const threads = Math.min(await page.evaluate(() => navigator.hardwareConcurrency), 8);
  await switchTo("threads");
  expect(await textOf(page, "#engine-note")).toContain(`Threads: ${threads}.`);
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

// A page cannot sleep, so it waits for a dead worker in a way of its own.
const DYING = `
import { Scene } from "/dist/index.js";

const FATAL = \`WebAssembly.Instance = function () {
  return { exports: { runChunk() { throw new Error("a trap"); } } };
};\`;
globalThis.Blob = class extends Blob {
  constructor(parts, options) {
    super([FATAL, ...parts], options);
  }
};
const scene = await Scene.create({ capacity: 100_000, threads: 2 });
scene.createNodes(100_000, { x: 2 });
let wrong = 0;
for (let frame = 1; scene.threads === 2; frame++) {
  scene.root.x = frame;
  scene.update();
  for (let i = 1; i <= 100_000; i++) if (scene.views.world[6 * i + 4] !== frame + 2) wrong++;
}
document.body.appendChild(document.createElement("output")).value = wrong;`;

test("a worker that dies with work neither hangs the page nor leaves a wrong matrix", async () => {
  const page = await openPage(await servePage(DYING, ISOLATION));
  expect(await textOf(page, "output")).toBe("0");
});
