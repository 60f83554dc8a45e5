// The moving galaxy and the edits that a user makes to it. It needs no DOM, and takes and gives only
// plain data, so the same class runs on the page and in the worker.

import { Scene } from "worldmatrix";
import { createGalaxy } from "./galaxy.js";

export class Simulation {
  #scene;
  #spin;
  #transforms;
  #selected;
  /** During a drag: where the node is from the pointer, and what it would be dropped on. */
  #hold = null;

  /** `state` is `{ count }` for a new galaxy, or what `close()` returned. */
  constructor(state, Transforms) {
    const { scene, spin } = state.snapshot
      ? { scene: Scene.fromSnapshot(state.snapshot, { capacity: state.count }), spin: state.spin }
      : createGalaxy(state.count);
    this.#scene = scene;
    this.#spin = spin;
    this.#selected = scene.fromHandle(state.selected ?? 0) ?? null;
    this.#transforms = new Transforms(scene);
  }

  get scene() {
    return this.#scene;
  }

  step(seconds, cull) {
    const start = performance.now();
    // Time stands still during a drag: a moving target is hard to hit.
    this.#animate(this.#hold ? 0 : seconds);
    const animated = performance.now();
    const packed = this.#transforms.run(cull);
    const transformMs = performance.now() - animated;
    return { packed, animateMs: animated - start, transformMs, marks: this.#marks() };
  }

  /** Selects and holds the sprite at a world point. Returns whether there is one. */
  grab(point, minSize) {
    this.#transforms.writeToScene();
    const node = this.#pick(point, minSize, () => true);
    this.#selected = node;
    if (node === null) return false;
    const { x, y } = node.getWorldPosition();
    this.#hold = { dx: x - point.x, dy: y - point.y, minSize, target: null };
    return true;
  }

  drag(point) {
    const hold = this.#hold;
    const node = this.#selected;
    if (hold === null) return;
    node.setWorldPosition(point.x + hold.dx, point.y + hold.dy);
    this.#transforms.readNode(node.index);
    const makesNoCycle = (other) => other !== node && !other.isDescendantOf(node);
    hold.target = this.#pick(point, hold.minSize, makesNoCycle);
  }

  /** Lets go. If `adopt` is true, the sprite under the pointer becomes the parent. */
  drop(adopt) {
    const target = this.#hold?.target;
    this.#hold = null;
    if (!target || !adopt) return;
    this.#selected.setParent(target, { keepWorld: true });
    this.#transforms.readNode(this.#selected.index);
    this.#transforms.readTree();
  }

  /** Ends the simulation, and returns the state from which another carries on. */
  close() {
    const scene = this.#scene;
    this.#transforms.writeToScene();
    const state = {
      count: scene.nodeCount,
      snapshot: scene.snapshot(),
      spin: this.#spin,
      selected: this.#selected?.handle,
    };
    scene.dispose();
    return state;
  }

  #animate(seconds) {
    const spin = this.#spin;
    const { angle } = this.#transforms;
    for (let i = 0; i < spin.length; i++) {
      const next = angle[i] + spin[i] * seconds;
      // Left to grow, a float32 angle would become too coarse for one frame's step.
      angle[i] = next > 360 ? next - 360 : next < -360 ? next + 360 : next;
    }
  }

  /** Specks are passed over, or there would be no sky left to pan by. */
  #pick(point, minSize, accepts) {
    const filter = (node) => node.getWorldBounds().width >= minSize && accepts(node);
    return this.#scene.pick(point, { filter });
  }

  #marks() {
    const { world } = this.#transforms;
    const mark = (node) =>
      node && node.index > 0
        ? { index: node.index, matrix: [...world.subarray(6 * node.index, 6 * node.index + 6)] }
        : null;
    const selected = this.#selected;
    return {
      selected: mark(selected),
      parent: mark(selected?.parent),
      target: mark(this.#hold?.target),
    };
  }
}
