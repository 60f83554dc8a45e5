// The columns that a snapshot holds. A section has the entries of just some nodes, side by side.

import { ALIVE } from "../../assembly/abi/constants.js";
import type { Field, PoseName } from "../schema/columns.js";
import type { Store } from "../store/store.js";
import type { ColumnValues } from "../types.js";
import { PREVIOUS } from "./format.js";

export interface Saved extends Omit<Field, "name"> {
  readonly name: string;
  /** The section that lists the nodes that it is saved for, unless they are all that live. */
  readonly listedIn: string | undefined;
}

export function savedColumns({ fields, previous }: Store): Saved[] {
  const current: Saved[] = [];
  const before: Saved[] = [];
  for (const { name, row, values, width, initial, feature } of fields.all) {
    const saved = { name, row, values, width, initial, feature, listedIn: row.listedIn };
    if (!row.unsaved) current.push(saved);
    const twin = row.pose && previous[name as PoseName];
    if (twin) before.push({ ...saved, name: PREVIOUS + name, values: twin, listedIn: "blended" });
  }
  return current.concat(before);
}

/** The live nodes, ascending, whose byte in a column has `value` under `mask`. They are in `shared.list`. */
export function listFlagged(
  store: Store,
  column = store.columns.flags,
  mask = ALIVE,
  value = mask,
) {
  const count = store.kernel.listFlagged(column.byteOffset, mask, value, store.slots.count);
  return store.shared.list.subarray(0, count);
}

/** The same bytes as one of three types. V8 slows a loop down tenfold once it has met more than four. */
function bitsOf({ buffer, byteOffset, byteLength, BYTES_PER_ELEMENT: size }: ColumnValues) {
  const type = size === 1 ? Uint8Array : size === 2 ? Uint16Array : Int32Array;
  return new type(buffer as ArrayBuffer, byteOffset, byteLength / type.BYTES_PER_ELEMENT);
}

/** Whether these nodes, at least one, all have the same entry. */
export function areAlike(column: ColumnValues, nodes: Int32Array): boolean {
  const bits = bitsOf(column);
  const step = (bits.length / column.length) | 0;
  for (let part = 0; part < step; part++) {
    const first = bits[nodes[0] * step + part];
    for (let i = 1; i < nodes.length; i++) if (bits[nodes[i] * step + part] !== first) return false;
  }
  return true;
}

function gather(slots: ColumnValues, entries: ColumnValues, nodes: Int32Array, step: number): void {
  for (let k = 0; k < step; k++)
    for (let i = 0; i < nodes.length; i++) entries[i * step + k] = slots[nodes[i] * step + k];
}

function scatter(slots: ColumnValues, entries: ColumnValues, nodes: Int32Array, step: number) {
  for (let k = 0; k < step; k++)
    for (let i = 0; i < nodes.length; i++) slots[nodes[i] * step + k] = entries[i * step + k];
}

/** Nodes with gaps are taken this many at a time, since `set` copies a block without one faster than a loop. */
const BLOCK = 4096;

/** Copies the entries of `nodes`, which ascend, from a column to `packed`, or else back. */
export function transfer(
  column: ColumnValues,
  packed: ColumnValues,
  nodes: Int32Array,
  outwards: boolean,
) {
  const slots = bitsOf(column);
  const entries = bitsOf(packed);
  const { length } = nodes;
  const step = (entries.length / length) | 0;
  const size = nodes[length - 1] - nodes[0] < length ? length : BLOCK;
  for (let start = 0; start < length; start += size) {
    const block = nodes.subarray(start, start + size);
    const part = entries.subarray(start * step, (start + size) * step);
    const span = slots.subarray(block[0] * step, (block[block.length - 1] + 1) * step);
    if (span.length !== part.length) (outwards ? gather : scatter)(slots, part, block, step);
    else if (outwards) part.set(span);
    else span.set(part);
  }
}
