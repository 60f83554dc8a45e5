import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { describe, expect, test } from "vitest";
import { openPage } from "./pages.js";
import { ISOLATION, servePage } from "./static-server.js";

const { outputFiles } = await build({
  stdin: {
    contents: 'import * as kit from "./pixi-twins.js"; Object.assign(globalThis, { kit });',
    resolveDir: fileURLToPath(new URL(".", import.meta.url)),
  },
  bundle: true,
  format: "esm",
  write: false,
});

/** Runs `script(twins, kit)` in a fresh page. */
async function inPage(preference, script, options) {
  const page = await openPage(await servePage(outputFiles[0].text, ISOLATION), {
    width: 200,
    height: 200,
  });
  const kit = await page.evaluateHandle("kit");
  const twins = await kit.evaluateHandle((kit, args) => kit.twins(...args), [preference, options]);
  return twins.evaluate(script, kit);
}

/** An edge that passes through the centre of a pixel may fall either way in float32. */
function expectAlike(results) {
  for (const [name, { covered, wrong }] of Object.entries(results)) {
    expect(covered, name).toBeGreaterThan(300);
    expect(wrong, name).toBeLessThanOrEqual(covered / 500);
  }
}

describe.each(["webgl", "webgpu"])("on %s, SceneSprites", (preference) => {
  const run = (script, options) => inPage(preference, script, options);

  test.each([
    { name: "plain, trimmed and rotated frames" },
    { name: "an atlas of 600 frames", frames: 600 },
    { name: "a 3D scene", space: "3d" },
    { name: "a scene with threads", threads: 2, capacity: 100 },
  ])("draws what Sprites do: $name", async ({ frames, space, threads, capacity }) => {
    const script = async ({ ours, frame, scatter, compare }) => {
      scatter(20);
      ours.draw();
      const right = await compare();
      frame.values[39]++;
      ours.draw();
      return { right, oneFrameOff: await compare() };
    };
    const { right, oneFrameOff } = await run(script, { frames, space, threads, capacity });
    expectAlike({ right });
    expect(oneFrameOff.wrong).toBeGreaterThan(50);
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

  test("comes back after the context is lost, with no new draw()", async () => {
    const results = await run(async ({ renderer, ours, scatter, compare }) => {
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
    });
    expectAlike(results);
  });

  test("makes one draw call, and frees its buffers and nothing else when destroyed", async () => {
    const { next, ...counts } = await run(async ({ scene, ours, ...twins }, kit) => {
      const { renderer, textures, frame, holder, theirs } = twins;
      const calls = (owner, name) => {
        const [log, original] = [[], owner[name]];
        owner[name] = function (...args) {
          log.push(args);
          return original.apply(this, args);
        };
        return log;
      };
      const { gl } = renderer;
      twins.scatter(12);
      ours.draw();
      await twins.pixelsOf(theirs);
      const draws = gl
        ? calls(gl, "drawElementsInstanced")
        : calls(GPURenderPassEncoder.prototype, "drawIndexed");
      await twins.pixelsOf(ours);
      const instances = draws.map((args) => args[gl ? 4 : 1]).filter((count) => count > 1);

      const freed = gl ? calls(gl, "deleteBuffer") : calls(GPUBuffer.prototype, "destroy");
      ours.destroy();
      ours.destroy();
      const buffers = freed.length;
      const other = holder.addChild(new kit.SceneSprites({ scene, textures, frame }));
      other.draw();
      const shown = await twins.pixelsOf(null);
      other.destroy();
      const expected = await twins.pixelsOf(theirs);
      return { instances, buffers, next: shown.filter((v, i) => Math.abs(v - expected[i]) > 4) };
    });
    expect(counts).toEqual({ instances: [24], buffers: 5 });
    expect(next.length).toBeLessThan(30);
  });
});

test("its bounds and hits are those of the Sprites, and follow each draw()", async () => {
  const steps = await inPage("webgl", ({ ours, theirs, twinOf, add }) => {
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
  const [before, after] = await inPage("webgl", ({ scene, frame, ours, scatter }) => {
    scatter(5);
    const held = [scene.pack({ colors: true, columns: [frame] }), scene.drawOrder()];
    const before = JSON.stringify(held);
    ours.draw({ under: scene.root.children[3] });
    return [before, JSON.stringify(held)];
  });
  expect(after).toBe(before);
});

test("bad input is refused, and the picture stays", async () => {
  const { errors, kept, gone } = await inPage("webgl", async (twins, kit) => {
    const { scene, textures, ours } = twins;
    const make = (options) => () => new kit.SceneSprites({ scene, textures, ...options });
    const refusal = (call) => {
      try {
        call();
      } catch ({ code, message }) {
        return `${code} ${message}`;
      }
    };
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
      make({ textures: [textures[0], kit.PIXI.Texture.WHITE] }),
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
    [
      /^INVALID_ARGUMENT new SceneSprites: options must/,
      /^INVALID_ARGUMENT new SceneSprites: scene must/,
      /^DISPOSED new SceneSprites/,
      /^INVALID_ARGUMENT .* one or more Textures/,
      /^INVALID_ARGUMENT .* textures\[1\] must be a Texture/,
      /^INVALID_ARGUMENT .* textures\[1\] must be a frame of the same atlas/,
      /^INVALID_ARGUMENT new SceneSprites: frame must/,
      /^INVALID_ARGUMENT .*"frames"/,
      /^INVALID_ARGUMENT draw: .*"colors"/,
      /^INVALID_ARGUMENT/,
      /^FOREIGN_NODE/,
      /^DESTROYED draw/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  expectAlike({ kept });
  expect(gone).toBe(true);
});
