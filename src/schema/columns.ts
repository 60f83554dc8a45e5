// What a node is made of. These tables drive the layout, the views, defaults, props, growth, cloning
// and snapshots. Snapshots store the names, so a row is never renamed.

import * as K from "../../assembly/abi/constants.js";
import type { Kind } from "./conventions.js";

export type Storage = Uint8Array | Int32Array | Uint32Array | Float32Array | Float64Array;

export interface ArrayType<T = Storage> {
  readonly name: string;
  readonly BYTES_PER_ELEMENT: number;
  new (length: number): T;
  new (buffer: ArrayBuffer, byteOffset: number, length: number): T;
}

/** The numbers that a column may hold. */
export type Range = "finite" | "length" | "color" | "order" | "boolean";

export interface Row {
  /** Float32Array by default. */
  readonly type?: ArrayType;
  /** An entry is a whole matrix. */
  readonly matrix?: true;
  /** What a new node has: 0 by default. */
  readonly initial?: number | "anchor";
  /** The scenes that have it: all by default. */
  readonly only?: "3d" | "euler" | "3d euler" | "quaternion";
  /** An input of the local matrix, with a view. These are the marks that a change of it needs. */
  readonly marks?: number;
  /** It is part of the pose that ticks blend, and so has a twin in `previous`. */
  readonly pose?: true;
  /** It is an angle, whose setter takes off whole turns. */
  readonly turn?: true;
  /** It is a Node property that takes these numbers. An input takes any that is finite. */
  readonly prop?: Range;
  /** It is left untouched until the scene uses this feature. */
  readonly feature?: number;
  /** It means something only for the nodes that are in this one of the `SWITCHES`. */
  readonly listedIn?: string;
  /** A snapshot has no section for it. */
  readonly unsaved?: true;
}

export const ROWS = {
  x: { marks: K.MOVED, pose: true },
  y: { marks: K.MOVED, pose: true },
  angle: { marks: K.RESHAPED, pose: true, turn: true, only: "euler" },
  scaleX: { marks: K.RESHAPED, pose: true, initial: 1 },
  scaleY: { marks: K.RESHAPED, pose: true, initial: 1 },
  skewX: { marks: K.RESHAPED },
  skewY: { marks: K.RESHAPED },
  anchorX: { marks: K.RESHAPED, initial: "anchor" },
  anchorY: { marks: K.RESHAPED, initial: "anchor" },
  width: { marks: K.RESHAPED },
  height: { marks: K.RESHAPED },
  z: { marks: K.MOVED, pose: true, only: "3d" },
  scaleZ: { marks: K.RESHAPED, pose: true, initial: 1, only: "3d" },
  rotationX: { marks: K.RESHAPED, pose: true, turn: true, only: "3d euler" },
  rotationY: { marks: K.RESHAPED, pose: true, turn: true, only: "3d euler" },
  quaternionX: { marks: K.RESHAPED, pose: true, only: "quaternion" },
  quaternionY: { marks: K.RESHAPED, pose: true, only: "quaternion" },
  quaternionZ: { marks: K.RESHAPED, pose: true, only: "quaternion" },
  quaternionW: { marks: K.RESHAPED, pose: true, initial: 1, only: "quaternion" },
  /** rotationSkewY − rotationSkewX, in float64 so that both read back as they were set. */
  split: { type: Float64Array, only: "euler", feature: K.USES_SPLIT },
  additional: { matrix: true, feature: K.USES_ADDITIONAL, listedIn: "hasAdditional" },

  zIndex: { prop: "order", feature: K.USES_Z_INDEX },
  globalZIndex: { prop: "order", feature: K.USES_GLOBAL_Z },
  cullRadius: { prop: "length", feature: K.USES_CULL_RADIUS },
  alpha: { prop: "finite", initial: 1, feature: K.USES_COLORS },
  tint: { type: Uint32Array, prop: "color", initial: 0xffffff, feature: K.USES_COLORS },
  /** See src/graph/rigs.ts. They mean something only for a node that is RIGGED. */
  rig: { type: Int32Array, feature: K.USES_RIGS, unsaved: true },
  reach: { feature: K.USES_RIGS, unsaved: true },

  /** See assembly/graph/links.ts. */
  arrival: { type: Int32Array },
  /** See `isMemberAt` in assembly/graph/lifetime.ts. */
  member: { type: Int32Array, feature: K.USES_PREFABS },
  /** See `isNestedIn`, there too. */
  nested: { type: Int32Array, feature: K.USES_NESTING },
  /** See src/store/names.ts. */
  name: { type: Int32Array, feature: K.USES_NAMES },
} as const satisfies Record<string, Row>;

