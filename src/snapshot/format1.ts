// Reads format 1, whose arrays are known by their position, as the sections of format 2.

import type { ArrayType } from "../schema/columns.js";
import type { ColumnValues } from "../types.js";
import {
  ALIGNMENT,
  CHECKSUM_BYTES,
  damaged,
  HEADER_BYTES,
  padded,
  type Sections,
} from "./format.js";
import type { Header } from "./header.js";

const FLOATS_2D = "x y angle scaleX scaleY skewX skewY anchorX anchorY width height";
const FLOATS_3D = `${FLOATS_2D} z scaleZ rotationX rotationY`;
const HIDDEN = 1;
const IGNORES_ANCHOR = 2;

function readArrays(header: Header): Record<string, ColumnValues> {
  const { bytes, slotCount, liveCount, space } = header;
  const data = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const end = bytes.length - CHECKSUM_BYTES;
  const arrays: Record<string, ColumnValues> = {};
  let offset = HEADER_BYTES;
  const next = (name: string, type: ArrayType, ...lengths: number[]): void => {
    const start = offset + ALIGNMENT;
    if (start > end) damaged(header, `${name} is missing`);
    const length = data.getUint32(offset, true) + data.getUint32(offset + 4, true) * 2 ** 32;
    offset = start + padded(length * type.BYTES_PER_ELEMENT);
    if (offset > end || (lengths.length > 0 && !lengths.includes(length)))
      damaged(header, `${name} cannot have ${length} entries`);
    arrays[name] = new type(bytes.buffer, bytes.byteOffset + start, length);
  };

  next("parent", Int32Array, slotCount);
  next("nodes", Int32Array, liveCount);
  next("state", Uint8Array, 1, slotCount);
  next("generation", Int32Array, 1, slotCount);
  next("zIndex", Float32Array, 1, slotCount);
  next("arrival", Float64Array, 1, slotCount);
  next("split", Float64Array, 1, slotCount);
  for (const name of (space === "3d" ? FLOATS_3D : FLOATS_2D).split(" "))
    next(name, Float32Array, 1, slotCount);
  next("hasAdditional", Int32Array);
  next("additional", Float32Array, arrays.hasAdditional.length * (space === "3d" ? 16 : 6));
  if (offset !== end) damaged(header, `${end - offset} bytes are left over`);
  return arrays;
}

/** Also winds the header's arrival clock back, to suit the arrivals. */
export function readFormat1(header: Header): Sections {
  const { parent, nodes, state, generation, arrival, hasAdditional, additional, ...columns } =
    readArrays(header);
  const { slotCount, arrivalClock } = header;
  const of = (values: ColumnValues, slot: number): number => values[values.length === 1 ? 0 : slot];
  if (!Number.isInteger(arrivalClock) || arrivalClock < 0)
    damaged(header, `the arrival clock is ${arrivalClock}`);
  if (!arrival.every((time) => Number.isInteger(time) && Math.abs(time) <= arrivalClock))
    damaged(header, "an impossible arrival");
  if (state.some((bits) => bits > (HIDDEN | IGNORES_ANCHOR)))
    damaged(header, "an impossible state");

  // Format 1 breaks a tie of arrivals by the order attached, and format 2 by index. Ranks have no ties.
  const ranks = new Int32Array(slotCount);
  [...nodes]
    .sort((a, b) => of(arrival, a) - of(arrival, b))
    .forEach((node, rank) => (ranks[node] = rank));
  header.arrivalClock = nodes.length;

  const live = (nodes as Int32Array).slice().sort();
  const sections: Record<string, ColumnValues> = {
    nodes,
    parents: nodes.map((node) => parent[node]),
    hidden: live.filter((node) => of(state, node) & HIDDEN),
    ignoresAnchor: live.filter((node) => of(state, node) & IGNORES_ANCHOR),
    hasAdditional,
    additional,
  };
  if (generation.length === slotCount) sections.generations = generation;
  else sections.generationRuns = Int32Array.of(generation[0], slotCount);
  for (const [name, values] of Object.entries({ ...columns, arrival: ranks }))
    sections[name] =
      values.length === 1 ? values : values.slice(0, live.length).map((_, i) => values[live[i]]);
  return new Map(Object.entries(sections));
}
