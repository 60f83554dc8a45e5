// The moving galaxy and the edits that a user makes to it. It needs no DOM, and takes and gives only
// plain data, so the same class runs on the page and in the worker.

import { Scene } from "worldmatrix";
import type { Node, Point, Rect } from "worldmatrix";
import { createGalaxy } from "./galaxy.js";
import type { Quads, Transforms } from "./transforms.js";

/** A galaxy on its way between two engines. With only a count, it asks for a new one. */
export interface State {
  count: number;
  saved?: { snapshot: Uint8Array; spin: Float32Array; selected: number };
}

/** A sprite to outline, with its world matrix. */
export interface Mark {
  index: number;
  matrix: number[];
}
export type Marks = Record<"selected" | "parent" | "target", Mark | null>;

export interface Step<Q extends Quads = Quads> {
  packed: Q;
  marks: Marks;
  animateMs: number;
  transformMs: number;
}

export class Simulation<Q extends Quads = Quads> {
  readonly #scene: Scene;
  readonly #spin: Float32Array;
  readonly #transforms: Transforms<Q>;
  #selected: Node | null;
  /** During a drag: where the node is from the pointer, and what it would be dropped on. */
  #hold: { dx: number; dy: number; minSize: number; target: Node | null } | null = null;

  constructor({ count, saved }: State, Transforms: new (scene: Scene) => Transforms<Q>) {
    const { scene, spin } = saved
      ? { scene: Scene.fromSnapshot(saved.snapshot, { capacity: count }), spin: saved.spin }
      : createGalaxy(count);
    this.#scene = scene;
    this.#spin = spin;
    this.#selected = scene.fromHandle(saved?.selected ?? 0) ?? null;
    this.#transforms = new Transforms(scene);
  }

  get scene(): Scene {
    return this.#scene;
  }

  step(seconds: number, cull: Rect): Step<Q> {
    const start = performance.now();
    // Time stands still during a drag: a moving target is hard to hit.
    this.#animate(this.#hold ? 0 : seconds);
    const animated = performance.now();
    const packed = this.#transforms.run(cull);
    const transformMs = performance.now() - animated;
    return { packed, animateMs: animated - start, transformMs, marks: this.#marks() };
  }

  /** Selects and holds the sprite at a world point. Returns whether there is one. */
  grab(point: Point, minSize: number): boolean {
    this.#transforms.writeToScene();
    const node = this.#pick(point, minSize, () => true);
    this.#selected = node;
    if (node === null) return false;
    const { x, y } = node.getWorldPosition();
    this.#hold = { dx: x - point.x, dy: y - point.y, minSize, target: null };
    return true;
  }

  drag(point: Point): void {
    const hold = this.#hold;
    const node = this.#selected;
    if (hold === null || node === null) return;
    node.setWorldPosition(point.x + hold.dx, point.y + hold.dy);
    this.#transforms.readNode(node.index);
    const makesNoCycle = (other: Node) => other !== node && !other.isDescendantOf(node);
    hold.target = this.#pick(point, hold.minSize, makesNoCycle);
  }

  /** Lets go. If `adopt` is true, the sprite under the pointer becomes the parent. */
  drop(adopt: boolean): void {
    const target = this.#hold?.target;
    this.#hold = null;
    if (!target || !adopt || !this.#selected) return;
    this.#selected.setParent(target, { keepWorld: true });
    this.#transforms.readNode(this.#selected.index);
    this.#transforms.readTree();
  }

  /** Ends the simulation, and returns the state from which another carries on. */
  close(): State {
    const scene = this.#scene;
    this.#transforms.writeToScene();
    const state = {
      count: scene.nodeCount,
      saved: {
        snapshot: scene.snapshot(),
        spin: this.#spin,
        selected: this.#selected?.handle ?? 0,
      },
    };
    scene.dispose();
    return state;
  }

  #animate(seconds: number): void {
    const spin = this.#spin;
    const { angle } = this.#transforms;
    for (let i = 0; i < spin.length; i++) {
      const next = angle[i] + spin[i] * seconds;
      // Left to grow, a float32 angle would become too coarse for one frame's step.
      angle[i] = next > 360 ? next - 360 : next < -360 ? next + 360 : next;
    }
  }

  /** Specks are passed over, or there would be no sky left to pan by. */
  #pick(point: Point, minSize: number, accepts: (node: Node) => boolean): Node | null {
    const filter = (node: Node) => node.getWorldBounds().width >= minSize && accepts(node);
    return this.#scene.pick(point, { filter });
  }

  #marks(): Marks {
    const { world } = this.#transforms;
    const mark = (node?: Node | null) =>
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
