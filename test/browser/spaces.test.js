import { expect, test } from "vitest";
import { layoutOf, moduleOf, openPage, pictureOf, textOf } from "./pages.js";

async function openSpaces(options) {
  const page = await openPage("/spaces/", { width: 1240, height: 788, ...options });
  await moduleOf(page, "/spaces/main.ts");
  const numbers = async (id) => (await textOf(page, `#${id}`)).match(/-?[\d.]+/g).map(Number);
  const slide = async (values) => {
    for (const [name, value] of Object.entries(values)) {
      await page.locator(`[name=${name}]`).fill(String(value));
    }
  };
  const choose = (convention) => page.getByText(convention, { exact: true }).click();
  return { page, numbers, slide, choose };
}

const near = (...values) => values.map((value) => expect.closeTo(value, 0));

test.each([1, 2])("the pointer is shown in every space at ratio %i", async (ratio) => {
  const { page, numbers, slide } = await openSpaces({ ratio });
  // This undoes the parent's turn. The anchor is then at (408.4, 291.8), and the axes are level.
  await slide({ angle: 6, scaleX: 2, anchorX: 0.25 });
  const { toPage, scale } = await layoutOf(page, { width: 800, height: 600 });
  expect(scale).toBe(1);
  const { x, y } = toPage({ x: 500, y: 320 });
  await page.mouse.move(x, y);

  await expect.poll(() => numbers("world")).toEqual([500, 320]);
  expect(await numbers("ui")).toEqual([500, 280]);
  expect(await numbers("screen")).toEqual([500 * ratio, 330 * ratio]);
  expect(await numbers("parent")).toEqual(near(348.1, 227.6));
  expect(await numbers("ar")).toEqual(near(45.8, 28.2));
  expect(await numbers("node")).toEqual(near(45.8 + 60, 28.2 + 75));

  // The node's right edge is at 768.4.
  const picture = await pictureOf(page);
  const greenAt = (worldX) => picture.at(toPage({ x: worldX, y: 275 }))[1];
  expect(greenAt(762)).toBeGreaterThan(greenAt(775) + 25);
});

test("the matrix follows the sliders and the convention", async () => {
  const { numbers, slide, choose } = await openSpaces();
  await slide({ angle: 0, skewX: 45 });
  expect(await numbers("local-matrix")).toEqual([1, 1, 260, 0, 1, 190, 0, 0, 1]);
  await choose("cocos2d-x");
  expect(await numbers("local-matrix")).toEqual([1, 1, 65, 0, 1, 115, 0, 0, 1]);
  await choose("cocos2d-x-3.2");
  expect(await numbers("local-matrix")).toEqual([1, 0, 140, 1, 1, -5, 0, 0, 1]);
});

test("a zero scale leaves the pointer with no place in the node", async () => {
  const { page, slide } = await openSpaces();
  await slide({ scaleY: 0 });
  expect(await textOf(page, "#node")).toContain("singular");
  expect(await textOf(page, "#ar")).toContain("singular");
});
