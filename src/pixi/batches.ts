// Runs of quads, each of which needs no more atlases than one draw call can have.

import { type Mesh, type Renderer, type Shader, Texture, type TextureSource } from "pixi.js";
import type { FrameTable } from "./frame-table.js";
import type { Quads } from "./quads.js";
import { createShader, MOST_SLOTS, SLOT_NAMES, TEXTURE_GROUP } from "./shader.js";

export class Batches {
  readonly shader: Shader;
  readonly atlases: readonly TextureSource[];
  #count = 1;
  /** The first quad of each batch, and then the end of the last. */
  readonly #starts = [0, 0];
  /** The atlas in each slot of each batch. */
  readonly #bound = Array.from(SLOT_NAMES.keys());
  /** For each atlas, where in `#bound` it was last put. */
  readonly #places: Int32Array;

  constructor({ atlases, source }: FrameTable) {
    this.atlases = atlases;
    this.#places = new Int32Array(atlases.length);
    this.shader = createShader(atlases.length > 0 ? atlases : [Texture.EMPTY.source], source);
  }

  /** Each batch goes on for as long as it can, which gives the fewest. */
  split(quads: Quads, { atlasOf }: FrameTable): void {
    const { count, frames, slots } = quads;
    this.#starts[1] = count;
    if (this.atlases.length <= MOST_SLOTS) return;
    const places = this.#places.fill(-1);
    let [batch, next] = [0, 0];
    for (let i = 0; i < count; i++) {
      const atlas = frames[i] >= 0 && frames[i] < atlasOf.length ? atlasOf[frames[i] | 0] : -1;
      if (atlas < 0) continue;
      if (places[atlas] < batch * MOST_SLOTS) {
        if (next === (batch + 1) * MOST_SLOTS) this.#starts[++batch] = i;
        this.#bound[(places[atlas] = next++)] = atlas;
      }
      slots[i] = places[atlas] - batch * MOST_SLOTS;
    }
    this.#starts[(this.#count = batch + 1)] = count;
    quads.uploadSlots();
  }

  /** PixiJS draws the first batch as it does any Mesh. The others keep the state which that sets. */
  draw(renderer: Renderer, mesh: Mesh, quads: Quads): void {
    const { resources, groups, gpuProgram } = this.shader;
    for (let batch = 0; batch < this.#count; batch++) {
      const first = this.#starts[batch];
      const count = this.#starts[batch + 1] - first;
      for (let slot = 0; slot < MOST_SLOTS && slot < this.atlases.length; slot++) {
        const atlas = this.atlases[this.#bound[batch * MOST_SLOTS + slot] ?? 0];
        if (batch > 0 && "gl" in renderer) {
          renderer.texture.bind(atlas, slot);
        } else {
          resources[SLOT_NAMES[slot].texture] = atlas;
          resources[SLOT_NAMES[slot].sampler] = atlas.style;
        }
      }
      // The encoder may not see that a group which is bound already has changed.
      if ("gpu" in renderer) renderer.encoder.resetBindGroup(TEXTURE_GROUP);
      if (batch === 0) {
        quads.instanceCount = count;
        renderer.renderPipes.mesh.execute(mesh);
      } else if ("gpu" in renderer) {
        renderer.encoder.setBindGroup(TEXTURE_GROUP, groups[TEXTURE_GROUP], gpuProgram);
        renderer.encoder.renderPassEncoder.drawIndexed(6, count, 0, 0, first);
      } else if ("gl" in renderer) {
        const { gl } = renderer;
        quads.startAt(renderer, first);
        gl.drawElementsInstanced(gl.TRIANGLES, 6, gl.UNSIGNED_SHORT, 0, count);
        if (batch === this.#count - 1) quads.startAt(renderer, 0);
      }
    }
  }

  destroy(): void {
    // PixiJS leaves null for a destroyed atlas, which some of its releases then fail on.
    const { resources } = this.shader.groups[TEXTURE_GROUP];
    for (const binding in resources) resources[binding] ??= Texture.EMPTY.source;
    this.shader.destroy();
  }
}
