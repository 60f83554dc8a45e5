import { expect, test } from "vitest";
import { openDemo } from "./demo-page.js";
import { textOf, waitForFrames } from "./pages.js";

/** A clock that moves only when it is read, so that each timed step takes `window.stepMs`. */
function useSteppedClock() {
  let now = 0;
  window.stepMs = 6;
  performance.now = () => (now += window.stepMs);
}

test("each engine keeps its median, with its ratio to JavaScript in the same view", async () => {
  const { page, switchTo } = await openDemo({ engine: "baseline", prepare: useSteppedClock });
  const figure = (id) => expect.poll(() => textOf(page, id));
  const setStep = (ms) => page.evaluate((value) => void (window.stepMs = value), ms);
  await figure("#median-baseline").toBe("6.00 ms");
  expect(await textOf(page, "#median-worldmatrix")).toBe("not run");
  await waitForFrames(page, 30);
  // A stall would move a mean.
  await page.evaluate(async () => {
    window.stepMs = 500;
    await new Promise(requestAnimationFrame);
    window.stepMs = 6;
  });

  await switchTo("worldmatrix");
  await setStep(2);
  await figure("#ratio-worldmatrix").toBe("3.0× speed");
  const colorOf = (id) => page.locator(id).evaluate((each) => getComputedStyle(each).color);
  const gain = await colorOf("#ratio-worldmatrix");
  await switchTo("threads");
  await figure("#ratio-threads").toBe("not shared");
  expect(await textOf(page, "#engine-note")).toContain("Threads: 1, as nothing is shared below");
  expect(await colorOf("#ratio-threads")).not.toBe(gain);
  await switchTo("worker");
  await figure("#median-worker").toMatch(/^\d+\.\d\d ms$/);
  expect(await textOf(page, "#median-baseline")).toBe("6.00 ms");
  expect(await textOf(page, "#median-worldmatrix")).toBe("2.00 ms");

  for (let i = 0; i < 3; i++) await page.getByLabel("Zoom in").click();
  await figure("#ratio-worker").toBe("another view");
  await page.locator("#count").fill("1");
  await figure("#median-baseline").toBe("not run");

  await switchTo("baseline");
  await figure("#median-baseline").toBe("2.00 ms");
  await setStep(4);
  await switchTo("worldmatrix");
  await figure("#ratio-worldmatrix").toBe("0.5× speed");
  expect([gain, await colorOf("#ratio-baseline")]).not.toContain(
    await colorOf("#ratio-worldmatrix"),
  );
});

/** A clock with steps of 1 ms, on which each timed step then takes 3 ms. */
function useCoarseClock() {
  let reads = 0;
  performance.now = () => (window.hasStarted ? (reads += 3) : Math.floor(reads++ / 50));
}

test("a time of a few steps of the clock gives no ratio", async () => {
  const { page, switchTo } = await openDemo({ engine: "worker", prepare: useCoarseClock });
  await page.evaluate(() => void (window.hasStarted = true));
  await switchTo("baseline");
  await switchTo("worldmatrix");
  await expect.poll(() => textOf(page, "#median-worldmatrix")).toBe("3.00 ms");
  expect(await textOf(page, "#ratio-worldmatrix")).toBe("too brief");
});

test("on the narrowest phone, the picture has most of half the height", async () => {
  const { layout } = await openDemo({ width: 320, height: 568, touch: true });
  expect(layout.box.height).toBeGreaterThan(240);
});

test("the graph marks each switch", async () => {
  const { page, switchTo } = await openDemo({ engine: "baseline" });
  /** The columns that have the colour of a mark just above the bottom, where no label is. */
  const countLines = () =>
    page.locator("#graph").evaluate((canvas) => {
      const { data } = canvas.getContext("2d").getImageData(0, canvas.height - 20, canvas.width, 1);
      return new Uint32Array(data.buffer).filter((pixel) => pixel === 0xfff5e9e6).length;
    });
  expect(await countLines()).toBe(1);
  await switchTo("worldmatrix");
  await switchTo("worker");
  expect(await countLines()).toBe(3);
  expect(await page.locator("#graph").getAttribute("aria-label")).toMatch(
    /switches to JavaScript, then worldmatrix, then worker$/,
  );
});
