import { describe, expect, test } from "vitest";
import { expectAlike, pixiPage } from "./pixi-page.js";

describe.each([
  ["pixi.js", "webgl"],
  ["pixi.js", "webgpu"],
  ["pixi.js-oldest", "webgl"],
  ["pixi.js-oldest", "webgpu"],
])("with %s on %s, SceneSprites", (version, preference) => {
  const run = pixiPage(version, preference);

  test.each([
    { name: "plain, trimmed and rotated frames" },
    { name: "an atlas of 600 frames", frames: 600 },
    { name: "3 atlases, straight and premultiplied", atlases: 3 },
    { name: "20 atlases", atlases: 20 },
    { name: "20 atlases at resolution 2", atlases: 20, resolution: 2 },
    { name: "a 3D scene", space: "3d" },
    { name: "a scene with threads", threads: 2, capacity: 100 },
  ])("draws what Sprites do, added and covering: $name", async (options) => {
    const script = async ({ scene, ours, frame, scatter, compare }) => {
      scatter(20, 1, -3);
      ours.draw();
      const right = await compare();
      frame.values[39]++;
      ours.draw();
      scene.dispose();
      return { right, oneFrameOff: await compare() };
    };
    delete (options = { ...options }).name;
    const { right, oneFrameOff } = await run(script, options);
    expectAlike({ right });
    expect(oneFrameOff.wrong).toBeGreaterThan(50);
  });

  test("draws rigs among plain nodes, each part with its own frame and mode or the node's", async () => {
    const script = async ({ scene, ours, theirs, textures, add, compare }, kit) => {
      const { Container, Sprite } = kit.PIXI;
      const flipbook = ours.flipbook([4, 13], { fps: 2, node: 3, name: "flip" });
      const own = { ...ours.propsOf(17), x: -9, columns: { frame: 17, additive: 1 } };
      const prefab = new kit.Prefab([{}, own, { width: 28, height: 24, y: 9 }, ours.propsOf(4)]);
      const rig = new kit.Rig(scene, { name: "unit", prefab, clips: [flipbook] });
      const results = {};
      for (const step of ["few", "more", "yet more"]) {
        for (let i = 0; i < 6; i++) {
          const place = { x: 25 + 15 * i, y: 20 + 9 * step.length + i, angle: 50 * i + 7 };
          const columns = { frame: 3 * i, additive: i % 2 };
          rig.play(rig.spawn(1, { ...place, columns }), "flip", { time: 0.15 * i });
          const blendMode = i % 2 ? "add" : "normal";
          const children = [
            new Sprite({ texture: textures[17], x: -9, blendMode: "add" }),
            new Sprite({
              texture: textures[3 * i],
              anchor: 0.5,
              width: 28,
              height: 24,
              y: 9,
              blendMode,
            }),
            new Sprite({ texture: textures[i < 4 ? 4 : 13], blendMode }),
          ];
          theirs.addChild(new Container({ ...place, children }));
          add({ ...place, y: place.y + 12, frame: 19 - i });
        }
        ours.draw();
        // Neither the caller's own loan nor growth touches the picture.
        scene.pack({ under: scene.root.children[0], colors: true, reuse: true });
        scene.reserve(2 * scene.capacity);
        results[step] = await compare();
      }
      return results;
    };
    expectAlike(await run(script, { atlases: 20 }));
  });

  test("makes one draw call up to eight atlases, and beyond that as few as the order allows", async () => {
    const script = async ({ scene, ours, theirs, add, compare, drawCalls }) => {
      const count = (length, frameAt) => Array.from({ length }, (_, i) => frameAt(i));
      const orders = [count(40, (i) => i % 8), count(18, (i) => i), count(30, (i) => 19 - (i % 8))];
      orders.push([...count(16, (i) => i % 8), ...count(21, (i) => 8 + (i % 7)), 0, 1, 2]);
      const [calls, pictures] = [[], {}];
      for (const order of orders) {
        scene.root.destroyAllChildren();
        theirs.removeChildren();
        order.forEach((frame, i) =>
          add({ frame, x: 20 + 2 * i, y: 20 + 9 * (i % 9), additive: i % 2 }),
        );
        ours.draw();
        pictures[calls.push(await drawCalls())] = await compare();
      }
      return { calls, pictures };
    };
    const eight = await run(script, { atlases: 8, frames: 20 });
    expect(eight.calls).toEqual([[40], [18], [30], [40]]);
    const twenty = await run(script, { atlases: 20 });
    expect(twenty.calls).toEqual([[40], [8, 8, 2], [30], [16, 22, 2]]);
    for (const { pictures } of [eight, twenty]) expectAlike(pictures);
  });

  test("follows an atlas's new style, a frame's new atlas, and an atlas that is unloaded", async () => {
    const script = async ({ ours, twinOf, sources, textures, scatter, compare }, { PIXI }) => {
      scatter(12, 2.5);
      ours.draw();
      const results = { first: await compare() };
      // Some releases keep a Sprite's old sampler, so the Sprites get new atlases with that style.
      const sprites = [...twinOf.values()].slice(1).map((twin) => twin.children[0]);
      for (const source of sources) {
        source.style = new PIXI.TextureStyle({ scaleMode: "nearest" });
        const { resource, alphaMode } = source;
        const copy = new PIXI.CanvasSource({ resource, alphaMode, scaleMode: "nearest" });
        for (const sprite of sprites.filter((each) => each.texture.source === source)) {
          const { frame, orig, trim, rotate } = sprite.texture;
          const texture = new PIXI.Texture({ source: copy, frame, orig, trim, rotate });
          Object.assign(sprite, { original: sprite.texture, texture });
        }
      }
      results.style = await compare();
      const using = (texture) => sprites.filter((each) => each.original === texture);
      textures[1].source = sources[2];
      for (const sprite of using(textures[1])) sprite.texture = textures[1];
      ours.draw();
      results.moved = await compare();
      for (const sprite of sprites) sprite.visible = sprite.original.source !== sources[0];
      sources[0].destroy();
      results.unloaded = await compare();
      return results;
    };
    expectAlike(await run(script, { atlases: 10 }));
  });

  test("takes on the transform, colour, mask and filters of its containers", async () => {
    const results = await run(async ({ ours, theirs, holder, stage, ...twins }, { PIXI }) => {
      const results = {};
      twins.scatter(12);
      ours.draw();
      for (const each of [ours, theirs]) Object.assign(each, { x: 5.2, angle: -9, alpha: 0.9 });
      Object.assign(holder, { x: 30, angle: 20, scale: 0.8, alpha: 0.8, tint: 0xffe0a0 });
      results.nested = await twins.compare();
      holder.isRenderGroup = true;
      results.renderGroup = await twins.compare();
      holder.mask = stage.addChild(new PIXI.Graphics().circle(64, 64, 40).fill());
      results.masked = await twins.compare();
      holder.filters = [new PIXI.ColorMatrixFilter()];
      holder.filters[0].negative();
      results.filtered = await twins.compare();
      return results;
    });
    expectAlike(results);
  });

  test("blends and rounds as Sprites do", async () => {
    const results = await run(async ({ ours, holder, scatter, compare }) => {
      const results = {};
      scatter(12);
      ours.draw();
      for (const mode of ["add", "multiply", "screen", "erase", "normal"]) {
        holder.blendMode = mode;
        results[mode] = await compare();
      }
      return results;
    });
    expectAlike(results);
    const rounded = await run(async ({ ours, twinOf, add, compare }) => {
      ours.roundPixels = true;
      for (let i = 0; i < 4; i++) {
        const node = add({ x: 20.3 + 29 * i, y: 40.7, frame: i });
        twinOf.get(node).children[0].roundPixels = true;
      }
      ours.draw();
      return compare();
    });
    expectAlike({ rounded });
  });

  test("follows a scene that grows, shrinks and empties", async () => {
    const { empty, ...results } = await run(async ({ scene, ours, theirs, ...twins }) => {
      const results = {};
      const step = (name) => (ours.draw(), twins.compare().then((each) => (results[name] = each)));
      const clear = () => {
        for (const child of scene.root.children) child.destroy();
        theirs.removeChildren();
      };
      twins.scatter(2);
      await step("few");
      const { capacity } = scene;
      twins.scatter(600, 0.3);
      if (scene.capacity === capacity) throw new Error("The scene has not grown.");
      await step("grown");
      clear();
      await step("empty");
      twins.add({ x: 60, y: 60, angle: 10 });
      await step("one");
      twins.scatter(9);
      await step("more");
      scene.reserve(10_000);
      scene.dispose();
      results.kept = await twins.compare();
      return results;
    });
    expectAlike(results);
    expect(empty).toEqual({ covered: 0, wrong: 0 });
  });

  test("shows only what is asked for, and nothing for a frame that it lacks", async () => {
    const results = await run(async ({ scene, ours, textures, twinOf, add, compare }, kit) => {
      const [left, right] = [30, 100].map((x) => add({ x, y: 60, angle: 10 }));
      twinOf.get(right).visible = false;
      ours.draw({ under: left });
      const results = { under: await compare() };
      ours.draw({ cull: { x: 0, y: 0, width: 64, height: 128 } });
      results.cull = await compare();

      const frame = scene.column("any", Float64Array);
      const other = new kit.SceneSprites({ scene, textures, frame });
      ours.draw({ cull: { x: -9, y: -9, width: 1, height: 1 } });
      ours.addChild(other);
      frame.values[left.index] = 0.9;
      for (const value of [-1, 10, 16, 256, 1e20, NaN]) {
        frame.values[right.index] = value;
        other.draw();
        results[value] = await compare();
      }
      return results;
    });
    expectAlike(results);
  });

  test("follows a frame that is updated", async () => {
    const moved = await run(async ({ ours, textures, add, pixelsOf, compare }) => {
      add({ x: 60, y: 60, angle: 10 });
      ours.draw();
      await pixelsOf(ours);
      textures[0].frame.x += 8;
      textures[0].update();
      ours.draw();
      return compare();
    });
    expectAlike({ moved });
  });

  test("frees its buffers and nothing else when destroyed", async () => {
    const { next, ...counts } = await run(async ({ scene, ours, ...twins }, kit) => {
      const { renderer, textures, frame, holder, theirs } = twins;
      const { gl } = renderer;
      twins.scatter(12);
      ours.draw();
      await twins.pixelsOf(ours);
      const freed = gl ? kit.spy(gl, "deleteBuffer") : kit.spy(GPUBuffer.prototype, "destroy");
      ours.destroy();
      ours.destroy();
      const buffers = freed.stop().length;
      const other = holder.addChild(new kit.SceneSprites({ scene, textures, frame }));
      other.draw();
      const shown = await twins.pixelsOf(null);
      other.destroy();
      const expected = await twins.pixelsOf(theirs);
      return { buffers, next: shown.filter((v, i) => Math.abs(v - expected[i]) > 4) };
    });
    expect(counts).toEqual({ buffers: 7 });
    expect(next.length).toBeLessThan(30);
  });

  // That release of PixiJS never asks for a new device.
  const staysLost = version === "pixi.js-oldest" && preference === "webgpu";
  test.skipIf(staysLost)("comes back after the context is lost, with no new draw()", async () => {
    const script = async ({ renderer, ours, scatter, compare }) => {
      scatter(12);
      ours.draw();
      const before = await compare();
      const restored = new Promise((contextChange) =>
        renderer.runners.contextChange.add({ contextChange }),
      );
      if (renderer.gpu) renderer.gpu.device.destroy();
      else renderer.context.forceContextLoss();
      await restored;
      const after = await compare();
      scatter(20, 0.5);
      ours.draw();
      return { before, after, later: await compare() };
    };
    for (const atlases of [1, 20]) expectAlike(await run(script, { atlases }));
  });
});
