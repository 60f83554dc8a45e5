// A Scene's queries: what is drawn, in what order, and what is under a point or on a ray.

import { Packer } from "../draw/pack.js";
import { Queries } from "../draw/queries.js";
import type { Node } from "../node/node.js";
import type { Store } from "../store/store.js";
import type {
  Column,
  Indices,
  MatrixLayout,
  Packed,
  Point,
  Point3,
  PointLike,
  Rect,
  RotationMode,
  Space,
  View,
} from "../types.js";
import { open } from "./core.js";
import { ScenePoses } from "./poses.js";

/** `pack` takes a `PackOptions<View>`, whose `cull` may also be a matrix. */
export interface PackOptions<Cull extends View = Rect> {
  /** Keeps only what meets this view, and leaves out each subtree whose `cullRadius` misses it. */
  cull?: Cull;
  /** By default `'affine'` in a 2D scene and `'mat4'` in a 3D one. */
  layout?: MatrixLayout;
  /** Keeps only this node and its subtree. */
  under?: Node;
  /** Adds `colors` to the result. */
  colors?: boolean;
  /** Adds `columns` to the result. */
  columns?: readonly Column[];
  /** Adds `parts` to the result. */
  parts?: boolean;
  /** Lends the result without a copy, until the next `pack` with `reuse`, or growth. */
  reuse?: boolean;
}

export interface PickOptions {
  /** Looks only at this node and its subtree. */
  under?: Node;
  /** Asked about each hit, topmost or nearest first, until it accepts one. */
  filter?: (node: Node) => unknown;
}

export interface RaycastOptions extends PickOptions {
  maxDistance?: number;
}

export interface RayHit {
  node: Node;
  /** In world units, whatever the length of the direction. */
  distance: number;
  point: Point3;
}

export interface QueryRectOptions {
  /** Keeps only this node and its subtree. */
  under?: Node;
  out?: Uint32Array;
}

/** A `Packed` in which what the options ask for is sure to be there. */
export type PackedFor<Options> = Packed & {
  [
    Name in "colors" | "columns" | "parts" as Options extends Record<Name, true | readonly Column[]>
      ? Name
      : never
  ]-?: NonNullable<Packed[Name]>;
};

export interface InViewOptions {
  /** Keeps only the direct children of this node. */
  under?: Node;
  out?: Uint32Array;
}

export class SceneDrawing<S extends Space, R extends RotationMode, V> extends ScenePoses<S, R, V> {
  #queries = new Queries();
  #packer = new Packer(true);

  /** The root and what is visible under it. */
  drawOrder(out?: Uint32Array): Indices {
    return this.#queries.drawOrder(open(this, "drawOrder"), out);
  }

  /** The topmost drawn node that covers the point. */
  pick(worldPoint: Point, options?: PickOptions): Node | null {
    return this.#queries.pick(
      open(this, "pick"),
      worldPoint,
      options as object | undefined,
    ) as Node | null;
  }

  /** The nearest drawn quad on the ray, from either side. A tie goes to the topmost. It needs 3D. */
  raycast(origin: PointLike, direction: PointLike, options?: RaycastOptions): RayHit | null {
    return this.#queries.raycast(
      open(this, "raycast"),
      origin,
      direction,
      options as object | undefined,
    ) as RayHit | null;
  }

  /** The drawn nodes whose world box meets `rect`, in draw order. */
  queryRect(rect: Rect, outOrOptions?: Uint32Array | QueryRectOptions): Indices {
    return this.#queries.queryRect(open(this, "queryRect"), rect, outOrOptions);
  }

  /** The drawn nodes whose `cullRadius` meets the view, ascending. */
  inView(view: View, options?: InViewOptions): Indices {
    return this.#queries.inView(open(this, "inView"), view, options);
  }

  /** The drawn nodes that have area, in draw order, ready for one instanced draw. */
  pack<const Options extends PackOptions<View>>(
    options?: Options & PackOptions<View>,
  ): PackedFor<Options> {
    const store = open(this, "pack");
    store.views.checkUnmarked("pack", true);
    return this.#packer.pack(store, options) as PackedFor<Options>;
  }

  /** @internal A `pack` with results of its own, for a renderer. */
  _packer(): (options?: PackOptions<View>) => Packed {
    open(this, "pack");
    const packer = new Packer(false);
    return (options) => packer.pack(open(this, "pack"), { ...options, reuse: true });
  }

  /** @internal For a renderer, which is bundled apart. */
  _open(call: string): Store {
    return open(this, call);
  }

  override dispose(): void {
    super.dispose();
    // The old ones hold views, which would keep the memory alive.
    this.#queries = new Queries();
    this.#packer = new Packer(true);
  }
}