/** A state that a node is in while some bits of a byte column have some value. */
export interface Switch {
  readonly column: "flags" | "drawFlags";
  readonly mask: number;
  /** `mask` by default. */
  readonly value?: number;
  /** The property, and its value, that put a node in this state. */
  readonly prop?: readonly [name: string, value: boolean | string];
  readonly marks?: number;
  readonly feature?: number;
}

/** The words of `childOrder`, by their bits. */
export const CHILD_ORDERS: readonly string[] = /* @__PURE__ */ Object.assign([], {
  [K.BY_ARRIVAL]: "arrival",
  [K.BY_INDEX]: "index",
  [K.BY_Y_ASCENDING]: "y-ascending",
  [K.BY_Y_DESCENDING]: "y-descending",
});

function childOrder(value: number): Switch {
  const prop = ["childOrder", CHILD_ORDERS[value]] as const;
  return { column: "drawFlags", mask: K.CHILD_ORDER, value, prop, feature: K.USES_CHILD_ORDER };
}

export const SWITCHES: Record<string, Switch> = {
  ignoresAnchor: {
    column: "flags",
    mask: K.IGNORES_ANCHOR,
    prop: ["ignoreAnchorPointForPosition", true],
    marks: K.RESHAPED,
  },
  ownRotation: {
    column: "flags",
    mask: K.OWN_ROTATION,
    prop: ["inheritRotation", false],
    marks: K.RELINKED,
    feature: K.USES_INHERITANCE,
  },
  ownScale: {
    column: "flags",
    mask: K.OWN_SCALE,
    prop: ["inheritScale", false],
    marks: K.RELINKED,
    feature: K.USES_INHERITANCE,
  },
  interpolated: {
    column: "flags",
    mask: K.INTERPOLATED,
    prop: ["interpolated", true],
    feature: K.USES_TICKS,
  },
  blended: { column: "flags", mask: K.BLENDED, feature: K.USES_TICKS },
  hasAdditional: { column: "flags", mask: K.HAS_ADDITIONAL, feature: K.USES_ADDITIONAL },
  hidden: { column: "drawFlags", mask: K.HIDDEN, prop: ["visible", false], feature: K.USES_HIDDEN },
  byIndex: /* @__PURE__ */ childOrder(K.BY_INDEX),
  byYAscending: /* @__PURE__ */ childOrder(K.BY_Y_ASCENDING),
  byYDescending: /* @__PURE__ */ childOrder(K.BY_Y_DESCENDING),
};

type Rows = typeof ROWS;
export type RowName = keyof Rows;
export type RowColumns = {
  [Name in RowName]: Rows[Name] extends { type: { prototype: infer T } } ? T : Float32Array;
};
type NamesWith<Trait> = { [Name in RowName]: Rows[Name] extends Trait ? Name : never }[RowName];
export type InputName = NamesWith<{ marks: number }>;
export type PoseName = NamesWith<{ pose: true }>;

export function allRows(): [RowName, Row][] {
  return Object.entries(ROWS) as [RowName, Row][];
}

export function hasRow({ is3d, usesQuaternions }: Kind, { only }: Row): boolean {
  if (only === undefined) return true;
  if (only === "quaternion") return usesQuaternions;
  return (is3d || only === "euler") && (!usesQuaternions || only === "3d");
}

/** A row as one scene has it. */
export interface Field {
  readonly name: RowName;
  readonly row: Row;
  readonly values: Storage;
  /** Entries for each slot. */
  readonly width: number;
  readonly initial: number;
  readonly feature: number;
}

/** The rows that a scene has, over one memory. `active` are those of the features that it uses. */
export function fieldsOf(kind: Kind, columns: RowColumns, features: number) {
  const all = allRows()
    .filter(([, row]) => hasRow(kind, row))
    .map(([name, row]): Field => ({
      name,
      row,
      values: columns[name],
      width: row.matrix ? (kind.is3d ? 16 : 6) : 1,
      initial: row.initial === "anchor" ? kind.traits.defaultAnchor : (row.initial ?? 0),
      feature: row.feature ?? 0,
    }));
  const active = all.filter(({ feature }) => !(feature & ~features));
  return { all, active, inputs: all.filter(({ row }) => row.marks) };
}

export function isInRange(range: Range, value: number): boolean {
  if (range === "boolean") return value === 0 || value === 1;
  if (range === "color") return (value & 0xffffff) === value;
  const held = Math.fround(value);
  // A count or a timestamp that is rounded would tie with its neighbours.
  if (range === "order" && held !== value && Number.isSafeInteger(value)) return false;
  return Number.isFinite(held) && (range !== "length" || value >= 0);
}
