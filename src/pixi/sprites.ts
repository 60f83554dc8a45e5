import {
  type DestroyOptions,
  type Geometry,
  Mesh,
  type PointData,
  type Shader,
  type Texture,
} from "pixi.js";
import { checkObject, checkOptions, refuse } from "../checks.js";
import { SceneError } from "../errors.js";
import {
  type Column,
  type Node,
  type Packed,
  type RotationMode,
  Scene,
  type Space,
  type View,
} from "../index.js";
import { FrameTable, readTextures } from "./atlas.js";
import { Quads } from "./quads.js";
import { createShader } from "./shader.js";

export interface SceneSpritesOptions {
  scene: Scene<Space, RotationMode>;
  /** Frames of one atlas, which may be trimmed and rotated. */
  textures: readonly Texture[];
  /** Each node's place in `textures`. A value outside them draws nothing. Without it, all use the first. */
  frame?: Column;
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
interface Parts {
  pack(cull?: View, under?: Node): Packed;
  quads: Quads;
  shader: Shader;
  table: FrameTable;
}

function packerFor(scene: SceneSpritesOptions["scene"], frame?: Column): Parts["pack"] {
  if (!(scene instanceof Scene)) refuse(CALL, "scene", "a Scene", scene);
  if (scene.disposed) throw new SceneError("DISPOSED", `${CALL}: the scene has been disposed of`);
  const pack = scene._packer();
  const columns = frame === undefined ? undefined : [frame];
  try {
    // Only the scene knows its own columns, so a pack of next to nothing asks it.
    if (columns) pack({ cull: { x: 0, y: 0, width: 0, height: 0 }, columns });
  } catch (error) {
    if (!(error instanceof SceneError) || error.code !== "INVALID_ARGUMENT") throw error;
    refuse(CALL, "frame", "a Column from this scene's column()", frame);
  }
  return (cull, under) => {
    scene._checkViews("draw");
    return pack({ cull, under, columns, layout: "affine", colors: true });
  };
}

/** A PixiJS container that shows a scene in one draw call. Its local space is the scene's world. */
export class SceneSprites extends Mesh<Geometry, Shader> {
  #parts: Parts | undefined;

  constructor(options: SceneSpritesOptions) {
    checkObject(CALL, "options", options);
    checkOptions(CALL, options, ["scene", "textures", "frame"]);
    const { scene, textures: given, frame } = options;
    const textures = readTextures(CALL, given);
    const pack = packerFor(scene, frame);
    const table = new FrameTable(textures);
    const quads = new Quads();
    const shader = createShader(textures[0].source, table.source);
    super({ geometry: quads, shader, texture: textures[0], label: "SceneSprites" });
    this.allowChildren = true;
    this.#parts = { pack, quads, shader, table };
  }

  /** How many nodes the last `draw` packed. */
  get count(): number {
    return this.#parts?.quads.instanceCount ?? 0;
  }

  /** Packs the scene as it is now. PixiJS shows that picture until the next call. */
  draw(options: DrawOptions = {}): void {
    if (!this.#parts) throw new SceneError("DESTROYED", "draw: this SceneSprites is destroyed");
    checkOptions("draw", options, DRAW_OPTIONS);
    const { pack, quads, table } = this.#parts;
    quads.show(pack(options.cull, options.under));
    table.refresh();
    this.onViewUpdate();
  }

  /** With nothing to show there is no draw call. */
  override get isRenderable(): boolean {
    return this.count > 0 && super.isRenderable;
  }

  /** Whether a quad of the last `draw` covers a local point. `scene.pick` tells which. */
  override containsPoint(point: PointData): boolean {
    return this.#parts?.quads.covers(point) ?? false;
  }

  /** Frees the GPU's buffers. It leaves the scene, and the textures unless `options` name them. */
  override destroy(options?: DestroyOptions): void {
    if (!this.#parts) return;
    const { quads, shader, table } = this.#parts;
    this.#parts = undefined;
    shader.destroy();
    super.destroy(options);
    quads.destroy(true);
    table.destroy();
    // Mesh has dealt with the first texture, and with the source that all share.
    if (typeof options === "boolean" ? options : options?.texture)
      for (const texture of table.textures) if (!texture.destroyed) texture.destroy();
  }

  get [Symbol.toStringTag](): string {
    return "SceneSprites";
  }
}
