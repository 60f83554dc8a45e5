import { expect, test } from "vitest";
import {
  EMPTY_SKY,
  ENGINES,
  galaxy,
  openDemo,
  OTHER_PLANET,
  placeOf,
  PLANET,
  selection,
  SUN,
} from "./demo-page.js";
import { BAR, pictureOf, SKY, textOf, waitForFrames } from "./pages.js";

const isLit = (colour) => Math.max(...colour) > 150;

test.each([
  { ratio: 1, policy: "fixed-height" },
  { ratio: 2, policy: "fixed-height" },
  { ratio: 1, policy: "show-all", width: 1200 },
  { ratio: 2, policy: "show-all", height: 700 },
])("sprites are drawn and picked where they are: $policy at ratio $ratio", async (options) => {
  const { page, toPage, click, layout } = await openDemo(options);
  const bitmapWidth = await page.locator("#sprites").evaluate((canvas) => canvas.width);
  expect(bitmapWidth).toBe(layout.box.width * options.ratio);

  const picture = await pictureOf(page);
  const [red, green, blue] = picture.at(toPage(placeOf(SUN)));
  expect(red > green && green > blue + 50, "the sun is amber").toBe(true);
  for (const planet of galaxy.node(SUN).children) {
    expect(picture.at(toPage(planet.getWorldPosition()))).toSatisfy(isLit);
  }
  // The sun's right edge is at 42.5.
  expect(picture.at(toPage({ x: 38, y: 0 }))).toSatisfy(isLit);
  expect(picture.at(toPage({ x: 47, y: 0 }))).toEqual(SKY);
  const corner = { x: layout.box.x + 2, y: layout.box.y + 2 };
  expect(picture.at(corner)).toEqual(options.policy === "show-all" ? BAR : SKY);

  await click(placeOf(OTHER_PLANET));
  await selection(page).toBe(`Node ${OTHER_PLANET}, child of node ${SUN}`);
  await click({ x: 38, y: 0 });
  await selection(page).toBe(`Node ${SUN}, child of the root`);
  await click({ x: 47, y: 0 });
  await selection(page).toBe("Click a sprite");
});

test.each(ENGINES)("a node dropped on another keeps its world matrix: %s", async (engine) => {
  const { page, moveTo, shown, caughtUp, layout } = await openDemo({ engine });
  await moveTo(placeOf(PLANET));
  await page.mouse.down();
  await moveTo(placeOf(OTHER_PLANET));
  await selection(page).toBe(`Drop node ${PLANET} on node ${OTHER_PLANET}`);
  await caughtUp();
  const held = (await shown()).marks.selected.matrix;
  const { x, y } = placeOf(OTHER_PLANET);
  expect(Math.hypot(held[4] - x, held[5] - y) * layout.scale).toBeLessThan(2);

  await page.mouse.up();
  await selection(page).toBe(`Node ${PLANET}, child of node ${OTHER_PLANET}`);
  await caughtUp();
  const dropped = (await shown()).marks.selected.matrix;
  expect(dropped).toEqual(held.map((value) => expect.closeTo(value, 3)));

  // Under its old parent, it would turn at another rate and drift from the new one.
  await page.getByText("Pause").click();
  const turned = async () => Math.abs((await shown()).marks.parent.matrix[5] - y);
  await expect.poll(turned).toBeGreaterThan(1);
  const { selected, parent } = (await shown()).marks;
  const gap = Math.hypot(
    selected.matrix[4] - parent.matrix[4],
    selected.matrix[5] - parent.matrix[5],
  );
  expect(gap).toBeCloseTo(Math.hypot(held[4] - x, held[5] - y), 2);
});

test("every engine draws the same picture, after motion and an edit", async () => {
  const { page, moveTo, switchTo, caughtUp } = await openDemo({ engine: "baseline" });
  const start = await pictureOf(page);
  await moveTo(placeOf(PLANET));
  await page.mouse.down();
  await moveTo(placeOf(OTHER_PLANET));
  await page.mouse.up();
  await page.getByText("Pause").click();
  await waitForFrames(page, 10);
  await page.getByText("Pause").click();
  await caughtUp();
  const baseline = await pictureOf(page);
  expect(baseline.differenceFrom(start)).toBeGreaterThan(0.002);

  for (const engine of ["worldmatrix", "threads", "worker", "baseline"]) {
    await switchTo(engine);
    expect((await pictureOf(page)).differenceFrom(baseline), engine).toBeLessThan(0.0001);
    await selection(page).toBe(`Node ${PLANET}, child of node ${OTHER_PLANET}`);
  }
});

test("dragging the sky pans, and the wheel zooms about the pointer", async () => {
  const { page, moveTo, toPage, click, caughtUp } = await openDemo();
  const moved = ({ x, y }) => ({ x: x + 200, y: y - 100 });
  await moveTo(EMPTY_SKY);
  await page.mouse.down();
  await moveTo(moved(EMPTY_SKY));
  await page.mouse.up();
  const centre = moved(placeOf(SUN));
  await click(centre);
  await selection(page).toBe(`Node ${SUN}, child of the root`);

  const beside = toPage({ x: centre.x + 120, y: centre.y });
  await page.mouse.wheel(0, -800);
  await expect.poll(() => textOf(page, "#drawn")).toMatch(/^\d\d? drawn$/);
  await caughtUp();
  expect((await pictureOf(page)).at(beside)[0]).toBeGreaterThan(200);

  await page.getByText("Reset").click();
  await expect.poll(() => textOf(page, "#drawn")).toBe("100 drawn");
});

test("the slider sets the node count, and a frame is one upload and one draw", async () => {
  const { page, waitUntilShown } = await openDemo();
  await page.locator("#count").fill("1");
  await waitUntilShown("count", 1000);
  expect(await textOf(page, "#drawn")).toBe("1,000 drawn");

  const calls = await page.evaluate(async () => {
    const gl = document.querySelector("#sprites").getContext("webgl2");
    const seen = [];
    await new Promise(requestAnimationFrame);
    for (const name in gl) {
      if (!/^(draw(Arrays|Elements)|buffer(Sub)?Data|tex(Sub)?Image)/.test(name)) continue;
      const original = gl[name].bind(gl);
      gl[name] = (...args) => (seen.push([name, args.at(-1)]), original(...args));
    }
    await new Promise(requestAnimationFrame);
    return [...seen];
  });
  expect(calls).toEqual([
    ["bufferData", 6000],
    ["drawArraysInstanced", 1000],
  ]);
  for (const figure of ["#transformMs", "#drawMs"]) {
    await expect.poll(() => textOf(page, figure)).toMatch(/^\d+\.\d\d ms$/);
  }
});

test("the picture comes back after the WebGL context is lost and restored", async () => {
  const { page, caughtUp } = await openDemo();
  const before = await pictureOf(page);
  await page.locator("#sprites").evaluate(async (canvas) => {
    const control = canvas.getContext("webgl2").getExtension("WEBGL_lose_context");
    canvas.addEventListener("webglcontextlost", () => setTimeout(() => control.restoreContext()));
    control.loseContext();
    await new Promise((resolve) => canvas.addEventListener("webglcontextrestored", resolve));
  });
  await caughtUp();
  expect((await pictureOf(page)).differenceFrom(before)).toBe(0);
});
