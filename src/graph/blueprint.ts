// What a Prefab holds: an edit for each node of a small tree. It belongs to no scene.

import { HAS_SPLIT, USES_Z_INDEX } from "../../assembly/abi/constants.js";
import { identity } from "../algebra/matrix.js";
import { checkInteger, fail, refuse } from "../checks.js";
import type { Store } from "../store/store.js";
import { Edit } from "./edit.js";
import { getAdditional, getName, hasFlag } from "./fields.js";
import { placeCopy, placeInOrder, type Placement } from "./placement.js";
import { PROPERTIES } from "./properties.js";
import { getQuaternion } from "./rotation.js";

export interface Blueprint extends Placement {
  /** Of each entry. Siblings are attached in this order. */
  readonly edits: readonly Edit[];
  /** Of each entry: an earlier one, or −1 for the top, which is entry 0. */
  readonly parents: Int32Array;
  /** Small arrivals from 0, if siblings of equal `zIndex` may not be drawn in the order of the entries. */
  readonly arrivals?: Int32Array;
  /** If it was captured: the Columns of that scene. An entry that gives no value for one had 0. */
  readonly columnNames?: readonly string[];
}

/** The blueprint behind each Prefab, so that `Scene` needs no import of that class. */
export const BLUEPRINTS = /* @__PURE__ */ new WeakMap<object, Blueprint>();

export function readBlueprint(entries: unknown): Blueprint {
  if (!Array.isArray(entries) || entries.length === 0)
    refuse("new Prefab", "entries", "an array of at least one", entries);
  const parents = new Int32Array(entries.length);
  const edits = Array.from(parents, (_, i) => {
    const call = `new Prefab, entry ${i}`;
    const props: unknown = entries[i];
    if (props === undefined) refuse(call, "props", "an object", props);
    const edit = new Edit().read(call, props);
    const { parent = i === 0 ? undefined : 0 } = edit;
    if (i > 0) checkInteger(call, "parent, an earlier entry,", parent, 0, i - 1);
    else if (parent !== undefined)
      fail("INVALID_ARGUMENT", call, "the top has no parent; give one to instantiate()");
    parents[i] = (parent as number | undefined) ?? -1;
    return edit;
  });
  return { edits, parents, ...placeInOrder(edits.length) };
}

function captureNode(store: Store, index: number): Edit {
  const edit = new Edit();
  if (store.settings.usesQuaternions)
    edit.read("", { quaternion: getQuaternion(store, index, { x: 0, y: 0, z: 0, w: 1 }) });
  for (const property of PROPERTIES.values()) {
    const { name, axis, input, stage } = property;
    if (axis >= 0 && (store.settings.usesQuaternions || !input)) continue;
    if (stage > 0 && !(name === "rotationSkewY" && hasFlag(store, index, HAS_SPLIT))) continue;
    const value = property.read(store, index);
    if (stage > 0 || value !== property.initial) edit.add(property, value);
  }
  for (const { name, values } of store.userColumns.all) {
    if (!Object.is(values[index], 0)) edit.add(undefined, values[index]).columnName = name;
  }
  edit.additional = getAdditional(store, index, identity()) ?? undefined;
  edit.name = getName(store, index) || undefined;
  return edit;
}

/** Entry `k` is a copy of `nodes[k]`, which is what `subtreeOf` gives. */
export function captureBlueprint(store: Store, nodes: readonly number[]): Blueprint {
  const { parent, arrival } = store.columns;
  const entries = new Map(nodes.map((node, entry) => [node, entry]));
  const edits = nodes.map((node) => captureNode(store, node));
  const parents = new Int32Array(nodes.map((node) => entries.get(parent[node]) ?? -1));
  const columnNames = store.userColumns.all.map(({ name }) => name);
  if (!(store.features & USES_Z_INDEX))
    return { edits, parents, columnNames, ...placeCopy(store, nodes) };
  // No two arrive together, since the copies' indices might break the tie the other way.
  const arrivals = new Int32Array(nodes.length);
  const sorted = nodes.slice(1).sort((a, b) => arrival[a] - arrival[b] || a - b);
  sorted.forEach((node, rank) => (arrivals[entries.get(node) as number] = rank));
  return { edits, parents, columnNames, arrivals, ...placeCopy(store, nodes) };
}
