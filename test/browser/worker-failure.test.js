import { expect, test } from "vitest";
import { openDemo, OTHER_PLANET, placeOf, PLANET, selection, SUN } from "./demo-page.js";
import { textOf } from "./pages.js";

const SCRIPT = "**/demo/worker.ts*";
const inWorker = (source) => async (demo) => {
  await demo.switchTo("worker");
  await demo.page.workers()[0].evaluate(source);
};

const FAULTS = {
  "its script did not load": async ({ page, choose }) => {
    await page.route(SCRIPT, (route) => route.abort(), { times: 1 });
    await choose("worker");
  },
  "workers are forbidden": async ({ page, choose }) => {
    await page.evaluate(() => {
      const original = Worker;
      window.Worker = function () {
        window.Worker = original;
        throw new Error("workers are forbidden");
      };
    });
    await choose("worker");
  },
  "out of memory": inWorker(`void (performance.now = () => { throw new Error("out of memory"); })`),
  "it stopped answering": async (demo) => {
    await demo.switchTo("worker");
    // For now, the page's ten seconds of patience pass in two.
    await demo.page.evaluate(() => {
      window.realTimeout = setTimeout;
      window.setTimeout = (call, ms) => window.realTimeout(call, ms / 5);
    });
    await demo.page.workers()[0].evaluate(`void (self.postMessage = () => {})`);
    await expect.poll(() => demo.page.workers().length).toBe(0);
    await demo.page.evaluate(() => void (window.setTimeout = window.realTimeout));
  },
};

test.each(Object.keys(FAULTS))("the demo carries on when the worker fails: %s", async (reason) => {
  const demo = await openDemo({ mayLogErrors: true });
  const { page, drag, click, switchTo, waitUntilShown } = demo;
  await drag(placeOf(PLANET), placeOf(OTHER_PLANET));
  await FAULTS[reason](demo);

  await expect.poll(() => textOf(page, "#failure")).toContain(reason);
  await waitUntilShown("engine", "worldmatrix");
  expect(await page.locator("[value=worldmatrix]").isChecked()).toBe(true);
  expect(await textOf(page, "#selection")).toBe(`Node ${PLANET}, child of node ${OTHER_PLANET}`);
  await expect.poll(() => page.workers().length).toBe(0);

  await switchTo("baseline");
  await click(placeOf(SUN));
  await selection(page).toBe(`Node ${SUN}, child of the root`);
  await switchTo("worker");
  expect(await textOf(page, "#failure")).toBe("");
});
