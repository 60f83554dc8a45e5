import { Object3D } from "three";
import { isList, refuse } from "../checks.js";
import { SceneError } from "../errors.js";
import { type List, type RotationMode, Scene, Skin } from "../index.js";
import { Batch } from "./batch.js";
import { blame } from "./blame.js";
import { FRONT, HIDDEN, MIRRORED } from "./material.js";
import { type Model, RIGS } from "./model.js";
import { PaletteTexture } from "./palette-texture.js";

/** The floats of a texture 8,192 texels square, which is 1 GB. */
const MAX_FLOATS = 2 ** 28;

function isMirrored(m: Float32Array, at: number): boolean {
  const x = m[at + 5] * m[at + 10] - m[at + 6] * m[at + 9];
  const y = m[at + 6] * m[at + 8] - m[at + 4] * m[at + 10];
  const z = m[at + 4] * m[at + 9] - m[at + 5] * m[at + 8];
  return m[at] * x + m[at + 1] * y + m[at + 2] * z < 0;
}

/**
 * Draws instances of a model with a `WebGLRenderer`, in one call for each mesh and material. Its
 * children are those meshes, with copies of the model's geometries and materials.
 */
export class InstancedModel extends Object3D {
  readonly #scene: Scene<"3d", RotationMode>;
  /** Every skeleton of the model, and each mesh's own node, as one palette. */
  readonly #skin: Skin;
  /** The floats in one instance's palette. */
  readonly #stride: number;
  readonly #texture = new PaletteTexture();
  readonly #batches: Batch[];
  #members = new Int32Array(0);
  #disposed = false;

  constructor(scene: Scene<"3d", RotationMode>, model: Model) {
    super();
    const call = "new InstancedModel";
    if (!(scene instanceof Scene)) refuse(call, "scene", "a Scene", scene);
    if (scene.disposed) throw new SceneError("DISPOSED", `${call}: the scene has been disposed of`);
    if (scene.space !== "3d")
      throw new SceneError("NEEDS_3D", `${call}: make the scene with { space: '3d' }`);
    const { parts, places } =
      RIGS.get(model?.prefab) ?? refuse(call, "model", "a result of fromObject3D", model);

    this.#scene = scene;
    this.#stride = 16 * places.length;
    this.#skin = new Skin({
      joints: places.map(({ offset }) => offset),
      inverseBindMatrices: places.flatMap(({ inverse }) => inverse.elements),
    });
    this.#batches = parts.map(
      (part) => new Batch(this, part, this.#texture.uniform, places.length),
    );
    for (const mesh of this.#batches.flatMap(({ meshes }) => meshes)) this.add(mesh);
  }

  /**
   * Shows these instances, posed as they are now, in every render until the next call. A mesh that
   * is hidden, detached or destroyed is left out. It costs a palette for each top, and no other.
   */
  draw(tops: List): void {
    const call = "InstancedModel.draw";
    if (this.#disposed) throw new SceneError("DISPOSED", `${call}: it has been disposed of`);
    const count = isList(tops) ? tops.length : -1;
    if (count < 0) refuse(call, "tops", "a list of indices", tops);
    const length = count * this.#stride;
    if (length > MAX_FLOATS) {
      const message = `${call}: the palettes of ${count} instances exceed 1 GB; draw those in view`;
      throw new SceneError("CAPACITY", message);
    }

    const floats = this.#texture.roomFor(length);
    try {
      this.#skin.palettes(this.#scene, tops, floats);
    } catch (error) {
      throw blame(error, call);
    }
    if (this.#members.length < count) this.#members = new Int32Array(2 * count);
    for (let i = 0; i < this.#batches.length; i++) this.#show(this.#batches[i], tops, floats);
    this.#texture.upload(floats, length);
  }

  /** Frees what it made on the GPU, and draws no more. The model's textures stay. */
  override dispose(): void {
    if (this.#disposed) return;
    this.#disposed = true;
    this.#texture.dispose();
    for (const batch of this.#batches) batch.dispose();
    // Older versions of three.js have none.
    super.dispose?.();
  }

  /** Vue leaves an object with a tag of its own unwrapped, and a proxy cannot reach private fields. */
  get [Symbol.toStringTag](): string {
    return "InstancedModel";
  }

  /** Notes in the palettes how each instance shows the batch's mesh. */
  #show(batch: Batch, tops: List, floats: Float32Array): void {
    const nodes = this.#scene.members(tops, batch.part.offset, this.#members);
    let instanceCount = 0;
    let anyMirrored = false;
    for (let i = 0, at = 16 * batch.part.place; i < nodes.length; i++, at += this.#stride) {
      const isShown = nodes[i] >= 0 && this.#scene._isDrawn(nodes[i]);
      const way = isShown ? (isMirrored(floats, at) ? MIRRORED : FRONT) : HIDDEN;
      floats[at + 3] = way;
      if (isShown) instanceCount = i + 1;
      if (way === MIRRORED) anyMirrored = true;
    }
    batch.show(instanceCount, anyMirrored);
  }
}
