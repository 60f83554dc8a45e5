// The battle drawn by worldmatrix: an InstancedModel for the bodies, and one for the swords.

import { type Camera, Group, type Raycaster } from "three";
import { fromObject3D, type InstancedModel } from "worldmatrix/three";
import type { Battle, Crowd } from "./battle.js";

export class InstancedCrowd implements Crowd {
  readonly object = new Group();
  readonly #models: InstancedModel[];

  /** `Model` is the class for the renderer in use. */
  constructor({ scene, rig, cast }: Battle, Model: typeof InstancedModel) {
    this.#models = [new Model(scene, cast.model, { rig })];
    if (cast.hand) {
      const socket = { rig, part: cast.model.offsetOf(cast.hand) };
      this.#models.push(new Model(scene, fromObject3D(cast.sword), { socket }));
    }
    this.object.add(...this.#models);
  }

  pose(camera: Camera): void {
    for (const model of this.#models) model.draw(camera);
  }

  /** The node of the first fighter on the ray, as it was last drawn. */
  pick(raycaster: Raycaster): number | undefined {
    return raycaster.intersectObject(this.object).at(0)?.index;
  }

  dispose(): void {
    for (const model of this.#models) model.dispose();
  }
}
