// Opens pages in the shared Chromium, and reads back what they show.

import { chromium } from "playwright-core";
import { afterAll, expect, inject, onTestFinished } from "vitest";
import { decodePng } from "./png.js";

const browser = await chromium.connect(inject("browser"));
afterAll(() => browser.close());

/** The sky behind the sprites, and the bars of a letterbox. */
export const SKY = [7, 9, 20];
export const BAR = [0, 0, 0];

/**
 * Opens `url`, by default on the server with isolation headers. Reduced motion makes every page
 * stand still. The test fails if the page throws or logs an error, unless `mayLogErrors` is set.
 */
export async function openPage(url, options = {}) {
  const { server = "isolated", ratio = 1, width = 900, height = 500 } = options;
  const page = await browser.newPage({
    viewport: { width, height },
    deviceScaleFactor: ratio,
    hasTouch: options.touch,
    reducedMotion: "reduce",
  });
  page.setDefaultTimeout(60_000);
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => {
    // Chromium reports a misuse of WebGL as a mere warning.
    const isError = message.type() === "error" || message.text().includes("INVALID_");
    if (isError && !options.mayLogErrors) errors.push(message.text());
  });
  onTestFinished(async () => {
    await page.close();
    expect(errors).toEqual([]);
  });
  if (options.prepare) await page.addInitScript(options.prepare);
  await page.goto(new URL(url, inject(server)).href);
  return page;
}

/** A handle to the page's own instance of a module. A string, as Vitest rewrites `import()`. */
export function moduleOf(page, path) {
  return page.evaluateHandle(`import(${JSON.stringify(path)})`);
}

export function waitForFrames(page, count = 2) {
  return page.evaluate(async (left) => {
    while (left-- > 0) await new Promise(requestAnimationFrame);
  }, count);
}

export const textOf = (page, selector) => page.locator(selector).textContent();

/** A screenshot of the stage, so that it holds what CSS made of the canvas. */
export async function pictureOf(page) {
  const box = await page.locator(".stage").boundingBox();
  const { width, data } = decodePng(await page.screenshot({ clip: box }));
  const ratio = width / box.width;

  return {
    data,
    /** `[red, green, blue]` at a point of the page, in CSS pixels. */
    at({ x, y }) {
      const pixel = Math.floor((y - box.y) * ratio) * width + Math.floor((x - box.x) * ratio);
      return [...data.subarray(4 * pixel, 4 * pixel + 3)];
    },
    /** The share of the pixels that plainly differ from another picture's. */
    differenceFrom(other) {
      let count = 0;
      for (let i = 0; i < data.length; i += 4) {
        const gap = (channel) => Math.abs(data[i + channel] - other.data[i + channel]);
        if (Math.max(gap(0), gap(1), gap(2)) > 16) count++;
      }
      return count / (data.length / 4);
    },
  };
}

/**
 * Where a y-up design area lies when it is centred and contained in the canvas's box. It is worked
 * out here, and not by a Viewport, so that a fault in that cannot cancel itself out.
 */
export async function layoutOf(page, { width, height }, fit = "contain") {
  const box = await page.locator(".stage > canvas").boundingBox();
  const scale = Math.min(fit === "contain" ? box.width / width : Infinity, box.height / height);
  const toPage = ({ x, y }) => ({
    x: box.x + box.width / 2 + (x - width / 2) * scale,
    y: box.y + box.height / 2 - (y - height / 2) * scale,
  });
  return { box, scale, toPage };
}
