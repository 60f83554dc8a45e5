// Drives the demo as a user does.

import { expect } from "vitest";
import { createGalaxy } from "../../examples/demo/galaxy.ts";
import { layoutOf, moduleOf, openPage, textOf, waitForFrames } from "./pages.js";

const COUNT = 100;
const DESIGN = { width: 1000, height: 800 };
const LABELS = {
  baseline: "JavaScript",
  worldmatrix: "worldmatrix",
  threads: "threads",
  worker: "in a worker",
};

/** The galaxy as a paused demo starts with it. */
export const { scene: galaxy } = createGalaxy(COUNT);
export const placeOf = (index) => galaxy.node(index).getWorldPosition();
/** The sun, and two of its children. Nothing covers their centres. */
export const [SUN, PLANET, OTHER_PLANET] = [1, 2, 3];
export const EMPTY_SKY = { x: -440, y: 370 };

export const ENGINES = Object.keys(LABELS);
export const selection = (page) => expect.poll(() => textOf(page, "#selection"));

export async function openDemo({
  engine = "worldmatrix",
  policy = "fixed-height",
  ...options
} = {}) {
  const page = await openPage(`/?count=${COUNT}&engine=${engine}&policy=${policy}`, options);
  const main = await moduleOf(page, "/demo/main.ts");
  const waitUntilShown = (key, value) =>
    page.waitForFunction(([module, k, v]) => module.shown?.[k] === v, [main, key, value]);
  await waitUntilShown("engine", engine);

  const layout = await layoutOf(page, DESIGN, policy === "show-all" ? "contain" : "height");
  /** From the world to the page, until the camera moves. Whole pixels, as a mouse gives. */
  const toPage = (world) => {
    const { x, y } = layout.toPage({
      x: world.x + DESIGN.width / 2,
      y: world.y + DESIGN.height / 2,
    });
    return { x: Math.round(x), y: Math.round(y) };
  };
  const shown = () => main.evaluate((module) => module.shown);
  const moveTo = (world) => page.mouse.move(toPage(world).x, toPage(world).y, { steps: 2 });
  const choose = (name) =>
    page.locator("#engines").getByText(LABELS[name], { exact: true }).click();

  return {
    page,
    main,
    layout,
    toPage,
    shown,
    moveTo,
    waitUntilShown,
    click: (world) => page.mouse.click(toPage(world).x, toPage(world).y),
    async drag(from, to) {
      await moveTo(from);
      await page.mouse.down();
      await moveTo(to);
      await page.mouse.up();
    },
    choose,
    async switchTo(name) {
      await choose(name);
      await waitUntilShown("engine", name);
    },
    /** Waits until all input so far is on the canvas. A worker may have had a step under way. */
    async caughtUp() {
      await waitForFrames(page);
      const { tick } = await shown();
      if (tick === undefined) return;
      await page.waitForFunction(([module, past]) => module.shown.tick > past, [main, tick + 2]);
    },
  };
}
