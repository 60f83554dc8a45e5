// The Node properties that are one number, boolean or word: how each is checked, read and written.
// Most follow from the tables of src/schema/columns.ts. Inside, each value is a number.

import {
  BY_ARRIVAL,
  BY_INDEX,
  BY_Y_ASCENDING,
  BY_Y_DESCENDING,
  INTERPOLATED,
  ORDER_EDITS,
  RELINKED,
  RESHAPED,
} from "../../assembly/abi/constants.js";
import { checkBoolean, checkChoice, checkNumber, refuse } from "../checks.js";
import {
  allRows,
  isInRange,
  type Range,
  type Row,
  type RowName,
  type Switch,
  SWITCHES,
} from "../schema/columns.js";
import type { Store } from "../store/store.js";
import type { ChildOrder } from "../types.js";
import { checkFlat, noteCullRadius, setBits, setZIndex } from "./fields.js";
import {
  checkSplittable,
  getRotationSkewY,
  getTurn,
  setRotationSkewX,
  setRotationSkewY,
  setTurns,
} from "./rotation.js";

export interface Property {
  readonly name: string;
  readonly range: Range | "boolean" | "word";
  /** Its column, if writing that is all there is to setting it, in a scene that has the column. */
  readonly input: RowName | undefined;
  /** Its place in `FieldTable.inputColumns`, if that is so in every scene and for every value; otherwise −1. */
  readonly plain: number;
  /** 0, 1 or 2 for a turn about an axis, which are applied together; otherwise −1. */
  readonly axis: number;
  /** The only value that a 2D scene accepts, or NaN for any. */
  readonly flatValue: number;
  /** What a new node has, or NaN if that depends on the convention. */
  readonly initial: number;
  /** Properties are applied in rising order of this. */
  readonly stage: number;
  /** Whether `checkFits` has nothing to refuse. */
  readonly fitsAnywhere: boolean;
  /** MOVED, RESHAPED or 0, for the caller of `write` to add. */
  readonly marks: number;
  read(store: Store, index: number): number;
  write(store: Store, index: number, value: number): void;
}

const EXPECTED: Record<Range, string> = {
  finite: "a number that is finite in float32",
  length: "a number of 0 or more that is finite in float32",
  color: "a whole number from 0 to 0xffffff",
  order: "a number that float32 holds, as it does each whole one up to 16,777,216",
};

function define(
  name: string,
  parts: Pick<Property, "read" | "write"> & Partial<Property>,
): Property {
  const { range = "finite", input, plain = -1, axis = -1, flatValue = NaN } = parts;
  const { initial = 0, stage = 0, marks = 0, read, write } = parts;
  const fitsAnywhere = Number.isNaN(flatValue) && stage === 0;
  // One literal gives all of them one shape, which the loops over an edit's settings need for speed.
  return {
    name,
    range,
    input,
    plain,
    axis,
    flatValue,
    initial,
    stage,
    fitsAnywhere,
    marks,
    read,
    write,
  };
}

function ofTurn(name: string, axis: number, sign: number): Property {
  return define(name, {
    input: sign > 0 ? (name as RowName) : undefined,
    axis,
    flatValue: axis === 2 ? NaN : 0,
    marks: RESHAPED,
    read: (store, index) => sign * getTurn(store, index, axis) + 0,
    write(store, index, value) {
      setTurns(
        store,
        index,
        axis === 0 ? value : NaN,
        axis === 1 ? value : NaN,
        axis === 2 ? sign * value + 0 : NaN,
      );
    },
  });
}

function ofInput(name: RowName, { marks, only, initial = 0 }: Row): Property {
  const flatValue = only === "3d" ? (initial as number) : NaN;
  const isAbsent = (store: Store): boolean => only === "3d" && !store.is3d;
  return define(name, {
    input: name,
    plain: only ? -1 : allRows().findIndex(([each]) => each === name),
    flatValue,
    initial: initial === "anchor" ? NaN : initial,
    marks,
    read: (store, index) => (isAbsent(store) ? flatValue : store.columns[name][index]),
    write(store, index, value) {
      if (!isAbsent(store)) store.columns[name][index] = value;
    },
  });
}

function ofOptional(name: RowName, { prop, feature = 0, initial = 0 }: Row): Property {
  const read = (store: Store, index: number): number =>
    store.features & feature ? store.columns[name][index] : (initial as number);
  function write(store: Store, index: number, value: number): void {
    if (value === read(store, index)) return;
    store.use(feature);
    store.columns[name][index] = value;
    if (name === "cullRadius") noteCullRadius(store, index);
    if (name === "globalZIndex") store.columns.state[ORDER_EDITS]++;
  }
  return define(name, {
    range: prop,
    initial: initial as number,
    read,
    write: name === "zIndex" ? setZIndex : write,
  });
}

