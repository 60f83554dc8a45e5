// The entries of a prefab as a tree of parts, each with its values at rest.

import * as K from "../../assembly/abi/constants.js";
import { AFFINE_ENTRIES } from "../algebra/matrix.js";
import { COLUMN, levelsOf, TINT } from "../animate/channels.js";
import { refuse } from "../checks.js";
import { SceneError } from "../errors.js";
import type { Blueprint } from "../graph/blueprint.js";
import { Edit } from "../graph/edit.js";
import { setTurns } from "../graph/rotation.js";
import { SWITCHES } from "../schema/columns.js";
import { trialSlot } from "../schema/layout.js";
import type { Store } from "../store/store.js";

export const CALL = "new Rig";
const MAX_PARTS = 4096;

export interface Part {
  readonly offset: number;
  readonly name: string;
  readonly parent: Part | undefined;
  readonly children: Part[];
  /** By the inputs of src/animate/channels.ts, but for `quaternion`. A Column that the entry leaves out has none. */
  readonly rest: Map<string, number>;
  /** As the scene's column of that name would have them. */
  readonly flags: number;
  readonly childOrder: number;
  /** What breaks ties among siblings, unless their parent has a `childOrder`. */
  readonly arrival: number;
  readonly split: number;
  /** In the scene's layout. */
  readonly additional: number[] | undefined;
}

export function invalid(problem: string): never {
  throw new SceneError("INVALID_ARGUMENT", `${CALL}: ${problem}`);
}

/** What an edit sets, by input, apart from any quaternion. The other properties go by their own names. */
export function valuesOf({ settings, count }: Edit): Map<string, number> {
  const values = new Map<string, number>();
  for (const { property, columnName, value } of settings.slice(0, count)) {
    if (!property) values.set(COLUMN + columnName, value);
    else if (property.name === "tint")
      levelsOf(value).forEach((level, i) => values.set(TINT[i], level));
    else values.set(property.name, value);
  }
  return values;
}

/** Gives a spare slot an entry's rotation, which has many spellings. Returns that slot. */
function tryRotation(store: Store, { settings, count, quaternion }: Edit): number {
  const slot = trialSlot(store.capacity);
  const turns = settings
    .slice(0, count)
    .flatMap(({ property, value }) =>
      property && (property.axis >= 0 || property.stage > 0) ? [[property.name, value]] : [],
    );
  setTurns(store, slot, 0, 0, 0);
  new Edit().read(CALL, { ...Object.fromEntries(turns), quaternion }).apply(store, slot);
  return slot;
}

function partOf(
  store: Store,
  edit: Edit,
  offset: number,
  arrival: number,
  parent: Part | undefined,
  zeros: readonly string[],
): Part {
  const slot = tryRotation(store, edit);
  const rest = new Map([
    ...store.fields.inputs.map(({ name, initial }): [string, number] => [name, initial]),
    ...TINT.map((input): [string, number] => [input, 255]),
    ...Object.entries({ alpha: 1, visible: 1, zIndex: 0, globalZIndex: 0 }),
    ...zeros.map((name): [string, number] => [COLUMN + name, 0]),
    ...valuesOf(edit),
  ]);
  for (const { name, row, values } of store.fields.inputs)
    if (row.turn || row.only === "quaternion") rest.set(name, values[slot]);
  let flags = (store.columns.flags[slot] & K.HAS_SPLIT) | (edit.additional ? K.HAS_ADDITIONAL : 0);
  for (const { prop, mask } of [SWITCHES.ignoresAnchor, SWITCHES.ownRotation, SWITCHES.ownScale])
    if (prop && rest.get(prop[0]) === +prop[1]) flags |= mask;
  const split = flags & K.HAS_SPLIT ? store.columns.split[slot] : 0;
  setTurns(store, slot, 0, 0, 0);
  const matrix = edit.additional ?? undefined;
  const additional = matrix && (store.is3d ? [...matrix] : AFFINE_ENTRIES.map((i) => matrix[i]));
  const childOrder = rest.get("childOrder") ?? K.BY_ARRIVAL;
  return {
    offset,
    name: edit.name ?? "",
    parent,
    children: [],
    rest,
    flags,
    childOrder,
    arrival,
    split,
    additional,
  };
}

export class Parts {
  /** Parents first. */
  readonly all: Part[] = [];
  /** A number above every offset. */
  readonly end: number;
  readonly #byKey = new Map<unknown, Part>();

  constructor(
    store: Store,
    { edits, parents, offsets, arrivals, lead, holes, columnNames = [] }: Blueprint,
  ) {
    this.end = edits.length + holes.length;
    if (this.end > MAX_PARTS)
      invalid(`the prefab has ${this.end} entries, and a rig at most ${MAX_PARTS}`);
    if (lead > 0)
      invalid(
        "the prefab has entries at negative offsets; capture it from the top of its instance",
      );
    for (const edit of edits) edit.check(store, CALL);
    const zeros = columnNames.filter((name) => store.userColumns.find(name));
    edits.forEach((edit, entry) => {
      const parent = this.all[parents[entry]];
      const part = partOf(store, edit, offsets[entry], arrivals?.[entry] ?? entry, parent, zeros);
      parent?.children.push(part);
      this.all.push(part);
      this.#byKey.set(part.offset, part);
      if (part.name && !this.#byKey.has(part.name)) this.#byKey.set(part.name, part);
    });
  }

  /** The part of that name or offset. */
  find(call: string, what: string, key: unknown): Part {
    return (
      this.#byKey.get(key) ??
      refuse(call, what, "the name or the offset of an entry of the prefab", key)
    );
  }

  /** The same, for what cannot be the node itself. */
  findBelow(what: string, key: unknown): Part {
    const part = this.find(CALL, what, key);
    if (!part.parent)
      invalid(
        `${what} is entry 0, which is the game's to move; put a part between it and the others`,
      );
    return part;
  }

  /** The parts, with their ancestors. */
  withAncestors(parts: Iterable<Part>): Set<Part> {
    const found = new Set<Part>();
    for (let part of parts as Iterable<Part | undefined>)
      for (; part && !found.has(part); part = part.parent) found.add(part);
    return found;
  }

  withDescendants(parts: Iterable<Part>): Set<Part> {
    const found = new Set(parts);
    for (const part of this.all) if (found.has(part.parent as Part)) found.add(part);
    return found;
  }
}
