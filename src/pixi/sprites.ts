import { Mesh } from "pixi.js";
import type { DestroyOptions, Geometry, PointData, Renderer, Shader } from "pixi.js";
import type { Spritesheet, Texture } from "pixi.js";
import { checkObject, checkOptions, fail, refuse } from "../checks.js";
import { type Clip, type Node, Scene } from "../index.js";
import type { Column, List, Packed, PerEntry, RotationMode, Space, View } from "../types.js";
import { Batches } from "./batches.js";
import { FrameTable } from "./frame-table.js";
import { type FlipbookOptions, type FrameProps, Frames, type SpriteFrame } from "./frames.js";
import { Quads } from "./quads.js";

export interface SceneSpritesOptions {
  scene: Scene<Space, RotationMode>;
  /** Frames of any atlases, which may be trimmed and rotated. They are numbered in their order. */
  textures: readonly Texture[] | Readonly<Record<string, Texture>> | Spritesheet;
  /** Each quad's number in `textures`. A value outside them draws nothing. Without it, all use the first. */
  frame?: Column;
  /** Where it is not 0, the quad is added to what is behind it. */
  additive?: Column;
}

export interface DrawOptions {
  /** Keeps only what meets this view, in the scene's world. */
  cull?: View;
  /** Keeps only this node and its subtree. */
  under?: Node;
}

const CALL = "new SceneSprites";
const DRAW_OPTIONS = ["cull", "under"];

/** What `destroy` lets go of. */
interface Parts extends Omit<SceneSpritesOptions, "textures"> {
  pack(cull?: View, under?: Node): Packed;
  frames: Frames;
  table: FrameTable;
  quads: Quads;
  batches: Batches;
}

/** A PixiJS container that shows a scene. Its local space is the scene's world. */
export class SceneSprites extends Mesh<Geometry, Shader> {
  /** @internal PixiJS's own pipe for a container that has a `render`. */
  override readonly renderPipeId: string = "customRender";
  #parts: Parts | undefined;

  constructor(options: SceneSpritesOptions) {
    checkObject(CALL, "options", options);
    checkOptions(CALL, options, ["scene", "textures", "frame", "additive"]);
    const { scene, textures, frame, additive } = options;
    if (!(scene instanceof Scene)) refuse(CALL, "scene", "a Scene", scene);
    const { userColumns } = scene._open(CALL);
    if (frame !== undefined) userColumns.behind(CALL, "frame", frame);
    if (additive !== undefined) userColumns.behind(CALL, "additive", additive);
    const frames = new Frames(CALL, textures, frame);
    const table = new FrameTable(frames.textures);
    const quads = new Quads();
    const batches = new Batches(table);
    // The Mesh keeps PixiJS's white texture, so that it blends premultiplied colours for any atlas.
    super({ geometry: quads, shader: batches.shader, label: "SceneSprites" });
    this.allowChildren = true;
    const packer = scene._packer("draw");
    const columns = [frame, additive].filter((column) => column !== undefined);
    const pack: Parts["pack"] = (cull, under) =>
      packer({ cull, under, columns, layout: "affine", colors: true });
    this.#parts = { scene, frame, additive, pack, frames, table, quads, batches };
  }

  /** How many quads the last `draw` packed. */
  get count(): number {
    return this.#parts?.quads.count ?? 0;
  }

  /** Packs the scene as it is now. PixiJS shows that picture until the next call. */
  draw(options: DrawOptions = {}): void {
    const parts = this.#open("draw");
    checkOptions("draw", options, DRAW_OPTIONS);
    const { pack, frame, additive, quads } = parts;
    const packed = pack(options.cull, options.under);
    quads.show(packed, frame && packed.columns?.[0], additive && packed.columns?.at(-1));
    parts.table.refresh();
    this.#split(parts);
    this.onViewUpdate();
  }

  /** The size, anchor and frame number with which a node looks like a `Sprite` of that frame. */
  propsOf(frame: SpriteFrame): FrameProps {
    return this.#open("propsOf").frames.propsOf("propsOf", frame);
  }

  /** Gives each listed node the props of its frame. All is checked before anything is set. */
  show(list: List, frame: PerEntry<SpriteFrame>): void {
    const { scene, frames } = this.#open("show");
    frames.show(scene, list, frame);
  }

  /** A Clip that steps through the props of those frames. The last is shown as long as the others. */
  flipbook(frames: readonly SpriteFrame[], options: FlipbookOptions): Clip {
    return this.#open("flipbook").frames.flipbook(frames, options);
  }

  /** @internal PixiJS calls this. */
  render(renderer: Renderer): void {
    const isWebGL1 = "gl" in renderer && renderer.context.webGLVersion < 2;
    if (isWebGL1 || renderer.name === "canvas") {
      const kind = isWebGL1 ? "WebGL 1" : "its canvas renderer";
      const problem = `SceneSprites needs WebGL 2 or WebGPU, and PixiJS is using ${kind}`;
      fail("INVALID_ARGUMENT", "render", problem);
    }
    const parts = this.#parts;
    if (!parts?.quads.count) return;
    // An atlas may have been unloaded since the last `draw`.
    if (parts.table.refresh()) this.#split(parts);
    parts.batches.draw(renderer, this as unknown as Mesh, parts.quads);
  }

  /** Whether a quad of the last `draw` covers a local point. `scene.pick` tells which. */
  override containsPoint(point: PointData): boolean {
    return this.#parts?.quads.covers(point) ?? false;
  }

  /** Frees the GPU's buffers. It leaves the scene, and the textures unless `options` name them. */
  override destroy(options?: DestroyOptions): void {
    if (!this.#parts) return;
    const { quads, batches, table, frames } = this.#parts;
    this.#parts = undefined;
    batches.destroy();
    super.destroy(options);
    quads.destroy(true);
    table.destroy();
    const { texture, textureSource } =
      typeof options === "boolean" ? { texture: options, textureSource: options } : (options ?? {});
    for (const each of texture ? frames.textures : [])
      if (!each.destroyed) each.destroy(textureSource && !each.source.destroyed);
  }

  get [Symbol.toStringTag](): string {
    return "SceneSprites";
  }

  #split(parts: Parts): void {
    if (parts.batches.atlases !== parts.table.atlases) {
      parts.batches.destroy();
      parts.batches = new Batches(parts.table);
      this.shader = parts.batches.shader;
    }
    parts.batches.split(parts.quads, parts.table);
  }

  #open(call: string): Parts {
    return this.#parts ?? fail("DESTROYED", call, "this SceneSprites is destroyed");
  }
}
