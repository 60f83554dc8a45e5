// The types of what a Scene's calls take and give.

import type { Node, NodeProps } from "../node/node.js";
import type { Column, MatrixLayout, Packed, PerEntry, Point3, Rect, View } from "../types.js";

/** Props for a list: each number or boolean is per-entry. */
export type EachProps = {
  [Name in Exclude<keyof NodeProps, "columns">]?: NodeProps[Name] extends
    number | boolean | undefined
    ? PerEntry<NonNullable<NodeProps[Name]>>
    : NodeProps[Name];
} & { columns?: Readonly<Record<string, PerEntry | undefined>> };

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
