import { expect, test } from "vitest";
import { expectClose } from "../support/expect.js";
import { spineDrawer } from "./compare.js";
import { arm, mesh, modelOf, region } from "./skeletons.js";

// PixiJS reads this as it loads, and Node 20 has none.
globalThis.navigator ??= { userAgent: "" };
const { Rectangle, Texture, TextureSource } = await import("pixi.js");

/** PixiJS with a loader of blank images, `scale` times as large as the atlas says. */
function pixiWith(requests, scale = 1) {
  const load = async ({ src, data }) => {
    requests.set(src, data);
    const [width, height] = src.includes("glow") ? [64, 64] : [256, 128];
    return { source: new TextureSource({ width: width * scale, height: height * scale }) };
  };
  return { Assets: { load }, Rectangle, Texture };
}

const TWO_PAGES = arm({ attachments: { hand: { it: region("fire1") } } });

test.each([
  ["plain", region, 1],
  ["both", region, 0.5],
  ["upside-down", mesh, 1],
  ["sideways", mesh, 2],
])("the texture of '%s' has the corners that Spine gives it", async (path, kind, scale) => {
  // A mesh's corners are those of the untrimmed image, so compare the directions of the edges.
  const edges = ([x, y, x1, y1, x2, y2]) => [x1 - x, y1 - y, x2 - x, y2 - y];
  const signs = (corners) => edges(corners).map((edge) => Math.sign(+edge.toFixed(5)) + 0);
  for (const yDown of [true, false]) {
    const json = arm({ attachments: { hand: { it: kind(path) } } });
    const { runtime, data, model } = modelOf("4.2", json, { yDown });
    const textures = await model.loadTextures(pixiWith(new Map(), scale), "");
    const { x0, y0, x1, y1, x2, y2, x3, y3 } = textures.find(({ label }) => label === path).uvs;
    // From the bottom left to the top left, and then the top right.
    const ours = yDown ? [x3, y3, x0, y0, x1, y1] : [x0, y0, x3, y3, x2, y2];
    const { uvs } = spineDrawer(runtime, data)().at(-1);
    if (kind === region) expectClose(ours, uvs.slice(0, 6), 1e-6);
    else expect(signs(ours)).toEqual(signs([0, 1, 6, 7, 4, 5].map((at) => uvs[at])));
  }
});

test("each page is loaded with its own alpha and filter", async () => {
  const requests = new Map();
  await modelOf("4.2", TWO_PAGES).model.loadTextures(pixiWith(requests), "art");
  expect(Object.fromEntries(requests)).toEqual({
    "art/body.png": { alphaMode: "premultiply-alpha-on-upload", scaleMode: "linear" },
    "art/glow.png": { alphaMode: "premultiplied-alpha", scaleMode: "nearest" },
  });
});

test("a function may give each page's URL, and anything else is refused", async () => {
  const [requests, { model }] = [new Map(), modelOf("4.2", TWO_PAGES)];
  await model.loadTextures(pixiWith(requests), (page) => `/${page}?v=2`);
  expect([...requests.keys()]).toEqual(["/body.png?v=2", "/glow.png?v=2"]);
  await expect(model.loadTextures(pixiWith(requests))).rejects.toThrow(/folder/);
  await expect(model.loadTextures({ Texture }, "")).rejects.toThrow(/Assets/);
});
