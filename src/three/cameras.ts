// Which of a rig's nodes some cameras see.

import { type ArrayCamera, type Camera, Matrix4, WebGPUCoordinateSystem } from "three";
import type { RotationMode, Scene } from "../index.js";

/** Takes depths from 0 to 1, as WebGPU and reversed depth have them, to `inView`'s −1 to 1. */
const WIDEN_DEPTH = /* @__PURE__ */ new Matrix4(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 2, -1, 0, 0, 0, 1);

export class Culler {
  readonly #view = new Matrix4();
  readonly #options = { out: new Uint32Array(0) };
  #nodes = new Uint32Array(0);
  #count = 0;
  /** By node: the last search that listed it. */
  #listedIn = new Uint32Array(0);
  #search = 0;

  /** Lists each node once, until the next call. `world` takes the scene's space to the cameras'. */
  find(scene: Scene<"3d", RotationMode>, cameras: readonly Camera[], world: Matrix4): Uint32Array {
    if (this.#nodes.length <= scene.capacity) {
      this.#nodes = new Uint32Array(scene.capacity + 1);
      this.#options.out = new Uint32Array(scene.capacity + 1);
      this.#listedIn = new Uint32Array(scene.capacity + 1);
    }
    this.#count = 0;
    this.#search++;
    for (const camera of cameras) {
      camera.updateWorldMatrix(true, false);
      const eyes = (camera as ArrayCamera).cameras;
      if (eyes?.length) for (const eye of eyes) this.#add(scene, eye, world);
      else this.#add(scene, camera, world);
    }
    return this.#nodes.subarray(0, this.#count);
  }

  #add(scene: Scene<"3d", RotationMode>, camera: Camera, world: Matrix4): void {
    const view = this.#view.multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse);
    if (camera.reversedDepth || camera.coordinateSystem === WebGPUCoordinateSystem)
      view.premultiply(WIDEN_DEPTH);
    const seen = scene.inView(view.multiply(world).elements, this.#options);
    for (let i = 0; i < seen.length; i++) {
      if (this.#listedIn[seen[i]] !== this.#search) this.#nodes[this.#count++] = seen[i];
      this.#listedIn[seen[i]] = this.#search;
    }
  }
}
