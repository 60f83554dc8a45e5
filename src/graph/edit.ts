// A `props` object. It is read, which may run the caller's code and needs no scene; then checked in
// full against a scene; and only then applied, to one node or to many.

import { RESHAPED } from "../../assembly/abi/constants.js";
import type { Matrix } from "../algebra/matrix.js";
import { checkObject, fail, isObject, refuse } from "../checks.js";
import { indexOfParent } from "../store/handles.js";
import { EntryValues } from "../store/lists.js";
import type { Store } from "../store/store.js";
import type { Quaternion } from "../types.js";
import { checkFlatMatrix, checkName, readAffine, setAdditional, setName } from "./fields.js";
import { refuseName } from "./foreign-names.js";
import { PROPERTIES, type Property } from "./properties.js";
import { checkFlatQuaternion, readQuaternion, setQuaternion, setTurns } from "./rotation.js";

const OTHER_KEYS = ["parent", "additionalTransform", "quaternion", "name", "columns", "userData"];

function allKeys(): string[] {
  return [...PROPERTIES.keys(), ...OTHER_KEYS];
}

function refuseTwice(call: string, which: string): never {
  fail("INVALID_ARGUMENT", call, `${which} set the same thing; give only one of them`);
}

/** One value of an edit: of a property, or of the user column `columnName`. */
export class Setting {
  property: Property | undefined;
  columnName = "";
  /** That column's place in the scene of the last `check`. A Prefab's edits must not keep a scene's memory. */
  place = 0;
  value = 0;
  /** Only a value that is per-entry has these. */
  entries: EntryValues | undefined;
  /** What `entries` is made of, call after call. */
  spare: EntryValues | undefined;

  vary(): EntryValues {
    return (this.entries = this.spare ??= new EntryValues());
  }
}

export class Edit {
  /** The first `count` are in use, in the order in which they are applied. */
  readonly settings: Setting[] = [];
  count = 0;
  /** The marks that applying this calls for. */
  marks = 0;
  // Each of these is `undefined` if the props leave it out.
  parent: unknown;
  additional: Matrix | null | undefined;
  quaternion: Quaternion | undefined;
  name: string | undefined;
  userData: unknown;
  hasUserData = false;
  /** Whether any of those is given. */
  hasOthers = false;
  /** A bit for each axis that a turn is given for. */
  #axes = 0;
  /** Whether some scene might refuse a setting. */
  #needsCheck = false;
  /** Whether any has to be applied after the others. */
  #isStaged = false;

  /** Fills an empty edit from `props`, which may be `undefined`. */
  read(call: string, props: unknown, perEntry = false): this {
    if (props === undefined) return this;
    checkObject(call, "props", props);
    const values = props as Record<string, unknown>;
    for (const key in values) this.#readOne(call, key, values[key], perEntry);
    if (props.constructor !== Object) this.#readAccessors(call, values, perEntry);
    if (this.quaternion && this.#axes !== 0) refuseTwice(call, "quaternion and the angles");
    if (this.#isStaged) {
      this.settings.length = this.count;
      this.settings.sort((a, b) => (a.property?.stage ?? 0) - (b.property?.stage ?? 0));
    }
    return this;
  }

  clear(): void {
    for (let i = 0; i < this.count; i++) {
      const setting = this.settings[i];
      setting.entries?.release();
      setting.entries = undefined;
    }
    this.count = this.marks = this.#axes = 0;
    this.parent = this.additional = this.quaternion = this.name = this.userData = undefined;
    this.hasUserData = this.hasOthers = this.#needsCheck = this.#isStaged = false;
  }

  add(property: Property | undefined, value: number): Setting {
    const setting = (this.settings[this.count++] ??= new Setting());
    if (property === undefined || property.needs3d) this.#needsCheck = true;
    else if (property.stage > 0) this.#needsCheck = this.#isStaged = true;
    setting.property = property;
    setting.value = value;
    this.marks |= property?.marks ?? 0;
    return setting;
  }

  /** The index of the parent, or −1 for none, if the props give one. */
  parentIn(store: Store, call: string): number | undefined {
    return this.parent === undefined ? undefined : indexOfParent(store, call, this.parent);
  }

  /** Refuses what this scene cannot hold, but for the parent and per-entry values. */
  check(store: Store, call: string): void {
    store.checkOpen(call);
    for (let i = 0; this.#needsCheck && i < this.count; i++) {
      const setting = this.settings[i];
      const { property, columnName: name } = setting;
      if (property && !setting.entries) property.checkFits(store, call, setting.value);
      if (!property && (setting.place = store.userColumns.placeOf(name)) < 0)
        refuse(call, "each key of columns", "a name that scene.column() has been given", name);
    }
    if (this.additional) checkFlatMatrix(store, call, "additionalTransform", this.additional);
    if (this.quaternion) checkFlatQuaternion(store, call, this.quaternion);
  }

  /** Writes all but the parent and `userData` to a live node, which the caller marks. */
  apply(store: Store, index: number, position = 0): void {
    // In quaternion mode one turn at a time would go through other triples than the given one.
    const joinsTurns = store.settings.usesQuaternions && this.#axes !== 0;
    let x = NaN;
    let y = NaN;
    let z = NaN;
    for (let i = 0; i < this.count; i++) {
      const { property, place, entries, value: constant } = this.settings[i];
      const value = entries ? entries.at(position) : constant;
      const input = property?.axis === -1 ? store.marks.inputs[property.input] : undefined;
      if (input !== undefined) input[index] = value;
      else if (property === undefined) store.userColumns.all[place].values[index] = value;
      else if (!joinsTurns || property.axis < 0) property.write(store, index, value);
      else if (property.axis === 0) x = value;
      else if (property.axis === 1) y = value;
      else z = property.input ? value : 0 - value;
    }
    if (joinsTurns) setTurns(store, index, x, y, z);
    const { quaternion: q, additional, name } = this;
    if (q) setQuaternion(store, index, q.x, q.y, q.z, q.w);
    if (additional !== undefined) setAdditional(store, index, additional);
    if (name !== undefined) setName(store, index, name);
  }

  /** The getters of a class are not enumerable, so each name is tried. */
  #readAccessors(call: string, props: Record<string, unknown>, perEntry: boolean): void {
    const seen = new Set<string>();
    for (const key in props) seen.add(key);
    for (const key of allKeys())
      if (!seen.has(key) && key in props) this.#readOne(call, key, props[key], perEntry);
  }