/** A boolean is 0 or 1, and a word is its bits. */
function ofSwitch(
  name: string,
  whenSet: boolean | string,
  { column, mask, marks = 0, feature = 0 }: Switch,
): Property {
  const isWord = typeof whenSet === "string";
  return define(name, {
    range: isWord ? "word" : "boolean",
    initial: isWord ? 0 : +!whenSet,
    marks: marks & ~RELINKED,
    read(store, index) {
      const bits = store.columns[column][index] & mask;
      return isWord ? bits : +((bits !== 0) === whenSet);
    },
    write(store, index, value) {
      const bits = isWord ? value : (value !== 0) === whenSet ? mask : 0;
      if (bits !== 0) store.use(feature);
      if (column === "flags" && mask === INTERPOLATED && bits === 0) store.kernel.teleport(index);
      if (!setBits(store.columns[column], index, mask, bits)) return;
      // A run may hold hidden leaves, so a sprite that blinks disturbs none.
      if (column === "drawFlags" && store.columns.childCount[index] > 0)
        store.kernel.reorder(index);
      else if (column === "drawFlags") store.columns.state[ORDER_EDITS]++;
      if (marks & RELINKED) store.kernel.markRange(index, index + 1, RELINKED);
    },
  });
}

function defineAll(): Map<string, Property> {
  const all = [
    ofTurn("rotationX", 0, 1),
    ofTurn("rotationY", 1, 1),
    ofTurn("angle", 2, 1),
    ofTurn("rotation", 2, -1),
    define("rotationSkewX", {
      stage: 1,
      marks: RESHAPED,
      read: (store, index) => 0 - getTurn(store, index, 2),
      write: setRotationSkewX,
    }),
    define("rotationSkewY", {
      stage: 2,
      marks: RESHAPED,
      read: getRotationSkewY,
      write: setRotationSkewY,
    }),
  ];
  for (const [name, row] of allRows()) {
    if (row.prop) all.push(ofOptional(name, row));
    else if (row.marks && !row.turn && row.only !== "quaternion") all.push(ofInput(name, row));
  }
  for (const each of Object.values(SWITCHES)) if (each.prop) all.push(ofSwitch(...each.prop, each));
  return new Map(all.map((property) => [property.name, property]));
}

export const PROPERTIES: ReadonlyMap<string, Property> = /* @__PURE__ */ defineAll();

/** The words of `childOrder`, by their bits. */
const CHILD_ORDERS: Readonly<Record<number, ChildOrder>> = {
  [BY_ARRIVAL]: "arrival",
  [BY_INDEX]: "index",
  [BY_Y_ASCENDING]: "y-ascending",
  [BY_Y_DESCENDING]: "y-descending",
};

/** Checks a number, which may also be one entry of many. */
export function checkRange(
  call: string,
  name: string,
  range: Property["range"],
  value: number,
): void {
  if (range === "boolean" || range === "word") {
    if (value !== 0 && value !== 1) refuse(call, name, "true or false, or 1 or 0", value);
  } else if (!isInRange(range, value)) {
    refuse(call, name, EXPECTED[range], value);
  }
}

/** Checks the caller's value of a property, and returns it as a number. */
export function numberOf(call: string, name: string, { range }: Property, value: unknown): number {
  if (range === "boolean") {
    checkBoolean(call, name, value);
    return +value;
  }
  if (range === "word") {
    const words = Object.values(CHILD_ORDERS);
    checkChoice(call, name, value, words);
    return +Object.keys(CHILD_ORDERS)[words.indexOf(value)];
  }
  checkNumber(call, name, value);
  if (range !== "finite") checkRange(call, name, range, value);
  return value;
}

/** Refuses a value that this kind of scene cannot hold. */
export function checkFits(store: Store, call: string, property: Property, value: number): void {
  const { flatValue } = property;
  if (!store.is3d && flatValue === flatValue) checkFlat(call, property.name, value, flatValue);
  if (property.stage > 0) checkSplittable(store, call);
}

/** All that a Node's getter does, for a live node. */
export function getProperty(store: Store, index: number, property: Property): unknown {
  const value = property.read(store, index);
  if (property.range === "word") return CHILD_ORDERS[value];
  return property.range === "boolean" ? value !== 0 : value;
}

/** All that a Node's setter does, for a live node. */
export function setProperty(store: Store, index: number, name: string, given: unknown): void {
  const property = PROPERTIES.get(name) as Property;
  const value = numberOf(name, "the value", property, given);
  checkFits(store, name, property, value);
  property.write(store, index, value);
  if (property.marks !== 0) store.marks.add(index, property.marks);
}
