// The calls of SceneSprites that are the same on any renderer.

import { expect, test } from "vitest";
import { expectAlike, pixiPage } from "./pixi-page.js";

const run = pixiPage("pixi.js", "webgl");
const matching = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

test("propsOf, show and flipbook give a frame the size and anchor of its Sprite", async () => {
  const script = async ({ scene, ours, theirs, frame, textures, compare }, { PIXI }) => {
    const places = textures.map((_, i) => ({
      x: 25 + 23 * (i % 4),
      y: 25 + 30 * (i >> 2),
      angle: 17 * i,
    }));
    const nodes = places.map(
      (place, i) => scene.createNode({ ...place, ...ours.propsOf(i) }).index,
    );
    const results = {};
    async function step(name, frameAt) {
      theirs.removeChildren();
      places.forEach((place, i) =>
        theirs.addChild(new PIXI.Sprite({ ...place, texture: textures[frameAt(i)] })),
      );
      ours.draw();
      results[name] = await compare();
    }
    await step("propsOf", (i) => i);
    ours.show(nodes, 5);
    await step("one for all", () => 5);
    ours.show([-1, ...nodes], ["none", ...textures.toReversed()]);
    await step("an array", (i) => 9 - i);
    nodes.forEach((node, i) => (frame.values[node] = (i * 3) % 10));
    ours.show(nodes, frame);
    await step("a Column", (i) => (i * 3) % 10);
    const flipbook = ours.flipbook([7, 0, textures[4]], { fps: 10, name: "spin" });
    flipbook.apply(
      scene,
      nodes,
      nodes.map((_, i) => 0.01 + 0.04 * i),
    );
    await step("flipbook", (i) => [7, 7, 7, 0, 0, 4, 4, 4, 7, 7][i]);
    return { results, clip: [flipbook.name, flipbook.duration] };
  };
  const { results, clip } = await run(script, { atlases: 3 });
  expectAlike(results);
  expect(clip).toEqual(["spin", 0.3]);
});

test("frames have the names of a record, or of a Spritesheet and those linked to it", async () => {
  const script = async ({ scene, frame, sources }, { PIXI, SceneSprites, Prefab }) => {
    const parse = async (source, frames) => {
      const sheet = new PIXI.Spritesheet(new PIXI.Texture({ source }), {
        frames,
        meta: { scale: 2 },
      });
      return (await sheet.parse(), sheet);
    };
    const sheet = await parse(sources[0], { dagger: { frame: { x: 0, y: 0, w: 10, h: 40 } } });
    const shield = { frame: { x: 0, y: 0, w: 20, h: 30 }, anchor: { x: 0.5, y: 1 }, rotated: true };
    const trim = { trimmed: true, spriteSourceSize: { x: 2, y: 4 }, sourceSize: { w: 36, h: 38 } };
    sheet.linkedSheets = [await parse(sources[1], { shield: { ...shield, ...trim } })];
    const record = { ...sheet.textures, ...sheet.linkedSheets[0].textures };
    return [sheet, record].map((textures) => {
      const sprites = new SceneSprites({ scene, textures, frame });
      const tops = scene.instantiate(new Prefab([{}, sprites.propsOf("dagger")]), 2);
      sprites.show(tops, ["dagger", "shield"]);
      sprites.flipbook(["dagger", "shield"], { fps: 1, node: 1 }).apply(scene, tops, [1.9, 0]);
      const widths = [...tops].flatMap((top) => [...scene.views.width.slice(top, top + 2)]);
      return { shield: sprites.propsOf("shield"), widths };
    });
  };
  const shield = { width: 18, height: 19, anchorX: 0.5, anchorY: 1, columns: { frame: 1 } };
  expect(await run(script, { atlases: 2 })).toEqual(
    Array(2).fill({ shield, widths: [5, 18, 18, 5] }),
  );
});

test("a frame that cannot be shown is refused, and nothing is set", async () => {
  const script = ({ scene, ours, textures, add }, { SceneSprites, refusal }) => {
    const nodes = [add({ width: 1 }).index, add({ width: 1 }).index];
    const narrow = new SceneSprites({ scene, textures, frame: scene.column("small", Int8Array) });
    const errors = [
      () => ours.propsOf("axe"),
      () => ours.propsOf(200),
      () => ours.show(nodes, [0, 0.5]),
      () => ours.show(nodes, [0]),
      () => ours.show([1e9], 0),
      () => narrow.show(nodes, [127, 128]),
      () => new SceneSprites({ scene, textures }).propsOf(1),
      () => ours.flipbook([], { fps: 1 }),
      () => ours.flipbook([0]),
      () => ours.flipbook([0], { fps: 0 }),
      () => ours.flipbook([0], { fps: 1, node: -1 }),
    ].map(refusal);
    return { errors, widths: nodes.map((node) => scene.views.width[node]) };
  };
  const { errors, widths } = await run(script, { frames: 200 });
  expect(errors).toEqual(
    matching(
      /^INVALID_ARGUMENT propsOf: .* from 0 to 199, not "axe"/,
      /^INVALID_ARGUMENT propsOf: .* not 200/,
      /^INVALID_ARGUMENT show: .* not 0.5/,
      /^INVALID_ARGUMENT show: .* as long as the list/,
      /^INVALID_ARGUMENT .*index/,
      /^INVALID_ARGUMENT show: .* frame Column .* not 128/,
      /^INVALID_ARGUMENT propsOf: .* frame Column/,
      /^INVALID_ARGUMENT flipbook: .*frames/,
      /^INVALID_ARGUMENT flipbook: options/,
      /^INVALID_ARGUMENT flipbook: fps/,
      /^INVALID_ARGUMENT flipbook: node/,
    ),
  );
  expect(widths).toEqual([1, 1]);
});