  #readOne(call: string, key: string, value: unknown, perEntry: boolean): void {
    // Calls in a row mostly have the same keys, and then the last one's settings spare the look-up.
    const last = this.count < this.settings.length ? this.settings[this.count].property : undefined;
    const property = last?.name === key ? last : PROPERTIES.get(key);
    if (property === undefined) return this.#readOther(call, key, value, perEntry);
    if (value === undefined) return;
    if (property.axis >= 0) {
      if (this.#axes & (1 << property.axis)) refuseTwice(call, "angle and rotation");
      this.#axes |= 1 << property.axis;
    }
    if (perEntry && isObject(value) && property.range !== "word")
      this.add(property, 0)
        .vary()
        .read(call, key, value, property.range === "boolean");
    else this.add(property, property.numberOf(call, key, value));
  }

  #readOther(call: string, key: string, value: unknown, perEntry: boolean): void {
    if (!OTHER_KEYS.includes(key)) refuseName(call, key, allKeys());
    // `userData` is the one property for which `undefined` is a value.
    if (value === undefined && key !== "userData") return;
    if (key === "columns") return this.#readColumns(call, value, perEntry);
    this.hasOthers = true;
    if (key === "parent") {
      this.parent = value;
    } else if (key === "userData") {
      this.userData = value;
      this.hasUserData = true;
    } else if (key === "name") {
      checkName(call, value);
      this.name = value;
    } else {
      if (key === "quaternion")
        this.quaternion = readQuaternion(call, value, { x: 0, y: 0, z: 0, w: 1 });
      else this.additional = value === null ? null : readAffine(call, key, value);
      this.marks |= RESHAPED;
    }
  }

  #readColumns(call: string, columns: unknown, perEntry: boolean): void {
    checkObject(call, "columns", columns);
    for (const name in columns) {
      const value = (columns as Record<string, unknown>)[name];
      if (value === undefined) continue;
      const varies = perEntry && isObject(value);
      if (!varies && typeof value !== "number") refuse(call, `columns.${name}`, "a number", value);
      const setting = this.add(undefined, varies ? 0 : (value as number));
      setting.columnName = name;
      if (varies) setting.vary().read(call, name, value);
    }
  }
}

let spare: Edit | undefined;

/**
 * Reads `props` into an edit, which `finishEdit` takes back for the next call. A getter in `props`
 * that edits a scene in its turn finds no spare, and so cannot overwrite this one.
 */
export function beginEdit(call: string, props: unknown, perEntry = false): Edit {
  const edit = spare ?? new Edit();
  spare = undefined;
  return edit.read(call, props, perEntry);
}

export function finishEdit(edit: Edit): void {
  edit.clear();
  spare = edit;
}
