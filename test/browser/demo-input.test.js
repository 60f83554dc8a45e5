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
import { pictureOf, SKY, textOf } from "./pages.js";

const PLANET_CHOSEN = `Node ${PLANET}, child of node ${SUN}`;
/** The engine with threads takes input by the same code as the one without. */
const INPUT_ENGINES = ENGINES.filter((engine) => engine !== "threads");
const gapBetween = (a, b) => Math.max(...a.map((value, i) => Math.abs(value - b[i])));
const zoomOf = (main) => main.evaluate(({ camera }) => 1 / camera.node.scaleX);

/** Returns `touch(type, ...points)`, where the points are all the fingers that stay down. */
async function fingersOn(page) {
  const session = await page.context().newCDPSession(page);
  return (type, ...touchPoints) => session.send("Input.dispatchTouchEvent", { type, touchPoints });
}

test("a pinch zooms about the fingers, and puts back a sprite that the first one moved", async () => {
  const { page, main, toPage, shown, caughtUp } = await openDemo({ touch: true });
  const touch = await fingersOn(page);
  const { x, y } = toPage(placeOf(PLANET));
  const worldAt = (clientX) =>
    main.evaluate(({ camera }, at) => camera.pointerToWorld(at), { clientX, clientY: y });
  const between = await worldAt(x + 60);

  await touch("touchStart", { x, y });
  await touch("touchMove", { x: x + 30, y });
  await selection(page).toContain(`ode ${PLANET}`);
  await touch("touchStart", { x: x + 30, y }, { x: x + 90, y });
  await touch("touchMove", { x: x - 30, y }, { x: x + 150, y });
  await touch("touchEnd");
  await caughtUp();

  expect(await zoomOf(main)).toBeCloseTo(3, 2);
  const after = await worldAt(x + 60);
  expect(Math.hypot(after.x - between.x, after.y - between.y)).toBeLessThan(0.1);
  const { matrix } = (await shown()).marks.selected;
  expect(gapBetween(matrix.slice(4), [placeOf(PLANET).x, placeOf(PLANET).y])).toBeLessThan(0.01);
  await selection(page).toBe(PLANET_CHOSEN);
});

test("a pinch on a trackpad zooms as far as the fingers spread", async () => {
  const { page, main, moveTo } = await openDemo();
  await moveTo(EMPTY_SKY);
  await page.keyboard.down("Control");
  await page.mouse.wheel(0, -100 * Math.log(1.5));
  await expect.poll(() => zoomOf(main)).toBeCloseTo(1.5, 1);
});

test.each(INPUT_ENGINES)(
  "a small sprite takes a near click, and can then be dragged: %s",
  async (engine) => {
    const { page, click, drag, layout } = await openDemo({ engine });
    const speck = galaxy.node(100);
    expect(speck.getWorldBounds().width * layout.scale).toBeLessThan(4);
    const place = speck.getWorldPosition();
    const beside = { x: place.x + 4 / layout.scale, y: place.y };
    expect(galaxy.pick(beside)).toBe(null);

    await click(beside);
    await selection(page).toBe(`Node 100, child of node ${speck.parent.index}`);
    expect((await page.locator("#selected").boundingBox()).width).toBeGreaterThan(9);
    await drag(beside, placeOf(SUN));
    await selection(page).toBe(`Node 100, child of node ${SUN}`);
  },
);

test.each(["worldmatrix", "worker"])("panning keeps the selection: %s", async (engine) => {
  const { page, main, click, drag, caughtUp } = await openDemo({ engine });
  await click(placeOf(PLANET));
  await selection(page).toBe(PLANET_CHOSEN);
  await drag(EMPTY_SKY, { x: EMPTY_SKY.x + 100, y: EMPTY_SKY.y });
  await caughtUp();
  expect(await main.evaluate(({ camera }) => camera.node.x)).toBeLessThan(-90);
  expect(await textOf(page, "#selection")).toBe(PLANET_CHOSEN);
});

test.each(INPUT_ENGINES)(
  "a sprite shows while it is held and once it is dropped: %s",
  async (engine) => {
    const { page, moveTo, drag, toPage, caughtUp } = await openDemo({ engine });
    await page.addStyleTag({ content: "#marks { display: none }" });
    const colourAt = async (world) => {
      await caughtUp();
      return (await pictureOf(page)).at(toPage(world));
    };
    const own = await colourAt(placeOf(PLANET));
    // This one is drawn later, and has another colour.
    const cover = placeOf(8);
    expect(gapBetween(await colourAt(cover), own)).toBeGreaterThan(20);
    await moveTo(placeOf(PLANET));
    await page.mouse.down();
    await moveTo(cover);
    expect(gapBetween(await colourAt(cover), own)).toBeLessThan(8);
    await page.mouse.up();

    const onSun = { x: 15, y: 10 };
    const sun = await colourAt(onSun);
    await drag(cover, onSun);
    await selection(page).toBe(PLANET_CHOSEN);
    const dropped = await colourAt(onSun);
    expect(gapBetween(dropped, own)).toBeLessThan(8);
    expect(gapBetween(dropped, sun)).toBeGreaterThan(60);
  },
);

test("a sprite that is let go over the panel stays on the canvas", async () => {
  const { page, drag, toPage, caughtUp, layout } = await openDemo();
  await drag(placeOf(PLANET), { x: 800, y: 300 });
  await caughtUp();
  const edge = { x: layout.box.width - 12, y: toPage({ x: 0, y: 300 }).y };
  expect((await pictureOf(page)).at(edge)).not.toEqual(SKY);
});

test.each(ENGINES)("Reset undoes motion, edits, the selection and the view: %s", async (engine) => {
  const { page, drag, caughtUp, shown } = await openDemo({ engine });
  const start = await pictureOf(page);
  await drag(placeOf(PLANET), placeOf(OTHER_PLANET));
  await selection(page).toBe(`Node ${PLANET}, child of node ${OTHER_PLANET}`);
  await drag(EMPTY_SKY, placeOf(SUN));
  for (const name of ["Pause", "+", "Pause"]) await page.getByText(name, { exact: true }).click();
  await caughtUp();
  expect((await pictureOf(page)).differenceFrom(start)).toBeGreaterThan(0.002);

  await page.getByText("Reset").click();
  await selection(page).toBe("Click a sprite");
  await caughtUp();
  expect((await pictureOf(page)).differenceFrom(start)).toBe(0);
  expect((await shown()).engine).toBe(engine);
});
