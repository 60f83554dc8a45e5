// Chooses the steps that take posed parts to staged quads, in draw order.

import * as K from "../../assembly/abi/constants.js";
import * as R from "../../assembly/abi/rigs.js";
import { COLUMN, TINT } from "../animate/channels.js";
import type { UserColumn } from "../store/user-columns.js";
import type { Part } from "./parts.js";
import type { Ranges } from "./reach.js";
import { ALL_LANES, type Model, SIZES, type Steps } from "./steps.js";
import { BLOCKS, recordOf } from "./workspace.js";

/** Puts words in the heap, and returns their address. */
export type Place = (words: ArrayLike<number>) => number;

const wordsOf = ({ type }: UserColumn): number => Math.ceil(type.BYTES_PER_ELEMENT / 4);

/** The size of a staged quad: see assembly/rig/quads.ts. */
export function stagedBytes(
  asMat4: boolean,
  hasParts: boolean,
  columns: readonly UserColumn[],
): number {
  // The first shares a vector with the colour.
  let words = +hasParts - 1;
  for (let i = 0; i < columns.length; i++) words += wordsOf(columns[i]);
  return (asMat4 ? 80 : 32) + 16 * Math.ceil(words / 4);
}

/** The parts that can have a quad. The node always can. */
export function drawableParts({ definition: { parts } }: Model, ranges: Ranges): Part[] {
  const hidden = parts.withDescendants(
    parts.all.filter((part) => part.parent && ranges.sizeOf(part, "visible") === 0),
  );
  const hasSize = (part: Part) =>
    ranges.sizeOf(part, "width") > 0 && ranges.sizeOf(part, "height") > 0;
  return parts.all.filter((part) => !part.parent || (!hidden.has(part) && hasSize(part)));
}

const yDirectionOf = ({ childOrder }: Part): number =>
  +(childOrder === K.BY_Y_ASCENDING) - +(childOrder === K.BY_Y_DESCENDING);
const restOf = (part: Part, input: string): number => Math.fround(part.rest.get(input) as number);

const changes = (ranges: Ranges, part: Part, input: string): boolean =>
  !ranges.is(part, input, ranges.of(part, input)[0]);

/** Whether the order of the tree can change. */
function rearranges(ranges: Ranges, parts: readonly Part[]): boolean {
  return parts.some(
    (part) =>
      part.parent &&
      (changes(ranges, part, "zIndex") ||
        (yDirectionOf(part.parent) && changes(ranges, part, "y"))),
  );
}

/** Whether that of the quads can. */
export function sorts(ranges: Ranges, drawable: readonly Part[], parts: readonly Part[]): boolean {
  return (
    rearranges(ranges, parts) || drawable.some((part) => changes(ranges, part, "globalZIndex"))
  );
}

/** The order of the tree at rest. */
function treeOrder(top: Part, behind: boolean): Part[] {
  const order: Part[] = [];
  for (const stack: [Part, boolean][] = [[top, false]]; stack.length > 0;) {
    const [part, isOwn] = stack.pop() as [Part, boolean];
    if (isOwn) {
      order.push(part);
      continue;
    }
    const way = yDirectionOf(part);
    const children = [...part.children].sort(
      (a, b) =>
        restOf(a, "zIndex") - restOf(b, "zIndex") || way * (restOf(a, "y") - restOf(b, "y")),
    );
    const next = children.map((child): [Part, boolean] => [child, false]);
    next.splice(children.filter((child) => behind && restOf(child, "zIndex") < 0).length, 0, [
      part,
      true,
    ]);
    stack.push(...next.reverse());
  }
  return order;
}

