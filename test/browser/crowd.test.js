import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { moduleOf, openPage, pictureOf, textOf, waitForFrames } from "./pages.js";

async function openCrowd(count, prepare) {
  const page = await openPage(`/crowd/?count=${count}`, { width: 710, height: 340, prepare });
  await toggle(page, "shadows");
  await expect.poll(() => textOf(page, "#drawn")).toMatch(/calls/);
  return page;
}

/** The page stands still under reduced motion, so this plays the battle on. */
const inBattle = async (page, action, given) =>
  (await moduleOf(page, "/crowd/main.ts")).evaluate(action, given);
const play = (page, seconds) =>
  inBattle(
    page,
    ({ battle }, steps) => {
      while (steps-- > 0) battle.step(0.05, 2);
    },
    seconds / 0.05,
  );

const toggle = (page, id) => page.locator(`label:has(#${id})`).click();
const drawn = async (page) => (await waitForFrames(page), textOf(page, "#drawn"));
const picture = async (page) => (await waitForFrames(page), pictureOf(page));

function drop(page, name, bytes) {
  return page.evaluate(
    ([fileName, data]) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([Uint8Array.from(data)], fileName));
      document
        .querySelector("canvas")
        .dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    },
    [name, [...bytes]],
  );
}

function glbOf(contents) {
  const text = JSON.stringify({ asset: { version: "2.0" }, scenes: [{ nodes: [0] }], ...contents });
  const json = Buffer.from(text.padEnd(4 * Math.ceil(text.length / 4)));
  const header = Uint32Array.of(0x46546c67, 2, 20 + json.length, json.length, 0x4e4f534a);
  return Buffer.concat([Buffer.from(header.buffer), json]);
}

test("both engines and both renderers show the same battle, and it says which is faster", async () => {
  // Software WebGPU cannot show a canvas, so WebGPURenderer gets its other back end.
  const page = await openCrowd(12, () => delete Navigator.prototype.gpu);
  const start = await picture(page);
  await play(page, 1);
  const ours = await picture(page);
  expect(ours.differenceFrom(start)).toBeGreaterThan(0.01);
  const calls = await drawn(page);
  await expect.poll(() => textOf(page, "#instanced-time")).toMatch(/\d ms/);
  expect(await textOf(page, "#stock-time")).toBe("not run");

  await toggle(page, "use-stock");
  expect((await picture(page)).differenceFrom(ours)).toBeLessThan(0.0005);
  expect(await drawn(page)).not.toBe(calls);
  await expect.poll(() => textOf(page, "#verdict")).toMatch(/ is \d+\.\d× as fast/);

  await toggle(page, "use-instanced");
  await toggle(page, "use-webgpu");
  await expect.poll(() => drawn(page)).toContain("fallback");
  expect((await picture(page)).differenceFrom(ours)).toBeLessThan(0.01);
});

test("fighters travel as their clips do, fall, lie still, fade and are picked", async () => {
  const page = await openCrowd("abc");
  expect(await textOf(page, "#count-label")).toBe("500");
  await page.locator("#count").fill("2");
  const story = await inBattle(page, ({ battle }) => {
    const { rig, scene, fighters } = battle;
    const seen = new Set();
    for (let step = 0; step < 400; step++) {
      battle.step(0.05, 2);
      const fallen = fighters.find((node) => rig.stateOf(node).clip === "Fall");
      if (fallen === undefined) continue;
      const hasEnded = rig.stateOf(fallen).time > 0.89;
      seen.add(scene.node(fallen).alpha < 1 ? "fades" : hasEnded ? "lies" : "falls");
    }
    return { seen: [...seen], speeds: [0, 1, 2].map((speed) => battle.groundSpeed(speed)) };
  });
  expect(story.seen).toEqual(["falls", "lies", "fades"]);
  expect(story.speeds[0]).toBe(0);
  expect(story.speeds[2]).toBeGreaterThan(1.5 * story.speeds[1]);
  for (const id of ["#walk", "#run"]) await page.locator(id).selectOption("Idle");
  await expect.poll(() => textOf(page, "#speed-label")).toBe("0.0 m/s");

  const at = await inBattle(page, ({ battle }) =>
    battle.scene.node(battle.fighters[1]).getWorldPosition(),
  );
  const { x, y } = await (
    await moduleOf(page, "/crowd/set.ts")
  ).evaluate(({ camera }, point) => ({ ...camera.position.clone().copy(point).project(camera) }), {
    ...at,
    y: at.y + 0.3,
  });
  const box = await page.locator("canvas").boundingBox();
  await page.mouse.click(box.x + (box.width * (1 + x)) / 2, box.y + (box.height * (1 - y)) / 2);
  expect(await textOf(page, "#selection")).toBe("Blue fighter 1 is selected");
  await page.mouse.click(box.x + 5, box.y + 5);
  expect(await textOf(page, "#selection")).toBe("No one is selected");
});

test("it takes a dropped .glb, or says why not and keeps its battle", async () => {
  const page = await openCrowd(4);
  const before = await picture(page);
  const bytes = await page.evaluate(`(async () => {
    const { GLTFExporter } = await import("/@id/three/addons/exporters/GLTFExporter.js");
    const { PointLight } = await import("/@id/three");
    const { scene, animations } = (await import("/crowd/character.ts")).buildCharacter();
    const options = { binary: true, animations: animations.slice(4) };
    return [...new Uint8Array(await new GLTFExporter().parseAsync(scene.add(new PointLight()), options))];
  })()`);
  for (const [name, data, reason] of [
    ["notes.txt", Buffer.from("hello"), "not a .glb"],
    ["cut.glb", bytes.slice(0, -100), "cut short"],
    ["empty.glb", glbOf({ nodes: [{}] }), "no mesh"],
  ]) {
    await drop(page, name, data);
    await expect.poll(() => textOf(page, "#message")).toContain(`${name} cannot be used.`);
    expect(await textOf(page, "#message")).toContain(reason);
  }
  expect((await picture(page)).differenceFrom(before)).toBe(0);

  const long = `${"long".repeat(40)}.glb`;
  await drop(page, long, bytes);
  await expect.poll(() => textOf(page, "#model-name")).toBe(long);
  expect(await page.locator("#fall option").allTextContents()).toEqual(["none", "Fall"]);
  expect(await textOf(page, "#message")).toBe("");
  expect(await textOf(page, "#model-notes")).toMatch(/^Left out: 1 object\. .*PointLight/);
  expect(
    await page.locator("aside").evaluate((aside) => aside.scrollWidth - aside.clientWidth),
  ).toBe(0);

  for (const name of ["draco", "meshopt"]) {
    await drop(page, name, readFileSync(`test/fixtures/pyramid-${name}.glb`));
    await expect.poll(() => textOf(page, "#model-name")).toBe(name);
    expect(await page.locator("#clips").isVisible()).toBe(false);
    expect((await picture(page)).differenceFrom(before)).toBeGreaterThan(0.003);
  }
});
