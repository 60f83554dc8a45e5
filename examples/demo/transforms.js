// The two contenders, behind one face. Each owns the angles while it runs, and turns them into quads.

import { Dirty } from "worldmatrix";
import { TypedScene } from "../../bench/baselines/typed.js";

export class KernelTransforms {
  #scene;

  constructor(scene) {
    this.#scene = scene;
    this.angle = scene.views.angle;
    this.world = scene.views.world;
  }

  run(cull) {
    const scene = this.#scene;
    scene.markDirty(0, scene.slotCount, Dirty.Rotation);
    scene.update();
    return scene.pack({ cull });
  }

  // These work on the scene itself, so there is no copy to keep in step.
  writeToScene() {}
  readNode() {}
  readTree() {}
}

const COLUMNS = ["x", "y", "angle", "scaleX", "scaleY", "width", "height"];

/** The baseline cannot pick or reparent, so edits are made in the scene and mirrored here. */
export class BaselineTransforms {
  #scene;
  #typed;
  #drawOrder;

  constructor(scene) {
    const typed = new TypedScene(scene.slotCount);
    for (const name of COLUMNS) typed[name].set(scene.views[name].subarray(0, typed.count));
    this.#scene = scene;
    this.#typed = typed;
    this.angle = typed.angle;
    this.world = typed.world;
    this.readTree();
  }

  run(cull) {
    const typed = this.#typed;
    typed.markAll();
    typed.update();
    const count = typed.pack(this.#drawOrder, cull);
    return { count, matrices: typed.packedMatrices };
  }

  writeToScene() {
    this.#scene.views.angle.set(this.angle);
    this.#scene.markAllDirty();
  }

  readNode(index) {
    for (const name of COLUMNS) this.#typed[name][index] = this.#scene.views[name][index];
  }

  readTree() {
    this.#typed.setParents(this.#scene.views.parent.subarray(0, this.#typed.count));
    this.#drawOrder = this.#scene.drawOrder().slice();
  }
}