test("with nothing drawn, it adds nothing to its parent's bounds, however it is turned", async () => {
  const sizes = await run(({ ours, add }, { PIXI }) => {
    const square = new PIXI.Sprite({
      texture: PIXI.Texture.WHITE,
      x: 100,
      y: 100,
      width: 10,
      height: 10,
    });
    const parent = new PIXI.Container({ children: [square, ours] });
    const size = () => [parent.width, parent.getBounds().height, ours.width];
    const sizes = [size()];
    const node = add({});
    ours.draw();
    sizes.push(size());
    node.destroy();
    ours.draw();
    ours.angle = 30;
    return [...sizes, size()];
  });
  expect(sizes).toEqual([
    [10, 10, 0],
    [124, 122, 28],
    [10, 10, 0],
  ]);
});

test("its bounds and hits are those of the Sprites, and follow each draw()", async () => {
  const steps = await run(({ ours, theirs, twinOf, add }) => {
    const step = () => {
      ours.draw();
      const sprites = [...twinOf.values()].slice(1).map((twin) => twin.children[0]);
      const points = Array.from({ length: 400 }, (_, i) => ({ x: (i % 20) * 6.1, y: i * 0.31 }));
      const box = ({ x, y, width, height }) => [x, y, width, height].map(Math.round);
      return [
        [box(ours.getLocalBounds()), points.filter((point) => ours.containsPoint(point))],
        [
          box(theirs.getLocalBounds()),
          points.filter((point) => sprites.some((each) => each.containsPoint(each.toLocal(point)))),
        ],
      ];
    };
    const first = step();
    add({ x: 30, y: 40, angle: 30 });
    const second = step();
    add({ x: 90, y: 80, angle: 200, scaleX: -1.5, frame: 3 });
    return [first, second, step()];
  });
  for (const [ours, theirs] of steps) expect(ours).toEqual(theirs);
  expect(steps[2][0][1].length).toBeGreaterThan(20);
});

test("drawing leaves the caller's own pack() alone", async () => {
  const [before, after] = await run(({ scene, frame, ours, scatter }) => {
    scatter(5);
    const held = [scene.pack({ colors: true, columns: [frame] }), scene.drawOrder()];
    const before = JSON.stringify(held);
    ours.draw({ under: scene.root.children[3] });
    return [before, JSON.stringify(held)];
  });
  expect(after).toBe(before);
});

test("bad input is refused, and the picture stays", async () => {
  const { errors, kept, gone } = await run(async (twins, kit) => {
    const { scene, textures, ours } = twins;
    const make = (options) => () => new kit.SceneSprites({ scene, textures, ...options });
    const { refusal } = kit;
    const [other, disposed] = [new kit.Scene(), new kit.Scene()];
    disposed.dispose();
    twins.scatter(5);
    ours.draw();
    const errors = [
      () => new kit.SceneSprites(),
      make({ scene: {} }),
      make({ scene: disposed }),
      make({ textures: [] }),
      make({ textures: [textures[0], "hero.png"] }),
      make({ textures: { hero: null } }),
      make({ textures: textures[0] }),
      make({ additive: true }),
      make({ frame: other.column("frame", Uint8Array) }),
      make({ frames: 1 }),
      () => ours.draw({ colors: true }),
      () => ours.draw({ cull: 5 }),
      () => ours.draw({ under: other.root }),
    ].map(refusal);
    const kept = await twins.compare();
    twins.theirs.destroy({ children: true });
    ours.destroy({ texture: true });
    errors.push(refusal(() => ours.draw()));
    return { errors, kept, gone: textures.every((texture) => texture.destroyed) };
  });
  expect(errors).toEqual(
    matching(
      /^INVALID_ARGUMENT new SceneSprites: options must/,
      /^INVALID_ARGUMENT new SceneSprites: scene must/,
      /^DISPOSED new SceneSprites/,
      /^INVALID_ARGUMENT .* one or more Textures/,
      /^INVALID_ARGUMENT .* textures\[1\] must be a Texture/,
      /^INVALID_ARGUMENT .* textures\["hero"\] must be a Texture/,
      /^INVALID_ARGUMENT .* or a Spritesheet/,
      /^INVALID_ARGUMENT new SceneSprites: additive must/,
      /^INVALID_ARGUMENT new SceneSprites: frame must/,
      /^INVALID_ARGUMENT .*"frames"/,
      /^INVALID_ARGUMENT draw: .*"colors"/,
      /^INVALID_ARGUMENT/,
      /^FOREIGN_NODE/,
      /^DESTROYED draw/,
    ),
  );
  expectAlike({ kept });
  expect(gone).toBe(true);
});

test("the canvas renderer and WebGL 1 each get an error that names them", async () => {
  const errors = await run(async ({ ours, add }, { PIXI, refusal }) => {
    add({});
    ours.draw();
    const errors = [];
    for (const options of [{ preference: "canvas" }, { preferWebGLVersion: 1 }]) {
      const renderer = await PIXI.autoDetectRenderer({ ...options, width: 8, height: 8 });
      errors.push(refusal(() => renderer.render(new PIXI.Container({ children: [ours] }))));
    }
    return errors;
  });
  expect(errors).toEqual(matching(/needs WebGL 2 or WebGPU.* canvas/, /needs .* using WebGL 1/));
});
