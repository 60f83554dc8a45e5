// Chooses the steps that take posed parts to the quads of a pack, with their colours and Columns.

import * as R from "../../assembly/abi/rigs.js";
import { COLUMN, TINT } from "../animate/channels.js";
import type { UserColumn } from "../store/user-columns.js";
import type { Order } from "./order.js";
import type { Part } from "./parts.js";
import type { Ranges } from "./reach.js";
import { ALL_LANES, type Model, SIZES, type Steps } from "./steps.js";
import { recordOf } from "./workspace.js";

/** Puts words in the heap, and returns their address. */
export type Place = (words: ArrayLike<number>) => number;

/** The address of the first block's words for a part, and the step to the next block's. */
type Words = [address: number, step: number];

/** The parts below the node that can have a quad. */
export function drawableParts({ definition: { parts } }: Model, ranges: Ranges): Part[] {
  const below = parts.all.slice(1);
  const hidden = parts.withDescendants(below.filter((part) => !ranges.sizeOf(part, "visible")));
  return below.filter(
    (part) => !hidden.has(part) && ranges.sizeOf(part, "width") && ranges.sizeOf(part, "height"),
  );
}

export const paints = (ranges: Ranges, part: Part): boolean =>
  !ranges.is(part, "alpha", 1) || TINT.some((input) => !ranges.is(part, input, 255));

/** For the node and some parts, parents first. Returns for each the record that has its colour, and its SHOWN. */
export function addLooks(steps: Steps, ranges: Ranges, all: readonly Part[], hasColors = true) {
  const looks = new Map([[all[0], { color: recordOf(all[0]), shown: ALL_LANES }]]);
  for (const part of all.slice(1)) {
    let { color, shown } = looks.get(part.parent as Part) as { color: number; shown: number };
    const record = recordOf(part);
    if (hasColors && paints(ranges, part)) {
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

/** The outputs of a pack, after its matrices and nodes. */
export interface Outputs {
  readonly parts: boolean;
  readonly colors: boolean;
  readonly columns: readonly UserColumn[];
}

/** `first` is the address of the first block. */
export function addQuads(
  steps: Steps,
  { space }: Model,
  ranges: Ranges,
  { posed, drawn }: Order,
  { parts, colors, columns }: Outputs,
  place: Place,
  first: number,
): void {
  const looks = addLooks(steps, ranges, posed, colors);
  const lookOf = (part: Part) => looks.get(part) as { color: number; shown: number };
  const constant = (word: number): Words => [place([word, word, word, word]), 0];
  const eachBlock = (): Words => [place(new Int32Array(4 * R.BLOCKS)), 16];
  const scatters = drawn.map((): number[] => []);

  let output = R.OUTPUT_BYTES;
  /** For one word of the output's values. Where `wordsOf` gives none, a part has the node's. */
  function addWord(
    size: number,
    at: number,
    wordsOf: (part: Part, ofNode: () => Words) => Words | undefined,
  ): void {
    let nodes: Words | undefined;
    const ofNode = (): Words => {
      if (!nodes) steps.add(R.LOAD_COLUMN, [(nodes = eachBlock())[0], output, at]);
      return nodes;
    };
    const own = drawn.map((part) => wordsOf(part, ofNode));
    if (size === 4 && drawn.length >= 4 && !own.some(Boolean)) steps.add(R.FILL, [output]);
    else own.forEach((words, i) => scatters[i].push(output, at, ...(words ?? ofNode())));
    if (at + 4 >= size) output += R.OUTPUT_BYTES;
  }

  addWord(4, 0, () => undefined);
  if (parts) addWord(4, 0, (part) => constant(part.offset));
  if (colors)
    addWord(4, 0, (part) => {
      const { color } = lookOf(part);
      return color === R.SPACE_PARTS ? undefined : [first + color + R.COLOR_WORD, space.blockBytes];
    });
  for (const { name, type } of columns) {
    const input = COLUMN + name;
    const bitsOf = (value: number): Int32Array => {
      const words = new Int32Array(2);
      new type(words.buffer, 0, 1)[0] = value;
      return words;
    };
    const table = place((space.tables.get(input) ?? []).flatMap((value) => [...bitsOf(value)]));
    for (let at = 0; at < type.BYTES_PER_ELEMENT; at += 4)
      addWord(type.BYTES_PER_ELEMENT, at, (part, ofNode) => {
        const changing = space.fieldOf({ part, input });
        const own = part.parent && part.rest.get(input);
        if (changing === undefined) return own === undefined ? own : constant(bitsOf(own)[at / 4]);
        const words = eachBlock();
        steps.add(R.LOOK_UP, [words[0], changing, table + at, ofNode()[0]]);
        return words;
      });
  }

  drawn.forEach((part, i) => {
    steps.place(part);
    steps.add(R.QUAD, [
      recordOf(part),
      lookOf(part).shown,
      steps.collapsed.get(part) as number,
      steps.varying(part, R.ANCHOR, SIZES),
      ...scatters[i],
    ]);
  });
}
