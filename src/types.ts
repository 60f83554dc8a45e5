/** Which engine's matrices, default anchor and draw order a scene follows. */
export type Convention = "creator" | "cocos2d-x" | "cocos2d-x-3.2";

/** `'2d'` keeps six floats a matrix, `[a, b, c, d, tx, ty]`; `'3d'` sixteen, column-major. */
export type Space = "2d" | "3d";

/** How a 3D scene stores rotations: as three angles, or as quaternions. */
export type RotationMode = "euler" | "quaternion";

/** How children of equal `zIndex` are drawn. */
export type ChildOrder = "arrival" | "index" | "y-ascending" | "y-descending";

/** Lets our arrays go where an `ArrayBuffer` is required, and arrays over any buffer stand for ours. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
type AnyBuffer = any;

export type Floats = Float32Array<AnyBuffer>;
export type Indices = Uint32Array<AnyBuffer>;

/** Node indices. Free slots and −1 are skipped; any other index out of range refuses the call. */
export type List = ArrayLike<number>;

export type ColumnValues =
  | Int8Array
  | Uint8Array
  | Uint8ClampedArray
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array
  | Float32Array
  | Float64Array;

/** A game's own data, indexed like the views, and cloned, saved and rolled back with the nodes. */
export interface Column<T extends ColumnValues = ColumnValues> {
  readonly name: string;
  /**
   * A new node's entry is 0. With a `capacity` it is as long as the views, and `reserve` replaces it.
   * Without one it is never replaced, and is longer: loop up to `slotCount`.
   */
  readonly values: T;
}

/** One value for all, an array exactly as long as the list, or a Column, read by node index. */
export type PerEntry<T = number> = T | ArrayLike<T | number> | Column;

/** Pair `i` is the listed node `nodes[i]` and the indexed node `hits[i]`. */
export interface Overlaps {
  readonly count: number;
  readonly nodes: Uint32Array;
  readonly hits: Uint32Array;
}

export interface Point {
  x: number;
  y: number;
}

export interface Point3 extends Point {
  z: number;
}

/** A point whose z may be left out. */
export interface PointLike extends Point {
  z?: number;
}

export interface Quaternion extends Point3 {
  w: number;
}

export interface LookAtOptions {
  /** The node's axis that is to point at the target: `'+x'` by default in 2D, and `'+z'` in 3D. */
  axis?: "+x" | "-x" | "+y" | "-y" | "+z" | "-z";
  /** In 3D, the world direction that the node's +y stays near: (0, 1, 0) by default. */
  up?: PointLike;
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
 * Writes are not checked, and those to inputs need `markDirty`.
 */
export interface Views {
  readonly x: Floats;
  readonly y: Floats;
  /** Degrees, counter-clockwise. A write keeps any difference between the rotation skews. */
  readonly angle: Floats;
  readonly scaleX: Floats;
  readonly scaleY: Floats;
  readonly skewX: Floats;
  readonly skewY: Floats;
  readonly anchorX: Floats;
  readonly anchorY: Floats;
  readonly width: Floats;
  readonly height: Floats;
  /** In a 3D scene only. */
  readonly z?: Floats;
  /** In a 3D scene only. */
  readonly scaleZ?: Floats;
  /** In a 3D scene only. */
  readonly rotationX?: Floats;
  /** In a 3D scene only. */
  readonly rotationY?: Floats;
  /** From 0 to 1. It needs no mark, and is filled on first use. */
  readonly alpha: Floats;
  /** `0xRRGGBB`. It needs no mark, and is filled on first use. */
  readonly tint: Indices;
  /** To read only. Six or sixteen floats a slot, fresh after `update()`. */
  readonly local: Floats;
  /** To read only. As `local`; all zeros for a free slot. */
  readonly world: Floats;
  /** To read only. The parent's index, or −1. */
  readonly parent: Int32Array<AnyBuffer>;
}

/** The views of a 3D scene. */
export type Views3D = Required<Views>;

/** The views of a scene in quaternion mode. A quaternion need not have unit length. */
export interface QuaternionViews extends Omit<Views3D, "angle" | "rotationX" | "rotationY"> {
  readonly quaternionX: Floats;
  readonly quaternionY: Floats;
  readonly quaternionZ: Floats;
  readonly quaternionW: Floats;
}

/** The views that a scene of one kind has. */
export type ViewsOf<S extends Space, R extends RotationMode = "euler"> = {
  euler: S extends "3d" ? Views3D : Views;
  quaternion: QuaternionViews;
}[R];

/** A world rectangle, or the 16 numbers of a view-projection matrix, column-major. */
export type View = Rect | ArrayLike<number>;

/** Something that `validate()` found. */
export interface Problem {
  index: number;
  message: string;
}

/** `'affine'` is six floats, `[a, b, c, d, tx, ty]`; `'mat4'` is sixteen, column-major. */
export type MatrixLayout = "affine" | "mat4";

/** The result of `pack()`. */
export interface Packed {
  readonly count: number;
  /** The nodes, in draw order. */
  readonly indices: Indices;
  /** For each of them, the matrix that takes the unit square to its world quad. */
  readonly matrices: Floats;
  /** If asked for: r, g, b and a for each node, not premultiplied. */
  readonly colors?: Uint8Array<AnyBuffer>;
  /** If asked for: the values of each Column, in this order. */
  readonly columns?: readonly ColumnValues[];
  /** If asked for: the offset of each quad's part in its rig, or 0 for a node's own quad. */
  readonly parts?: Indices;
}

/** For a frame loop. The result is then lent, until that method's next reusing call or growth. */
export interface ReuseOptions {
  reuse?: boolean;
}

/** How far each listed node moves, in world units. */
export interface Motion {
  x?: PerEntry;
  y?: PerEntry;
  z?: PerEntry;
}
