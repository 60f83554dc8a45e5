// A packed R-tree over the world boxes of a list of nodes, outside the kernel's memory.
//
// The boxes are cut into upright strips of equal count, and each strip is sorted upwards. Going by
// rank keeps the tree balanced however the nodes are spread. Each entry of a higher level is the box
// around FAN entries of the level below, and the last level is one group of FAN.

import { Result } from "../store/result.js";
import type { Store } from "../store/store.js";

const CALL = "a query";
const FAN = 8;
/** Up to here, insertion beats the typed array's own sort. */
const SHORT = 24;

/** A float32's bits, changed so that they compare, unsigned, as the numbers do. */
function keyOf(bits: number): number {
  return bits ^ ((bits >> 31) | 0x80000000);
}

function sortLeading(values: Int32Array, count: number): void {
  if (count > SHORT) return void values.subarray(0, count).sort();
  for (let i = 1; i < count; i++) {
    const value = values[i];
    let hole = i;
    for (; hole > 0 && values[hole - 1] > value; hole--) values[hole] = values[hole - 1];
    values[hole] = value;
  }
}

/** Writes the kernel's own box of each node, so that the tree and a scan agree to the bit. */
function measure(store: Store, nodes: Int32Array, out: Float32Array): void {
  const { kernel, shared, columns, matrixLength } = store;
  const { box } = shared;
  const world = columns.world.byteOffset;
  for (let i = 0; i < nodes.length; i++) {
    kernel.measure(world + 4 * matrixLength * nodes[i], nodes[i]);
    for (let side = 0; side < 4; side++) out[4 * i + side] = box[side];
  }
}

/** Leaves in the even entries of `shared.pairs` the places of the boxes, strip by strip. */
function sortIntoStrips({ kernel, shared }: Store, bits: Int32Array, count: number): void {
  const { pairs } = shared;
  const sort = (start: number, end: number, side: number): void => {
    for (let i = start; i < end; i++) pairs[2 * i + 1] = keyOf(bits[4 * pairs[2 * i] + side]);
    kernel.sortPairs(pairs.byteOffset + 8 * start, pairs.byteOffset + 8 * end);
  };
  for (let i = 0; i < count; i++) pairs[2 * i] = i;
  sort(0, count, 0);
  // A power of two, so that no entry of the tree holds the top of one strip and the foot of the next.
  let strip = FAN;
  while (2 * strip * strip < FAN * count) strip *= 2;
  for (let start = 0; start < count; start += strip) sort(start, Math.min(start + strip, count), 1);
}

function joinBoxes(boxes: Float32Array, first: number, parent: number): void {
  for (let side = 0; side < 2; side++) {
    let low = Infinity;
    let high = -Infinity;
    for (let at = 4 * first + side; at < 4 * (first + FAN); at += 4) {
      low = Math.min(low, boxes[at]);
      high = Math.max(high, boxes[at + 2]);
    }
    boxes[4 * parent + side] = low;
    boxes[4 * parent + side + 2] = high;
  }
}

const padded = (count: number): number => FAN * Math.ceil(count / FAN);

export class BoxTree {
  readonly #nodeRoom = new Result<Int32Array>(Int32Array);
  readonly #linkRoom = new Result<Int32Array>(Int32Array);
  readonly #boxRoom = new Result<Float32Array>(Float32Array);
  #nodes: Int32Array = new Int32Array(0);
  /** For each entry: minX, minY, maxX and maxY. Padding is inside out, and so meets nothing. */
  #boxes: Float32Array = new Float32Array(0);
  /** For each entry: its first child, or in the lowest level the complement of a place in `#nodes`. */
  #links: Int32Array = new Int32Array(0);
  /** Each level leaves fewer than FAN groups waiting, and a full scene has eight levels. */
  readonly #stack = new Int32Array(8 * FAN);

  /** Takes the first `count` nodes of `shared.picks`, at least one, whose matrices are fresh. */
  build(store: Store, count: number): void {
    let size = padded(count);
    for (let level = size; level > FAN; size += level) level = padded(level / FAN);
    const nodes = (this.#nodes = this.#nodeRoom.copy(CALL, store.shared.picks, count));
    const links = (this.#links = this.#linkRoom.take(CALL, size));
    const boxes = (this.#boxes = this.#boxRoom.take(CALL, 4 * size));

    const { pairs, quads } = store.shared;
    const unsorted = new Float32Array(quads.buffer, quads.byteOffset, 4 * count);
    measure(store, nodes, unsorted);
    sortIntoStrips(store, quads, count);
    for (let entry = 0; entry < count; entry++) {
      const place = pairs[2 * entry];
      links[entry] = ~place;
      for (let side = 0; side < 4; side++) boxes[4 * entry + side] = unsorted[4 * place + side];
    }

    for (let first = 0, entry = count; ;) {
      for (; entry % FAN !== 0; entry++)
        boxes
          .fill(Infinity, 4 * entry, 4 * entry + 2)
          .fill(-Infinity, 4 * entry + 2, 4 * entry + 4);
      if (entry === size) return;
      for (const end = entry; first < end; first += FAN, entry++) {
        links[entry] = first;
        joinBoxes(boxes, first, entry);
      }
    }
  }

  /**
   * Writes the nodes whose box meets `rect`, which is finite, to `out` in the order that they were
   * given in. Returns how many, or −1 once there are more than `limit`.
   */
  search(rect: Float32Array, out: Int32Array, limit: number): number {
    const boxes = this.#boxes;
    const links = this.#links;
    const stack = this.#stack;
    const minX = rect[0];
    const minY = rect[1];
    const maxX = rect[2];
    const maxY = rect[3];
    let count = 0;
    stack[0] = links.length - FAN;
    for (let depth = 1; depth > 0;) {
      const first = stack[--depth];
      for (let entry = first; entry < first + FAN; entry++) {
        const at = 4 * entry;
        if (boxes[at + 1] > maxY || boxes[at + 3] < minY) continue;
        if (boxes[at] > maxX || boxes[at + 2] < minX) continue;
        const link = links[entry];
        if (link < 0) out[count++] = ~link;
        else stack[depth++] = link;
      }
      if (count > limit) return -1;
    }
    sortLeading(out, count);
    for (let i = 0; i < count; i++) out[i] = this.#nodes[out[i]];
    return count;
  }
}
