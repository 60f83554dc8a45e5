// The two contenders, behind one face. Each owns the angles while it runs, and turns them into quads.

import { Dirty } from "worldmatrix";
import type { Packed, Rect, Scene } from "worldmatrix";
import { TypedScene } from "../../bench/baselines/typed.js";

export type Quads = Pick<Packed, "count" | "matrices">;

export interface Transforms<Q extends Quads = Quads> {
  readonly angle: Float32Array;
  readonly world: Float32Array;
  run(cull: Rect): Q;
  /** Gives the scene the angles, before it is read or edited. */
  writeToScene(): void;
  /** These take up an edit that was made in the scene. */
  readNode(index: number): void;
  readTree(): void;
}

export class KernelTransforms implements Transforms<Packed> {
  readonly angle: Float32Array;
  readonly world: Float32Array;
  readonly #scene: Scene;

  constructor(scene: Scene) {
    this.#scene = scene;
    this.angle = scene.views.angle;
    this.world = scene.views.world;
  }

  run(cull: Rect): Packed {
    const scene = this.#scene;
    scene.markDirty(0, scene.slotCount, Dirty.Rotation);
    scene.update();
    return scene.pack({ cull, reuse: true });
  }

  // These work on the scene itself, so there is no copy to keep in step.
  writeToScene(): void {}
  readNode(): void {}
  readTree(): void {}
}

const COLUMNS = ["x", "y", "angle", "scaleX", "scaleY", "width", "height"] as const;

/** The baseline cannot pick or reparent, so edits are made in the scene and mirrored here. */
export class BaselineTransforms implements Transforms {
  readonly angle: Float32Array;
  readonly world: Float32Array;
  readonly #scene: Scene;
  readonly #typed: TypedScene;
  #drawOrder = new Uint32Array();

  constructor(scene: Scene) {
    const typed = new TypedScene(scene.slotCount);
    for (const name of COLUMNS) typed[name].set(scene.views[name].subarray(0, typed.count));
    this.#scene = scene;
    this.#typed = typed;
    this.angle = typed.angle;
    this.world = typed.world;
    this.readTree();
  }

  run(cull: Rect): Quads {
    const typed = this.#typed;
    typed.markAll();
    typed.update();
    const count = typed.pack(this.#drawOrder, cull);
    return { count, matrices: typed.packedMatrices };
  }

  writeToScene(): void {
    this.#scene.views.angle.set(this.angle);
    this.#scene.markAllDirty();
  }

  readNode(index: number): void {
    for (const name of COLUMNS) this.#typed[name][index] = this.#scene.views[name][index];
  }

  readTree(): void {
    this.#typed.setParents(this.#scene.views.parent.subarray(0, this.#typed.count));
    this.#drawOrder = this.#scene.drawOrder();
  }
}
