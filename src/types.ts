/** Which engine's matrices, default anchor and draw order a scene follows. */
export type Convention = "creator" | "cocos2d-x" | "cocos2d-x-3.2";

/** `'2d'` keeps six floats a matrix, `[a, b, c, d, tx, ty]`; `'3d'` sixteen, column-major. */
export type Space = "2d" | "3d";

export interface Point {
  x: number;
  y: number;
}

export interface Point3 extends Point {
  z: number;
}

export interface Size {
  width: number;
  height: number;
}

/** A rectangle from its bottom-left corner. Its edges count as inside. */
export interface Rect extends Point, Size {}

/** An array or typed array that a 4×4 matrix can be written to, column-major. */
export type MatrixOut = Float32Array | Float64Array | number[];

/** Slots from `start` up to, but not including, `end`. */
export interface IndexRange {
  readonly start: number;
  readonly end: number;
}

/**
 * Arrays over the kernel's memory, indexed by `node.index`. They last until the scene grows.
 * Writes are not checked, and need `markDirty`.
 */
export interface Views {
  readonly x: Float32Array;
  readonly y: Float32Array;
  /** Degrees, counter-clockwise. A write keeps any difference between the rotation skews. */
  readonly angle: Float32Array;
  readonly scaleX: Float32Array;
  readonly scaleY: Float32Array;
  readonly skewX: Float32Array;
  readonly skewY: Float32Array;
  readonly anchorX: Float32Array;
  readonly anchorY: Float32Array;
  readonly width: Float32Array;
  readonly height: Float32Array;
  /** In a 3D scene only. */
  readonly z?: Float32Array;
  /** In a 3D scene only. */
  readonly scaleZ?: Float32Array;
  /** In a 3D scene only. */
  readonly rotationX?: Float32Array;
  /** In a 3D scene only. */
  readonly rotationY?: Float32Array;
  /** To read only. Six or sixteen floats a slot, fresh after `update()`. */
  readonly local: Float32Array;
  /** To read only. As `local`; all zeros for a free slot. */
  readonly world: Float32Array;
  /** To read only. The parent's index, or −1. */
  readonly parent: Int32Array;
}

/** The views of a 3D scene. */
export type Views3D = Required<Views>;

/** The views that a scene of one space has. */
export type ViewsOf<S extends Space> = S extends "3d" ? Views3D : Views;

/** Something that `validate()` found. */
export interface Problem {
  index: number;
  message: string;
}

/** `'affine'` is six floats, `[a, b, c, d, tx, ty]`; `'mat4'` is sixteen, column-major. */
export type MatrixLayout = "affine" | "mat4";

export interface PackOptions {
  /** Keeps only the nodes whose world box meets this world rectangle. */
  cull?: Rect;
  /** By default `'affine'` in a 2D scene and `'mat4'` in a 3D one. */
  layout?: MatrixLayout;
}

/** The result of `pack()`. It lasts until the next `pack()`, or growth. */
export interface Packed {
  readonly count: number;
  /** The nodes, in draw order. */
  readonly indices: Uint32Array;
  /** For each of them, the matrix that takes the unit square to its world quad. */
  readonly matrices: Float32Array;
}
