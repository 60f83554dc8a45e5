import { expect, test } from "vitest";
import { EMPTY_SKY, openDemo, placeOf, PLANET, SUN } from "./demo-page.js";
import { moduleOf, pictureOf, textOf, waitForFrames } from "./pages.js";

/** Counts the page's calls to either contender's batch methods, in the returned handle. */
async function countTransformCalls(page) {
  const loaded = await page.evaluate(() =>
    performance.getEntriesByType("resource").map((r) => r.name),
  );
  const moduleEnding = (end) =>
    moduleOf(
      page,
      loaded.find((url) => url.endsWith(end)),
    );
  const modules = [await moduleEnding("/dist/index.js"), await moduleEnding("/typed.ts")];
  return page.evaluateHandle(([{ Scene }, { TypedScene }]) => {
    const counter = { calls: 0 };
    for (const { prototype } of [Scene, TypedScene]) {
      for (const name of ["update", "pack", "pick"].filter((each) => each in prototype)) {
        const original = prototype[name];
        prototype[name] = function (...args) {
          counter.calls++;
          return original.apply(this, args);
        };
      }
    }
    return counter;
  }, modules);
}

test.each([
  { server: "isolated", isolated: true, transport: "shared" },
  { server: "plain", isolated: false, transport: "transferred" },
])("the worker takes over, with $transport buffers", async ({ server, isolated, transport }) => {
  const { page, switchTo, click, shown, waitUntilShown } = await openDemo({ server });
  expect(await page.evaluate(() => crossOriginIsolated)).toBe(isolated);
  const counter = await countTransformCalls(page);
  const takeCalls = () => counter.evaluate((c) => [c.calls, (c.calls = 0)][0]);
  await waitForFrames(page);
  expect(await takeCalls()).toBeGreaterThan(0);

  await switchTo("worker");
  await takeCalls();
  expect(await textOf(page, "#engine-note")).toContain(`Transport: ${transport} buffers`);
  const still = await pictureOf(page);

  await click(placeOf(PLANET));
  await expect.poll(() => textOf(page, "#selection")).toBe(`Node ${PLANET}, child of node ${SUN}`);
  await click(EMPTY_SKY);
  await expect.poll(() => textOf(page, "#selection")).toBe("Click a sprite");

  await page.getByText("Pause").click();
  const { tick } = await shown();
  await expect.poll(async () => (await shown()).tick).toBeGreaterThan(tick + 10);
  await expect
    .poll(async () => (await pictureOf(page)).differenceFrom(still))
    .toBeGreaterThan(0.001);
  await expect.poll(() => textOf(page, "#transformMs")).toBe("0.00 ms");

  await page.locator("#count").fill("1");
  await waitUntilShown("count", 1000);
  expect(await takeCalls()).toBe(0);

  await switchTo("worldmatrix");
  expect(await takeCalls()).toBeGreaterThan(0);
  await expect.poll(() => page.workers().length).toBe(0);
});
