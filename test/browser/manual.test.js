import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { openPage, textOf } from "./pages.js";

const PHONE = { width: 360, height: 640, touch: true };
const FILES = readdirSync("docs").filter((name) => name.endsWith(".md"));
const PATHS = ["/README.md", "/CHANGELOG.md", ...FILES.map((name) => `/docs/${name}`)];

function readPage() {
  const all = (selector) => [...document.querySelectorAll(selector)];
  return {
    title: document.title,
    previous: document.querySelector("[rel=prev]")?.pathname,
    next: document.querySelector("[rel=next]")?.pathname,
    contents: all("#contents > ul > li > a").map((link) => link.pathname),
    links: all("main a")
      .filter((link) => link.origin === location.origin && link.pathname.endsWith(".md"))
      .map((link) => link.pathname + link.hash),
    ids: all("[id]").map(({ id }) => id),
    broken: [...document.images].filter((image) => !image.naturalWidth).map(({ src }) => src),
    width: document.documentElement.scrollWidth,
  };
}

test("Next leads through every page, each with its own title, whole and as wide as a phone", async () => {
  const page = await openPage("/docs/", PHONE);
  const pages = new Map();
  for (let path = "/README.md", previous; path; [path, previous] = [pages.get(path).next, path]) {
    expect(pages.has(path), path).toBe(false);
    await page.goto(new URL(path, page.url()).href);
    pages.set(path, await page.evaluate(readPage));
    expect(pages.get(path), path).toMatchObject({ previous, broken: [], width: PHONE.width });
  }
  expect([...pages.keys()].sort()).toEqual(PATHS.sort());
  expect(new Set(Array.from(pages.values(), ({ title }) => title)).size).toBe(PATHS.length);
  expect(pages.get("/docs/ticks.md").title).toBe("Fixed ticks · worldmatrix");
  for (const [from, { contents, links }] of pages) {
    expect(contents).toEqual([...pages.keys()]);
    const dead = links.filter((link) => {
      const [path, id] = link.split("#");
      return !pages.has(path) || (id && !pages.get(path).ids.includes(id));
    });
    expect(dead, from).toEqual([]);
  }
});

const topOf = async (page, selector) => (await page.locator(selector).first().boundingBox()).y;

test("on a wide screen, the contents stay beside the text", async () => {
  const page = await openPage("/docs/snapshots.md#the-file", { width: 1200, height: 800 });
  expect([await topOf(page, "#contents"), await page.locator("button").isVisible()]).toEqual([
    0,
    false,
  ]);
  await page.locator("#contents").getByText("Rollback").click();
  expect(await topOf(page, "#rollback")).toBeCloseTo(0, -1);
});

test("on a phone, a button opens the contents, and links are large enough to tap", async () => {
  const page = await openPage("/docs/snapshots.md#the-file", PHONE);
  const contents = page.locator("#contents");
  expect(await contents.isVisible()).toBe(false);
  const button = await page.getByRole("button", { name: "Contents" }).boundingBox();
  await page.touchscreen.tap(button.x + 20, button.y + 20);
  await contents.waitFor();

  const leastHeight = (selector) =>
    page
      .locator(selector)
      .evaluateAll((all) => Math.min(...all.map((each) => each.getBoundingClientRect().height)));
  // With no match, the least is infinite.
  const atLeast = (least) => (height) => height >= least && height < Infinity;
  for (const selector of ["button", "header a", "#contents a", "footer a"]) {
    expect(await leastHeight(selector), selector).toSatisfy(atLeast(44));
  }
  expect(await leastHeight("article p a")).toSatisfy(atLeast(24));

  await contents.getByText("Rollback").tap();
  expect(await contents.isVisible()).toBe(false);
  expect(await topOf(page, "#rollback")).toBeCloseTo(0, -1);
});

test("on a phone, a table scrolls and does not squeeze", async () => {
  const page = await openPage("/docs/spaces.md", PHONE);
  const scrolled = await page
    .locator(".table")
    .first()
    .evaluate((table) => ((table.scrollLeft = 100), table.scrollLeft));
  expect(scrolled).toBe(100);
  // The heading is one line, and the longest formula may take two.
  const heights = await page
    .locator(".table tr")
    .evaluateAll((rows) => rows.map((row) => row.offsetHeight));
  expect(Math.max(...heights)).toBeLessThan(2 * heights[0]);
});

test("a demo's path in the text is a link to it", async () => {
  const page = await openPage("/docs/demo.md");
  await page.getByRole("link", { name: "/spaces/" }).click();
  expect(await textOf(page, "header [aria-current]")).toBe("Coordinate spaces");
});

test.each(["/nothing", "/docs/nothing.md", "/horde/a/b.html"])(
  "%s is not found, and leads back",
  async (path) => {
    const page = await openPage(path, { mayLogErrors: true });
    expect([(await page.reload()).status(), await page.title()]).toEqual([
      404,
      "Page not found · worldmatrix",
    ]);
    await page.getByRole("link", { name: "the manual" }).click();
    expect(await textOf(page, "article h1")).toBe("worldmatrix");
  },
);
