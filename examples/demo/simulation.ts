// The moving galaxy and the edits that a user makes to it. It needs no DOM, and takes and gives only
// plain data, so the same class runs on the page and in the worker.

import { Scene } from "worldmatrix";
import type { Node, Point, Rect } from "worldmatrix";
import { createGalaxy } from "./galaxy.js";
import { bringToFront, isNear, pickAtLeast, pickNear } from "./picking.js";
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

/** A sprite under a pressed pointer. */
interface Hold {
  node: Node;
  /** Where it was in its parent, and where it is from the pointer. */
  home: Point;
  offset: Point;
  minSize: number;
  lifted: boolean;
  /** What it would be dropped on. */
  target: Node | null;
}

export type Ending = "click" | "drop" | "cancel";

export class Simulation<Q extends Quads = Quads> {
  readonly #scene: Scene;
  readonly #spin: Float32Array;
  readonly #transforms: Transforms<Q>;
  #selected: Node | null;
  /** What the press under way selects, if it turns out to be a click. */
  #pressed: Node | null = null;
  #hold: Hold | null = null;

  /** `scene` is empty. */
  constructor(
    { count, saved }: State,
    Transforms: new (scene: Scene) => Transforms<Q>,
    scene: Scene = new Scene({ capacity: count }),
  ) {
    if (saved) scene.restore(saved.snapshot);
    this.#scene = scene;
    this.#spin = saved?.spin ?? createGalaxy(count, scene).spin;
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

  /**
   * Starts a click or a drag at a world point. Returns whether a drag would move a sprite: one of
   * `minSize` or more, or else the selected one if it is within `reach`.
   */
  press(point: Point, reach: number, minSize: number): boolean {
    this.#transforms.writeToScene();
    this.#pressed = pickNear(this.#scene, point, reach);
    const selected = this.#selected;
    const node =
      selected && isNear(selected, point, reach)
        ? selected
        : pickAtLeast(this.#scene, point, minSize);
    if (node === null) return false;
    const { x, y } = node.getWorldPosition();
    const offset = { x: x - point.x, y: y - point.y };
    const home = { x: node.x, y: node.y };
    this.#hold = { node, home, offset, minSize, lifted: false, target: null };
    return true;
  }

  drag(point: Point): void {
    const hold = this.#hold;
    if (hold === null) return;
    const { node, offset } = hold;
    if (!hold.lifted) this.#lift(node);
    hold.lifted = true;
    node.setWorldPosition(point.x + offset.x, point.y + offset.y);
    this.#transforms.readNode(node.index);
    const makesNoCycle = (other: Node) => other !== node && !other.isDescendantOf(node);
    hold.target = pickAtLeast(this.#scene, point, hold.minSize, makesNoCycle);
  }

  /** A click selects, a drop makes the sprite under the pointer the parent, and a cancel undoes. */
  release(ending: Ending): void {
    const hold = this.#hold;
    this.#hold = null;
    if (ending === "click") this.#selected = this.#pressed;
    if (!hold?.lifted) return;
    const { node, home, target } = hold;
    if (ending === "cancel") node.setPosition(home.x, home.y);
    else if (target) this.#lift(node.setParent(target, { keepWorld: true }));
    this.#transforms.readNode(node.index);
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

  #lift(node: Node): void {
    this.#selected = node;
    bringToFront(node);
    this.#transforms.readTree();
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
