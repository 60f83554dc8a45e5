import { expect, test } from "vitest";
import { moduleOf, openPage, pictureOf, textOf } from "./pages.js";

async function openGame(options) {
  const page = await openPage("/horde/", options);
  await expect.poll(() => textOf(page, "#message")).toMatch(/Move to start/);
  const game = await moduleOf(page, "/horde/game.ts");
  const read = (key) =>
    game.evaluate(({ hero, state }, key) => ({ ...state, x: hero.x, y: hero.y })[key], key);
  return { page, game, read };
}

test("the game is played, rewound, lost and restarted by keyboard", async () => {
  const { page, game, read } = await openGame({ width: 720, height: 460 });
  const start = await pictureOf(page);
  await page.keyboard.down("ArrowRight");
  await expect.poll(() => read("x")).toBeGreaterThan(100);
  await page.keyboard.up("ArrowRight");
  expect((await pictureOf(page)).differenceFrom(start)).toBeGreaterThan(0.02);
  await expect.poll(async () => parseFloat(await textOf(page, "#chase"))).toBeGreaterThan(0);

  const ticks = await read("ticks");
  await page.keyboard.down("r");
  await expect.poll(() => read("ticks")).toBeLessThan(ticks - 8);
  await page.keyboard.up("r");

  await game.evaluate(({ state }) => void (state.hearts = 0));
  await expect.poll(() => textOf(page, "#message")).toMatch(/Overrun/);
  await page.keyboard.press("Enter");
  expect([await read("hearts"), await read("x")]).toEqual([5, 0]);

  await page.locator("#size").fill("0");
  await expect.poll(() => textOf(page, "#size-text")).toBe("250");
  expect(await game.evaluate(({ horde }) => horde.children.length)).toBe(250);
});

test("on a phone, a drag steers and the button rewinds", async () => {
  const { page, read } = await openGame({ width: 360, height: 640, touch: true });
  const session = await page.context().newCDPSession(page);
  const touch = (type, ...touchPoints) =>
    session.send("Input.dispatchTouchEvent", { type, touchPoints });
  await touch("touchStart", { x: 100, y: 350 });
  await touch("touchMove", { x: 100, y: 280 });
  await expect.poll(() => read("y")).toBeLessThan(-100);
  await touch("touchEnd");
  expect(await read("x")).toBe(0);

  const ticks = await read("ticks");
  const { x, y } = await page.locator("#rewind").boundingBox();
  await touch("touchStart", { x: x + 20, y: y + 20 });
  await expect.poll(() => read("ticks")).toBeLessThan(ticks - 8);
  await touch("touchEnd");
  await expect.poll(() => textOf(page, "#message")).toMatch(/Move to/);
});
