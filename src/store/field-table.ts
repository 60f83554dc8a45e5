import {
  allRows,
  type DefaultWord,
  defaultWords,
  type Field,
  fieldsOf,
} from "../schema/columns.js";
import type { Kind } from "../schema/conventions.js";
import type { Layout } from "../schema/layout.js";

/** The rows of src/schema/columns.ts that a scene has, over one memory. */
export class FieldTable {
  readonly all: readonly Field[];
  /** Those that have views and go into the local matrix. */
  readonly inputs: readonly Field[];
  /** The column of each row of the table, in its order. Only the inputs may be used. */
  readonly inputColumns: readonly Float32Array[];
  /** Those of the features that are in use. */
  active: readonly Field[] = [];
  /** What a new node has in the `active` fields. */
  defaults: readonly DefaultWord[] = [];

  constructor(kind: Kind, { columns }: Layout) {
    this.all = fieldsOf(kind, columns);
    this.inputs = this.all.filter(({ row }) => row.marks);
    this.inputColumns = allRows().map(([name]) => columns[name] as Float32Array);
  }

  activate(features: number): void {
    this.active = this.all.filter(({ feature }) => !(feature & ~features));
    this.defaults = defaultWords(this.active);
  }

  /** Gives the columns of some features their defaults, from a slot on, where those are not zero. */
  fillDefaults(features: number, start: number): void {
    for (const { values, initial, feature } of this.all) {
      if (feature & features && initial !== 0) values.fill(initial, start);
    }
  }
}
