import { describe, expect, test } from "vitest";
import {
  BAR,
  layoutOf,
  moduleOf,
  openPage,
  pictureOf,
  SKY,
  textOf,
  waitForFrames,
} from "./pages.js";

const DESIGN = { width: 800, height: 600 };
/** The page's header takes 48 pixels, so the first window leaves exactly 4:3. */
const WINDOWS = [
  { ratio: 1, width: 720, height: 588, bars: "no" },
  { ratio: 2, width: 720, height: 588, bars: "no" },
  { ratio: 1, width: 900, height: 448, bars: "side" },
  { ratio: 2, width: 560, height: 648, bars: "top and bottom" },
];

/** The three.js example's camera: 23 units up the z axis, and 45° from top to bottom. */
function perspective({ x, y, z }) {
  const scale = DESIGN.height / 2 / Math.tan(Math.PI / 8) / (23 - z);
  return { x: DESIGN.width / 2 + x * scale, y: DESIGN.height / 2 + y * scale };
}

/** Each example has a node to probe that lies off both centre lines, and has much red in its colour. */
describe.each([
  { name: "three", index: 17, project: perspective },
  { name: "pixi", index: 4, project: ({ x, y }) => ({ x, y: DESIGN.height - y }) },
])("the $name example", ({ name, index, project }) => {
  async function openExample(options) {
    const page = await openPage(`/${name}/`, options);
    const main = await moduleOf(page, `/${name}/main.ts`);
    await waitForFrames(page);
    return { page, main };
  }

  test.each(WINDOWS)("draws and picks at ratio $ratio with $bars bars", async (options) => {
    const { page, main } = await openExample(options);
    const { toPage, box } = await layoutOf(page, DESIGN);
    const bitmapWidth = await page.locator("canvas").evaluate((canvas) => canvas.width);
    expect(bitmapWidth).toBe(DESIGN.width * options.ratio);
    const world = await main.evaluate(({ scene }, i) => scene.node(i).getWorldPosition(), index);
    const onNode = toPage(project(world));
    const onSky = toPage({ x: 20, y: 580 });

    const picture = await pictureOf(page);
    expect(picture.at(onNode)[0]).toBeGreaterThan(150);
    expect(Math.min(...picture.at(onNode))).toBeLessThan(130);
    expect(picture.at(onSky)).toEqual(SKY);
    expect(picture.at({ x: box.x + 2, y: box.y + 2 })).toEqual(options.bars === "no" ? SKY : BAR);

    await page.mouse.click(onNode.x, onNode.y);
    expect(await textOf(page, "output")).toBe(`Node ${index}`);
    await waitForFrames(page);
    const picked = (await pictureOf(page)).at(onNode);
    expect(Math.min(...picked), "the picked node is white").toBeGreaterThan(170);

    await page.mouse.click(onSky.x, onSky.y);
    expect(await textOf(page, "output")).toBe("No node");
  });

  test("shows a change to the scene in its next frames", async () => {
    const { page, main } = await openExample(WINDOWS[0]);
    const { toPage } = await layoutOf(page, DESIGN);
    const world = await main.evaluate(({ scene }, i) => scene.node(i).getWorldPosition(), index);
    const onNode = toPage(project(world));
    expect((await pictureOf(page)).at(onNode)).not.toEqual(SKY);
    await main.evaluate(({ scene }, i) => void scene.node(i).setWorldPosition(5000, 0), index);
    await waitForFrames(page);
    expect((await pictureOf(page)).at(onNode)).toEqual(SKY);
  });
});
