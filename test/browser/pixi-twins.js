// Runs in the page: one scene shown twice, by SceneSprites and by PixiJS's own Sprites.

import * as PIXI from "pixi.js";
import { Prefab, Rig, Scene } from "worldmatrix";
import { SceneSprites } from "worldmatrix/pixi";

export { PIXI, Prefab, Rig, Scene, SceneSprites };

const { CanvasSource, Container, Rectangle, Sprite, Texture } = PIXI;
const SIZE = 128;
const ALPHA_MODES = ["premultiply-alpha-on-upload", "no-premultiply-alpha", "premultiplied-alpha"];

/** No two places in it, or in two of them, look alike, and part of it is translucent. */
function paintAtlas(_, atlas) {
  const resource = Object.assign(document.createElement("canvas"), { width: 64, height: 64 });
  const context = resource.getContext("2d");
  for (let i = 0; i < 256; i++) {
    const hue = i * 47 + atlas * 67;
    context.fillStyle = `hsl(${hue} 90% ${35 + ((i * 7) % 40)}% / ${i % 5 ? 1 : 0.5})`;
    context.fillRect(4 * (i % 16), 4 * (i >> 4), 4, 4);
  }
  return new CanvasSource({ resource, alphaMode: ALPHA_MODES[atlas % 3] });
}

/** Plain, trimmed, and trimmed in each of the eight turns and mirrorings, again and again. */
function cutFrames(sources, count) {
  return Array.from({ length: count }, (_, i) => {
    const source = sources[i % sources.length];
    const frame = new Rectangle(2 + ((i * 5) % 37), 2 + ((i * 11) % 41), 20, 12);
    if (i % 10 === 0) return new Texture({ source, frame });
    const rotate = i % 10 === 1 ? 0 : 2 * ((i % 10) - 2);
    const trim = rotate % 4 ? new Rectangle(9, 2, 12, 20) : new Rectangle(3, 10, 20, 12);
    const orig = new Rectangle(0, 0, 28, 24);
    const defaultAnchor = i % 3 ? { x: (i % 4) / 4, y: (i % 5) / 4 } : undefined;
    return new Texture({ source, frame, orig, trim, rotate, defaultAnchor });
  });
}

/** Logs the arguments of a method's calls, until `stop()`. */
export function spy(owner, name) {
  const [calls, original] = [[], owner[name]];
  owner[name] = function (...args) {
    calls.push(args);
    return original.apply(this, args);
  };
  return { calls, stop: () => ((owner[name] = original), calls) };
}

export function refusal(call) {
  try {
    call();
  } catch ({ code, message }) {
    return `${code} ${message}`;
  }
}

/** Starting a renderer and compiling its shaders is slow, so a page has one. */
let started;
async function start(preference) {
  const renderer = await PIXI.autoDetectRenderer({ preference, width: SIZE, height: SIZE });
  if (renderer.name !== preference) throw new Error(`PixiJS could not start ${preference}.`);
  renderer.gpu?.device.addEventListener("uncapturederror", (e) => console.error(e.error.message));
  return renderer;
}

