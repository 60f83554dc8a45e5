// A `props` object, checked in full before any of it is applied, to one node or to many.

import { CONTENT, INPUTS, ROTATION } from "../../assembly/flags.js";
import { checkBoolean, checkNumber, checkObject } from "../checks.js";
import { SceneError } from "../errors.js";
import { indexOfParent, objectOf } from "../store/handles.js";
import { INPUTS_3D } from "../store/inputs.js";
import type { Store } from "../store/store.js";
import {
  checkFlat,
  clearSplit,
  readAdditional,
  reduceAngle,
  setAdditional,
  setIgnoresAnchor,
  setRotationSkewX,
  setRotationSkewY,
  setVisible,
  setZIndex,
} from "./fields.js";

/** The `parent` of an edit that names none. */
export const SAME_PARENT = -2;

const INPUT_IDS = /* @__PURE__ */ new Map<string, number>(
  /* @__PURE__ */ INPUTS_3D.map(({ name }, id) => [name, id]),
);
const ANGLE = /* @__PURE__ */ INPUT_IDS.get("angle") as number;

// Bits of `Edit.others`.
const ROTATION_SKEW_X = 1;
const ROTATION_SKEW_Y = 2;
const IGNORE_ANCHOR = 4;
const ADDITIONAL = 8;
const VISIBLE = 16;
const Z_INDEX = 32;
const USER_DATA = 64;

export class Edit {
  /** A bit for each of the store's inputs that has a value here. */
  inputs = 0;
  readonly values = new Float32Array(INPUTS_3D.length);
  /** The dirty bits that applying this calls for. */
  marks = 0;
  parent = SAME_PARENT;

  #others = 0;
  #rotationSkewX = 0;
  #rotationSkewY = 0;
  #ignoresAnchor = false;
  #visible = true;
  #zIndex = 0;
  #hasAdditional = false;
  readonly #additional = new Float64Array(16);
  #userData: unknown;

  /** Replaces what this holds with `props`, which may be `undefined`. */
  read(store: Store, call: string, props: unknown): this {
    this.inputs = this.marks = this.#others = 0;
    this.parent = SAME_PARENT;
    this.#userData = undefined;
    if (props === undefined) return this;
    checkObject(call, "props", props);
    for (const key in props) {
      const value = (props as Record<string, unknown>)[key];
      const id = INPUT_IDS.get(key);
      if (id === undefined) this.#readOther(store, call, key, value);
      else this.#readInput(store, call, key, id, value);
    }
    return this;
  }

  /** Writes all but the parent to a live node, and marks nothing. */
  apply(store: Store, index: number): void {
    const { inputColumns } = store;
    for (let id = 0, bits = this.inputs; bits !== 0; id++, bits >>= 1) {
      if (bits & 1) inputColumns[id][index] = this.values[id];
    }
    if (this.inputs & (1 << ANGLE)) clearSplit(store, index);
    this.applyOthers(store, index);
  }

  /** Writes the properties that are not plain inputs. */
  applyOthers(store: Store, index: number): void {
    const others = this.#others;
    if (others === 0) return;
    if (others & ROTATION_SKEW_X) setRotationSkewX(store, index, this.#rotationSkewX);
    if (others & ROTATION_SKEW_Y) setRotationSkewY(store, index, this.#rotationSkewY);
    if (others & IGNORE_ANCHOR) setIgnoresAnchor(store, index, this.#ignoresAnchor);
    if (others & ADDITIONAL) {
      setAdditional(store, index, this.#hasAdditional ? this.#additional : null);
    }
    if (others & VISIBLE) setVisible(store, index, this.#visible);
    if (others & Z_INDEX) setZIndex(store, index, this.#zIndex);
    if (others & USER_DATA) objectOf(store, index).userData = this.#userData;
  }

  #readInput(store: Store, call: string, key: string, id: number, value: unknown): void {
    checkNumber(call, key, value);
    const { mark, initial } = INPUTS_3D[id];
    this.marks |= mark;
    if (id >= store.inputs.length) return checkFlat(call, key, value, initial as number);
    if (this.inputs & (1 << id)) {
      const message = `${call}: angle and rotation set the same thing; give only one of them`;
      throw new SceneError("INVALID_ARGUMENT", message);
    }
    this.inputs |= 1 << id;
    this.values[id] = mark === ROTATION ? reduceAngle(value) : value;
  }

  #readOther(store: Store, call: string, key: string, value: unknown): void {
    switch (key) {
      case "parent":
        if (value !== undefined) this.parent = indexOfParent(store, call, value);
        return;
      case "rotation":
        checkNumber(call, key, value);
        return this.#readInput(store, call, key, ANGLE, 0 - value);
      case "rotationSkewX":
        checkNumber(call, key, value);
        this.#rotationSkewX = value;
        return this.#note(ROTATION_SKEW_X, ROTATION);
      case "rotationSkewY":
        checkNumber(call, key, value);
        this.#rotationSkewY = value;
        return this.#note(ROTATION_SKEW_Y, ROTATION);
      case "ignoreAnchorPointForPosition":
        checkBoolean(call, key, value);
        this.#ignoresAnchor = value;
        return this.#note(IGNORE_ANCHOR, CONTENT);
      case "additionalTransform":
        this.#hasAdditional = value !== null;
        if (value !== null) readAdditional(store, call, value, this.#additional);
        return this.#note(ADDITIONAL, INPUTS);
      case "visible":
        checkBoolean(call, key, value);
        this.#visible = value;
        return this.#note(VISIBLE, 0);
      case "zIndex":
        checkNumber(call, key, value);
        this.#zIndex = value;
        return this.#note(Z_INDEX, 0);
      case "userData":
        this.#userData = value;
        return this.#note(USER_DATA, 0);
    }
    throw new SceneError(
      "INVALID_ARGUMENT",
      `${call}: "${key}" is not a writable Node property; check its spelling, or put it in userData`,
    );
  }

  #note(other: number, marks: number): void {
    this.#others |= other;
    this.marks |= marks;
  }
}

let spare: Edit | undefined;

/**
 * Reads `props` into an edit, which `finishEdit` takes back for the next call. A getter in `props`
 * that edits a scene in its turn finds no spare, and so cannot overwrite this one.
 */
export function beginEdit(store: Store, call: string, props: unknown): Edit {
  const edit = spare ?? new Edit();
  spare = undefined;
  return edit.read(store, call, props);
}

export function finishEdit(store: Store, edit: Edit): void {
  spare = edit.read(store, "", undefined);
}