/** Returns, for each word of a Column's values, what gives a part's operand. */
function addColumn(
  steps: Steps,
  { space }: Model,
  column: UserColumn,
  number: number,
  place: Place,
): ((part: Part) => number)[] {
  const input = COLUMN + column.name;
  const bitsOf = (value: number): Int32Array => {
    const words = new Int32Array(2);
    new column.type(words.buffer, 0, 1)[0] = value;
    return words;
  };
  const table = place((space.tables.get(input) ?? []).flatMap((value) => [...bitsOf(value)]));
  const eachBlock = (): number => place(new Int32Array(4 * BLOCKS));
  return Array.from({ length: wordsOf(column) }, (_, word) => {
    let nodes: number | undefined;
    const ofNode = (): number => {
      if (nodes === undefined) steps.add(R.LOAD_COLUMN, [(nodes = eachBlock()), number, word]);
      return nodes;
    };
    return (part) => {
      const changing = space.fieldOf({ part, input });
      const own = part.parent && part.rest.get(input);
      if (changing === undefined)
        return own === undefined ? ofNode() + 1 : place(new Array(4).fill(bitsOf(own)[word]));
      const address = eachBlock();
      steps.add(R.LOOK_UP, [address, changing, table + 4 * word, ofNode()]);
      return address + 1;
    };
  });
}

/** For the node and some parts, parents first. Returns for each the record that has its colour, and its SHOWN. */
export function addLooks(steps: Steps, ranges: Ranges, all: readonly Part[]) {
  const looks = new Map([[all[0], { color: recordOf(all[0]), shown: ALL_LANES }]]);
  for (const part of all.slice(1)) {
    let { color, shown } = looks.get(part.parent as Part) as { color: number; shown: number };
    const record = recordOf(part);
    if (!ranges.is(part, "alpha", 1) || TINT.some((input) => !ranges.is(part, input, 255))) {
      steps.add(R.PAINT, [record, color]);
      color = record;
    }
    if (!ranges.is(part, "visible", 1)) {
      steps.add(R.SHOW, [record, shown]);
      shown = record + R.SHOWN;
    }
    looks.set(part, { color, shown });
  }
  return looks;
}

/** `parts` are those that are posed: the drawable ones, and their ancestors. `setPlace` writes a part's PLACE. */
export function addQuads(
  steps: Steps,
  model: Model,
  ranges: Ranges,
  drawable: readonly Part[],
  parts: ReadonlySet<Part>,
  hasParts: boolean,
  columns: readonly UserColumn[],
  place: Place,
  setPlace: (part: Part, rank: number) => void,
): void {
  const all = model.definition.parts.all.filter((part) => parts.has(part));
  const looks = addLooks(steps, ranges, all);
  const order = treeOrder(all[0], model.store.settings.traits.drawsNegativeZBehind);
  order.forEach(setPlace);
  const drawn = new Set(drawable);
  const fields = columns.flatMap((column, i) => addColumn(steps, model, column, i, place));
  steps.loadSizes();
  for (const part of order
    .filter((each) => drawn.has(each))
    .sort((a, b) => restOf(a, "globalZIndex") - restOf(b, "globalZIndex"))) {
    const { color, shown } = looks.get(part) as { color: number; shown: number };
    const values = fields.map((fieldOf) => fieldOf(part));
    if (hasParts) values.unshift(place(new Array(4).fill(part.offset)));
    while (values.length % 4 !== 1) values.push(0);
    steps.place(part);
    steps.add(R.QUAD, [
      recordOf(part),
      color + R.COLOR_WORD,
      shown,
      steps.collapsed.get(part) as number,
      steps.varying(part, R.ANCHOR, SIZES),
      ...values,
    ]);
  }

  const sizes = new Map(all.map((part) => [part, 1]));
  for (const part of all.slice(1).reverse())
    sizes.set(
      part.parent as Part,
      (sizes.get(part.parent as Part) as number) + (sizes.get(part) as number),
    );
  for (const part of rearranges(ranges, all) ? all : []) {
    const children = part.children.flatMap((child) =>
      parts.has(child) ? [recordOf(child), sizes.get(child) as number] : [],
    );
    if (children.length > 0) steps.add(R.ARRANGE, [recordOf(part), part.childOrder, ...children]);
  }
  if (sorts(ranges, drawable, all)) steps.add(R.SORT);
}
