// A `props` object. It is read, which may run the caller's code and needs no scene; then checked in
// full against a scene; and only then applied, to one node or to many.

import { RESHAPED } from "../../assembly/abi/constants.js";
import type { Matrix } from "../algebra/matrix.js";
import { checkObject, refuse } from "../checks.js";
import { SceneError } from "../errors.js";
import { EntryValues } from "../store/lists.js";
import type { Store } from "../store/store.js";
import type { UserColumn } from "../store/user-columns.js";
import type { Quaternion } from "../types.js";
import { checkFlatMatrix, checkName, readAffine, setAdditional, setName } from "./fields.js";
import { refuseName } from "./foreign-names.js";
import { checkFits, numberOf, PROPERTIES, type Property } from "./properties.js";
import { checkFlatQuaternion, readQuaternion, setQuaternion, setTurns } from "./rotation.js";

const OTHER_KEYS = ["parent", "additionalTransform", "quaternion", "name", "columns", "userData"];

function refuseKey(call: string, key: string): never {
  const isLike = (name: string): boolean => name.toLowerCase() === key.toLowerCase();
  refuseName(call, key, [...PROPERTIES.keys(), ...OTHER_KEYS].find(isLike));
}

/** One value of an edit: of a property, or of the user column `columnName`. */
export class Setting {
  property: Property | undefined;
  columnName = "";
  /** Found by `check`. */
  column: UserColumn | undefined;
  value = 0;
  /** Whether the value is per-entry, and so in `entries`. */
  varies = false;
  entries: EntryValues | undefined;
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
  /** A bit for each axis that a turn is given for. */
  #axes = 0;
  /** Whether any setting is more than one value that every scene can take, in any order. */
  #isIntricate = false;
  /** Whether any has to be applied after the others. */
  #isStaged = false;

  /** Fills an empty edit from `props`, which may be `undefined`. */
  read(call: string, props: unknown, perEntry = false): this {
    if (props === undefined) return this;
    checkObject(call, "props", props);
    const values = props as Record<string, unknown>;
    for (const key in values) this.#readOne(call, key, values[key], perEntry);
    if (props.constructor !== Object) this.#readAccessors(call, values, perEntry);
    if (this.quaternion && this.#axes !== 0) this.#refuseTwice(call, "quaternion and the angles");
    if (this.#isStaged) {
      this.settings.length = this.count;
      this.settings.sort((a, b) => (a.property?.stage ?? 0) - (b.property?.stage ?? 0));
    }
    return this;
  }

  clear(): void {
    for (let i = 0; this.#isIntricate && i < this.count; i++) {
      this.settings[i].column = undefined;
      this.settings[i].entries?.release();
    }
    this.count = this.marks = this.#axes = 0;
    this.parent = this.additional = this.quaternion = this.name = this.userData = undefined;
    this.hasUserData = this.#isIntricate = this.#isStaged = false;
  }

  add(property: Property | undefined, value: number): Setting {
    const setting = (this.settings[this.count++] ??= new Setting());
    if (property === undefined || !property.fitsAnywhere) this.#isIntricate = true;
    if (property?.stage) this.#isStaged = true;
    setting.property = property;
    setting.value = value;
    setting.varies = false;
    this.marks |= property?.marks ?? 0;
    return setting;
  }

  /** Refuses what this scene cannot hold, but for the parent and per-entry values. */
  check(store: Store, call: string): void {
    store.checkOpen(call);
    for (let i = 0; this.#isIntricate && i < this.count; i++) {
      const setting = this.settings[i];
      const { property, columnName } = setting;
      if (property) {
        if (!setting.varies) checkFits(store, call, property, setting.value);
      } else if (!(setting.column = store.userColumns.find(columnName))) {
        refuse(
          call,
          "each key of columns",
          "a name that scene.column() has been given",
          columnName,
        );
      }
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
      const { property, column, varies, entries, value: constant } = this.settings[i];
      const value = varies ? (entries as EntryValues).at(position) : constant;
      if (property === undefined) (column as UserColumn).values[index] = value;
      else if (property.plain >= 0) store.fields.inputColumns[property.plain][index] = value;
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
    for (const key of [...PROPERTIES.keys(), ...OTHER_KEYS]) {
      if (!seen.has(key) && key in props) this.#readOne(call, key, props[key], perEntry);
    }
  }

  #readOne(call: string, key: string, value: unknown, perEntry: boolean): void {
    // Calls in a row mostly have the same keys, and then the last one's settings spare the look-up.
    const last = this.count < this.settings.length ? this.settings[this.count].property : undefined;
    const property = last?.name === key ? last : PROPERTIES.get(key);
    if (property === undefined) return this.#readOther(call, key, value, perEntry);
    if (value === undefined) return;
    if (property.axis >= 0) {
      if (this.#axes & (1 << property.axis)) this.#refuseTwice(call, "angle and rotation");
      this.#axes |= 1 << property.axis;
    }
    if (perEntry && typeof value === "object" && value !== null && property.range !== "word") {
      this.#vary(this.add(property, 0)).read(call, key, value, property.range === "boolean");
    } else {
      this.add(property, numberOf(call, key, property, value));
    }
  }

  #readOther(call: string, key: string, value: unknown, perEntry: boolean): void {
    if (!OTHER_KEYS.includes(key)) refuseKey(call, key);
    if (key === "userData") {
      // The one property for which `undefined` is a value.
      this.userData = value;
      this.hasUserData = true;
    } else if (value === undefined) {
      return;
    } else if (key === "parent") {
      this.parent = value;
    } else if (key === "columns") {
      this.#readColumns(call, value, perEntry);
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
      const varies = perEntry && typeof value === "object" && value !== null;
      if (!varies && typeof value !== "number") refuse(call, `columns.${name}`, "a number", value);
      const setting = this.add(undefined, varies ? 0 : (value as number));
      setting.columnName = name;
      if (varies) this.#vary(setting).read(call, name, value);
    }
  }

  #vary(setting: Setting): EntryValues {
    setting.varies = this.#isIntricate = true;
    return (setting.entries ??= new EntryValues());
  }

  #refuseTwice(call: string, which: string): never {
    throw new SceneError(
      "INVALID_ARGUMENT",
      `${call}: ${which} set the same thing; give only one of them`,
    );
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
