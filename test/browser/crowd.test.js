import { expect, test } from "vitest";
import { moduleOf, openPage, pictureOf, textOf, waitForFrames } from "./pages.js";

async function openCrowd(count) {
  const page = await openPage(`/crowd/?count=${count}`, { width: 760, height: 460 });
  await expect.poll(() => textOf(page, "#drawn")).toMatch(/calls/);
  return page;
}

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

test("stock three.js shows the same picture, and both times stay on show", async () => {
  const page = await openCrowd(20);
  const walking = await picture(page);
  await page.locator("#fade").fill("50");
  const fading = await picture(page);
  expect(fading.differenceFrom(walking)).toBeGreaterThan(0.01);
  const ours = await drawn(page);
  expect(await textOf(page, "#stock-time")).toBe("not run");

  await toggle(page, "use-stock");
  expect((await picture(page)).differenceFrom(fading)).toBeLessThan(0.0005);
  expect(await drawn(page)).not.toBe(ours);
  for (const id of ["#stock-time", "#instanced-time"])
    expect(await textOf(page, id)).toMatch(/\d ms/);
});

test("the slider sets the count, culling draws fewer, and the swords can go", async () => {
  const page = await openCrowd(1);
  await toggle(page, "shadows");
  await page.locator("#count").fill("150");
  const culled = await picture(page);
  expect(parseInt(await drawn(page))).toBeLessThan(130);
  await toggle(page, "cull");
  expect(await drawn(page)).toBe("150 in 3 calls");
  expect((await picture(page)).differenceFrom(culled)).toBe(0);
  await toggle(page, "props");
  expect((await picture(page)).differenceFrom(culled)).toBeGreaterThan(0.001);
});

test("a click selects a character, and one on the sky selects no one", async () => {
  const page = await openCrowd(3);
  const { positions } = await (
    await moduleOf(page, "/crowd/main.ts")
  ).evaluate(({ herd }) => ({ positions: [...herd.positions] }));
  const { x, y } = await (
    await moduleOf(page, "/crowd/set.ts")
  ).evaluate(
    ({ camera }, point) => ({ ...camera.position.clone().fromArray(point).project(camera) }),
    positions.slice(6),
  );
  const box = await page.locator("canvas").boundingBox();
  await page.mouse.click(box.x + (box.width * (1 + x)) / 2, box.y + (box.height * (1 - y)) / 2);
  expect(await textOf(page, "#selection")).toBe("Character 2 is selected");
  await page.mouse.click(box.x + 5, box.y + 5);
  expect(await textOf(page, "#selection")).toBe("No one is selected");
});

test("it takes a dropped .glb with its clips", async () => {
  const page = await openCrowd(5);
  const before = await picture(page);
  const bytes = await page.evaluate(`(async () => {
    const { GLTFExporter } = await import("/@id/three/addons/exporters/GLTFExporter.js");
    const { scene, animations } = (await import("/crowd/character.ts")).buildCharacter();
    const options = { binary: true, animations: animations.slice(1) };
    return [...new Uint8Array(await new GLTFExporter().parseAsync(scene, options))];
  })()`);
  await drop(page, "fan.glb", bytes);
  await expect.poll(() => textOf(page, "#model-name")).toBe("fan.glb");
  expect(await page.locator("#from option").allTextContents()).toEqual(["Cheer"]);
  expect(await textOf(page, "#message")).toBe("");
  expect((await picture(page)).differenceFrom(before)).toBeGreaterThan(0.003);
});

test("it says why it cannot use a file, and keeps its crowd", async () => {
  const page = await openCrowd(5);
  const before = await picture(page);
  const draco = ["KHR_draco_mesh_compression"];
  for (const [name, bytes, reason] of [
    ["notes.txt", Buffer.from("hello"), "not a .glb"],
    ["cut.glb", glbOf({ nodes: [{}] }).subarray(0, 30), "could not read"],
    ["empty.glb", glbOf({ nodes: [{}] }), "no mesh"],
    ["small.glb", glbOf({ extensionsUsed: draco, extensionsRequired: draco }), "Draco"],
  ]) {
    await drop(page, name, bytes);
    await expect.poll(() => textOf(page, "#message")).toContain(`${name} cannot be used.`);
    expect(await textOf(page, "#message")).toContain(reason);
  }
  expect((await picture(page)).differenceFrom(before)).toBe(0);
});
