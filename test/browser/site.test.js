import { describe, expect, test } from "vitest";
import { PAGES } from "../../examples/site/pages.ts";
import { moduleOf, openPage, textOf } from "./pages.js";

test.each(PAGES.slice(1))("$path opens without its last slash", async ({ path, label }) => {
  const page = await openPage(path.slice(0, -1), { width: 400, height: 300 });
  expect(await page.locator("header nav a").allTextContents()).toEqual(
    PAGES.map((each) => each.label),
  );
  expect(await textOf(page, "header [aria-current=page]")).toBe(label);
  expect(await page.locator("header").evaluate((e) => getComputedStyle(e).display)).toBe("flex");
});

test("the added slash keeps the query", async () => {
  const page = await openPage("/spaces?a=1");
  expect(page.url()).toMatch(/\/spaces\/\?a=1$/);
});

test("the demo says what it shows, and links to the manual", async () => {
  const page = await openPage("/?count=100");
  expect(await textOf(page, "#about")).toMatch(/Each sprite is a node/);
  await page.getByRole("link", { name: "Read the docs" }).click();
  expect(await textOf(page, "article h1")).toBe("worldmatrix");
});

const PHONES = [
  { width: 360, height: 640 },
  { width: 390, height: 844 },
  { width: 667, height: 375 },
];

describe.each([
  {
    path: "/?count=100",
    main: "/demo/main.ts",
    parts: ".choices > *, #count, #medians",
    count: 10,
  },
  {
    path: "/spaces/",
    main: "/spaces/main.ts",
    parts: ".choices > *, .sliders input, td, output",
    count: 25,
  },
])("on a phone, $path", ({ path, main, parts, count }) => {
  test.each(PHONES)("shows its picture, controls and read-outs at $width×$height", async (size) => {
    const page = await openPage(path, { ...size, touch: true });
    await moduleOf(page, main);
    const stage = await page.locator(".stage").boundingBox();
    expect(Math.min(stage.width, stage.height)).toBeGreaterThan(200);

    const boxes = await page
      .locator(`.stage, ${parts}`)
      .evaluateAll((all) => all.map((each) => each.getBoundingClientRect().toJSON()));
    const inView = ({ left, top, right, bottom, width }) =>
      width > 0 && left >= 0 && top >= 0 && right <= size.width && bottom <= size.height;
    expect(boxes.length).toBe(1 + count);
    expect(boxes.filter((box) => !inView(box))).toEqual([]);
  });
});
