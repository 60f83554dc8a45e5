// The Node properties that are one number, boolean or word: how each is checked, read and written.
// Most follow from the tables of src/schema/columns.ts. Inside, each value is a number.

import { ORDER_EDITS, RELINKED, RESHAPED } from "../../assembly/abi/constants.js";
import { checkBoolean, checkChoice, checkNumber, refuse } from "../checks.js";
import {
  allRows,
  CHILD_ORDERS,
  isInRange,
  type Range,
  type Row,
  type RowName,
  type Switch,
  SWITCHES,
} from "../schema/columns.js";
import type { Store } from "../store/store.js";
import { checkFlat, noteCullRadius, setBits, setZIndex } from "./fields.js";
import * as rotations from "./rotation.js";

const EXPECTED: Record<Range, string> = {
  finite: "a number that is finite in float32",
  length: "a number of 0 or more that is finite in float32",
  color: "a whole number from 0 to 0xffffff",
  order: "a number that float32 holds, as it does each whole one up to 16,777,216",
  boolean: "true or false, or 1 or 0",
};

export class Property {
  readonly name: string;
  /** Its place in `Marks.inputs`. Writing the column there, if any, is all there is to setting it. */
  readonly input: number;
  readonly range: Range | "word" = "finite";
  /** 0, 1 or 2 for a turn about an axis, which are applied together; otherwise −1. */
  readonly axis: number = -1;
  /** What a new node has, or NaN if that depends on the convention. */
  readonly initial: number = 0;
  /** Whether a 2D scene accepts only `initial`. */
  readonly needs3d: boolean = false;
  /** Properties are applied in rising order of this. */
  readonly stage: number = 0;
  /** MOVED, RESHAPED or 0, for the caller of `write` to add. */
  readonly marks: number = 0;
  readonly read!: (store: Store, index: number) => number;
  readonly write!: (store: Store, index: number, value: number) => void;

  constructor(name: string, parts: Pick<Property, "read" | "write"> & Partial<Property>) {
    this.name = name;
    this.input = 1 + allRows().findIndex(([each, row]) => each === name && row.marks);
    Object.assign(this, parts);
  }

  /** Checks the caller's value, and returns it as a number. */
  numberOf(call: string, name: string, value: unknown): number {
    if (this.range === "word") {
      checkChoice(call, name, value, Object.values(CHILD_ORDERS));
      return CHILD_ORDERS.indexOf(value);
    }
    if (this.range === "boolean") checkBoolean(call, name, value);
    else checkNumber(call, name, value);
    if (this.range !== "finite") this.checkRange(call, name, +value);
    return +value;
  }

  /** Checks a number, which may also be one entry of many. A word is never per-entry. */
  checkRange(call: string, name: string, value: number): void {
    const range = this.range as Range;
    if (!isInRange(range, value)) refuse(call, name, EXPECTED[range], value);
  }

  /** Refuses a value that this kind of scene cannot hold. */
  checkFits(store: Store, call: string, value: number): void {
    if (this.needs3d && !store.is3d) checkFlat(call, this.name, value, this.initial);
    if (this.stage > 0) rotations.checkSplittable(store, call);
  }

  /** All that a Node's getter does, for a live node. */
  get(store: Store, index: number): unknown {
    const value = this.read(store, index);
    if (this.range === "word") return CHILD_ORDERS[value];
    return this.range === "boolean" ? value !== 0 : value;
  }

  /** All that a Node's setter does, for a live node. */
  set(store: Store, index: number, given: unknown): void {
    const value = this.numberOf(this.name, "the value", given);
    this.checkFits(store, this.name, value);
    this.write(store, index, value);
    if (this.marks !== 0) store.marks.add(index, this.marks);
  }
}

function ofTurn(name: string, axis: number, sign: number): Property {
  const about = (each: number, value: number): number => (each === axis ? sign * value + 0 : NaN);
  return new Property(name, {
    axis,
    needs3d: axis < 2,
    marks: RESHAPED,
    read: (store, index) => sign * rotations.getTurn(store, index, axis) + 0,
    write: (store, index, value) =>
      rotations.setTurns(store, index, about(0, value), about(1, value), about(2, value)),
  });
}

function ofRow(name: RowName, row: Row): Property {
  const { prop = "finite", marks = 0, feature = 0 } = row;
  const initial = row.initial === "anchor" ? NaN : (row.initial ?? 0);
  const needs3d = row.only === "3d";
  const isAbsent = (store: Store) => feature & ~store.features || (needs3d && !store.is3d);
  const read = (store: Store, index: number): number =>
    isAbsent(store) ? initial : store.columns[name][index];
  function write(store: Store, index: number, value: number): void {
    const column = store.columns[name];
    if (value === (isAbsent(store) ? initial : column[index])) return;
    store.use(feature);
    column[index] = value;
    if (name === "cullRadius") noteCullRadius(store, index);
    if (name === "globalZIndex") store.columns.state[ORDER_EDITS]++;
  }
  const parts = { range: prop, initial, needs3d, marks, read };
  return new Property(name, { ...parts, write: name === "zIndex" ? setZIndex : write });
}

/** A boolean is 0 or 1, and a word is its bits. */
function ofSwitch(name: string, whenSet: boolean | string, how: Switch): Property {
  const { column, mask, marks = 0, feature = 0 } = how;
  const isWord = typeof whenSet === "string";
  return new Property(name, {
    range: isWord ? "word" : "boolean",
    initial: +!whenSet,
    marks: marks & ~RELINKED,
    read(store, index) {
      const bits = store.columns[column][index] & mask;
      return isWord ? bits : +((bits !== 0) === whenSet);
    },
    write(store, index, value) {
      const { columns, kernel } = store;
      const bits = isWord ? value : (value !== 0) === whenSet ? mask : 0;
      if (bits !== 0) store.use(feature);
      if (name === "interpolated" && bits === 0) kernel.teleport(index);
      if (!setBits(columns[column], index, mask, bits)) return;
      // A run may hold hidden leaves, so a sprite that blinks disturbs none.
      if (column === "drawFlags" && columns.childCount[index] > 0) kernel.reorder(index);
      else if (column === "drawFlags") columns.state[ORDER_EDITS]++;
      if (marks & RELINKED) kernel.markRange(index, index + 1, RELINKED);
    },
  });
}

function defineAll(): Map<string, Property> {
  const all = [
    ofTurn("rotationX", 0, 1),
    ofTurn("rotationY", 1, 1),
    ofTurn("angle", 2, 1),
    ofTurn("rotation", 2, -1),
    new Property("rotationSkewX", {
      stage: 1,
      marks: RESHAPED,
      read: (store, index) => 0 - rotations.getTurn(store, index, 2),
      write: rotations.setRotationSkewX,
    }),
    new Property("rotationSkewY", {
      stage: 2,
      marks: RESHAPED,
      read: rotations.getRotationSkewY,
      write: rotations.setRotationSkewY,
    }),
  ];
  for (const [name, row] of allRows())
    if (row.prop || (row.marks && !row.turn && row.only !== "quaternion"))
      all.push(ofRow(name, row));
  for (const each of Object.values(SWITCHES)) if (each.prop) all.push(ofSwitch(...each.prop, each));
  return new Map(all.map((property) => [property.name, property]));
}

export const PROPERTIES: ReadonlyMap<string, Property> = /* @__PURE__ */ defineAll();