export async function twins(preference, given = {}) {
  const { atlases = 1, frames = Math.max(10, atlases), resolution = 1, ...options } = given;
  const renderer = await (started ??= start(preference));
  const size = { width: SIZE, height: SIZE };
  const side = SIZE * resolution;
  const target = PIXI.RenderTexture.create({ ...size, resolution });
  const scene = await Scene.create(options);
  const frame = scene.column("frame", Uint16Array);
  const additive = scene.column("additive", Int8Array);
  const sources = Array.from({ length: atlases }, paintAtlas);
  const textures = cutFrames(sources, frames);
  const ours = new SceneSprites({ scene, textures, frame, additive });
  const theirs = new Container();
  const holder = new Container();
  const stage = new Container();
  stage.addChild(new Sprite({ texture: Texture.WHITE, tint: 0x406080, ...size }), holder);
  holder.addChild(ours, theirs);
  const twinOf = new Map([[scene.root, theirs]]);

  /** The Sprite is placed by PixiJS from the same numbers, and never from our matrices. */
  function add({ frame = 0, additive = 0, parent = scene.root, ...given }) {
    const props = { x: 0, y: 0, angle: 0, scaleX: 1, scaleY: 1, alpha: 1, tint: 0xffffff };
    Object.assign(props, { width: 28, height: 24, anchorX: 0.5, anchorY: 0.5 }, given);
    const node = scene.createNode({ ...props, parent, columns: { frame, additive } });
    const { x, y, angle, alpha, tint, width, height } = props;
    const scale = { x: props.scaleX, y: props.scaleY };
    const twin = twinOf.get(parent).addChild(new Container({ x, y, angle, scale, alpha, tint }));
    const anchor = { x: props.anchorX, y: props.anchorY };
    const blendMode = additive ? "add" : "inherit";
    twin.addChild(new Sprite({ texture: textures[frame], anchor, width, height, blendMode }));
    twinOf.set(node, twin);
    return node;
  }

  /** Adds overlapping pairs of a parent and a child, which use every frame. */
  function scatter(count, scale = 1, additive = 0) {
    for (let i = 0; i < count; i++) {
      const parent = add({
        ...{ x: 14.3 + ((i * 37.1) % 100), y: 14.6 + ((i * 23.3) % 100), angle: i * 41 },
        ...{ scaleX: (i % 3 ? 1 : -1.2) * scale, scaleY: scale, anchorX: (i % 4) / 4 },
        ...{ frame: (frames - 1 - (i % frames)) % frames, alpha: i % 2 ? 1 : 0.7 },
        ...{ tint: i % 3 ? 0xffffff : 0xffc080, additive: i % 4 ? 0 : additive },
      });
      add({ parent, x: 12, angle: 30, width: 14, anchorY: 0.2, frame: i % frames, tint: 0xc0ffe0 });
    }
  }

  async function pixelsOf(shown) {
    for (const each of [ours, theirs]) if (!each.destroyed) each.visible = each === shown;
    renderer.render({ container: stage, target, clear: true });
    if (!renderer.gpu) return renderer.extract.pixels(target).pixels;
    // PixiJS would read back through a canvas, which the software adapter cannot present to.
    const { device } = renderer.gpu;
    const usage = GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ;
    const buffer = device.createBuffer({ size: 4 * side * side, usage });
    const encoder = device.createCommandEncoder();
    const texture = renderer.texture.getGpuSource(target.source);
    encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow: 4 * side }, [side, side]);
    device.queue.submit([encoder.finish()]);
    await buffer.mapAsync(GPUMapMode.READ);
    return new Uint8Array(buffer.getMappedRange());
  }

  /** How many pixels the Sprites cover, and in how many our picture differs from theirs. */
  async function compare() {
    const [a, b, empty] = [await pixelsOf(ours), await pixelsOf(theirs), await pixelsOf(null)];
    // That release's added Sprites make holes in an opaque picture's alpha.
    const channels = renderer.gpu && PIXI.VERSION === "8.10.2" ? [0, 1, 2] : [0, 1, 2, 3];
    const differences = (p, q) => {
      let count = 0;
      for (let i = 0; i < p.length; i += 4)
        if (channels.some((c) => Math.abs(p[i + c] - q[i + c]) > 4)) count++;
      return count;
    };
    return { covered: differences(b, empty), wrong: differences(a, b) };
  }

  /** How many quads each of our draw calls has. */
  async function drawCalls() {
    const { gl } = renderer;
    const draws = gl
      ? spy(gl, "drawElementsInstanced")
      : spy(GPURenderPassEncoder.prototype, "drawIndexed");
    stage.children[0].visible = false;
    await pixelsOf(ours);
    stage.children[0].visible = true;
    return draws.stop().map((args) => args[gl ? 4 : 1]);
  }

  const parts = { renderer, scene, frame, sources, textures, ours, theirs, holder, stage, twinOf };
  return { ...parts, add, scatter, pixelsOf, compare, drawCalls };
}
