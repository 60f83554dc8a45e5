import { expect, test } from "vitest";
import { moduleOf, openPage, pictureOf, textOf, waitForFrames } from "./pages.js";

async function openGame(options) {
  const page = await openPage("/horde/", options);
  const message = () => expect.poll(() => textOf(page, "#message"));
  await message().toMatch(/to start[^]*fires by itself/);
  await page.locator("#size").fill("0");
  const [world, game] = [
    await moduleOf(page, "/horde/world.ts"),
    await moduleOf(page, "/horde/game.ts"),
  ];
  const set = (values) =>
    world.evaluate(({ state }, values) => void Object.assign(state, values), values);
  // Only the test ends the game.
  await set({ hurtAt: 1e9 });
  const read = (key) =>
    world.evaluate(({ hero, state }, key) => ({ ...state, x: hero.x, y: hero.y })[key], key);
  const goesOn = async (key, step) => {
    const from = await read(key);
    await expect.poll(async () => ((await read(key)) - from) / step).toBeGreaterThan(1);
  };
  /** Plays two seconds at once, and keeps their history. */
  async function skipAhead() {
    const history = await moduleOf(page, "/horde/history.ts");
    await game.evaluate(({ tick }, { record }) => {
      for (let i = 0; i < 60; i++) (record(), tick({ x: 0, y: 0 }));
    }, history);
  }
  async function rewindsBy(action) {
    await skipAhead();
    await set({ hearts: 0 });
    await message().toMatch(/Overrun/);
    const ticks = await read("ticks");
    await action();
    await message().toMatch(/to go on/);
    expect(ticks - (await read("ticks"))).toBeGreaterThan(24);
    expect(await read("ticks")).toBeGreaterThan(0);
  }
  return { page, game, message, set, read, goesOn, skipAhead, rewindsBy };
}

test("with keys and a mouse, it is played, paused, rewound and restarted", async () => {
  const { page, message, set, read, goesOn, skipAhead, rewindsBy } = await openGame({
    width: 600,
    height: 320,
  });
  const start = await pictureOf(page);
  // The slider has the focus.
  await page.keyboard.down("ArrowRight");
  await goesOn("x", 30);
  await page.keyboard.up("ArrowRight");
  expect(await page.locator("#size").inputValue()).toBe("0");
  expect((await pictureOf(page)).differenceFrom(start)).toBeGreaterThan(0.02);
  await expect.poll(async () => parseFloat(await textOf(page, "#chase"))).toBeGreaterThan(0);

  await page.keyboard.down("a");
  await page.mouse.move(100, 200);
  await page.mouse.down();
  await goesOn("x", -30);
  await page.mouse.up();

  await page.keyboard.press("p");
  await message().toBe("Paused");
  const paused = await read("ticks");
  await waitForFrames(page, 6);
  expect(await read("ticks")).toBe(paused);
  await page.getByText("Resume").click();
  await goesOn("ticks", 2);
  await page.keyboard.up("a");

  const button = page.locator("#rewind");
  await rewindsBy(() => button.click());
  for (const key of ["Space", "Enter", "r"]) await rewindsBy(() => button.press(key));
  await skipAhead();
  await page.keyboard.down("r");
  await goesOn("ticks", -40);
  await page.keyboard.up("r");

  await page.getByText("Restart").click();
  await message().toMatch(/to start/);
  await set({ hearts: 0, ticks: 5 });
  await message().toMatch(/Overrun/);
  await page.mouse.click(100, 200);
  await page.keyboard.press("Enter");
  await message().toMatch(/to start/);
  expect([await read("hearts"), await read("x")]).toEqual([5, 0]);
});

test("the slider's number is the horde's, after a rewind and after a death", async () => {
  const { page, game, message, set, skipAhead, rewindsBy } = await openGame({
    width: 600,
    height: 320,
  });
  async function expectSize(size, place) {
    await expect.poll(() => textOf(page, "#size-text")).toBe(String(size));
    expect(await game.evaluate(({ living }) => living().length)).toBe(size);
    expect(await page.locator("#size").inputValue()).toBe(place);
  }
  await skipAhead();
  await rewindsBy(async () => {
    await page.locator("#size").fill("0.2");
    await expectSize(600, "0.2");
    await page.keyboard.press("r");
  });
  await expectSize(250, "0");
  await set({ hearts: 0 });
  await page.locator("#size").fill("0.2");
  await page.getByText("Play again").click();
  await message().toMatch(/to start/);
  await expectSize(600, "0.2");
});

test("on a phone, it names no keys, and a second finger stops nothing", async () => {
  const { page, message, read, goesOn, rewindsBy } = await openGame({
    width: 320,
    height: 568,
    touch: true,
  });
  expect(await page.locator(".stage").innerText()).not.toMatch(/WASD|arrow|Enter|\([A-Z]\)/);
  const session = await page.context().newCDPSession(page);
  const touch = (type, ...touchPoints) =>
    session.send("Input.dispatchTouchEvent", { type, touchPoints });
  const thumb = { x: 100, y: 220, id: 0 };
  await touch("touchStart", { ...thumb, y: 290 });
  await touch("touchMove", thumb);
  await goesOn("y", -30);
  const second = { x: 220, y: 250, id: 1 };
  await touch("touchStart", thumb, second);
  await goesOn("y", -30);
  await touch("touchEnd", second);
  await goesOn("y", -30);
  expect(await read("x")).toBe(0);

  const { x, y } = await page.locator("#pause").boundingBox();
  const onPause = { x: x + 20, y: y + 20, id: 1 };
  await touch("touchStart", thumb, onPause);
  await touch("touchEnd", onPause);
  await message().toBe("Paused");
  await touch("touchEnd");
  await rewindsBy(() => page.locator("#rewind").tap());
});
